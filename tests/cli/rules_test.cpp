// What `weir run` makes of rules, costs, keys, -n, -o and --trace.

#include <set>
#include <string>

#include <nlohmann/json.hpp>

#include "cli/shell.hpp"

namespace {

class rules : public shell {};

TEST_F(rules, say_what_an_exit_code_an_output_or_a_message_means) {
  EXPECT_EQ(
      run(R"sh(weir run -k --retries 1 --retry-delay 0 --ok-on 1-2 --fail-on .ok=false --fail-on 9 --retry-on '/try (again|later)/' \
    --format json -- sh -c 'eval "$1"' _ ::: 'exit 2' 'exit 3' 'exit 9' 'echo {\"ok\":false}' 'echo try later >&2' |
    grep -o '"status":"[a-z]*","attempts":.')sh"),
      0)
      << err;
  EXPECT_EQ(out, R"("status":"ok","attempts":1
"status":"failed","attempts":2
"status":"failed","attempts":1
"status":"failed","attempts":1
"status":"failed","attempts":2
)");
}

TEST_F(rules, a_throttle_spends_no_retry_and_is_said_once) {
  EXPECT_EQ(
      run(R"(weir run -k --throttle-on 75 -- sh -c '[ $WEIR_ATTEMPT = 2 ] && echo $1 || exit 75' _ ::: a b c)"),
      0);
  EXPECT_EQ(out, "a\nb\nc\n");
  EXPECT_THAT(err,
              testing::StartsWith("weir: throttled by exit 75 (--throttle-on 75): pausing for 1.0s or more"));
  EXPECT_EQ(err.find("pausing"), err.rfind("pausing"));
}

TEST_F(rules, a_halt_gives_its_reason_and_leaves_the_rest_to_the_next_run) {
  EXPECT_EQ(run(R"(sync() { seq 50 | weir run -j1 --state s.db --halt-on '/not logged in/' -- sh -c \
      '[ $1 -lt 3 -o -e token ] || { echo not logged in >&2; exit 1; }; echo $1' _; }
    sync; echo $?; touch token; sync | wc -l)"),
            0);
  EXPECT_EQ(out, "1\n2\n1\n48\n");
  EXPECT_THAT(err, HasSubstr("weir: stopping: exit 1, which matches --halt-on /not logged in/\n"));
  EXPECT_THAT(err, HasSubstr("2 succeeded, 1 failed, 47"));
}

TEST_F(rules, a_bad_condition_is_refused_before_anything_runs) {
  for (const char* condition : {"256", "5-1", "x", "/(/", "/open", ".a==1"}) {
    EXPECT_EQ(run(std::string{"weir run --ok-on '"} + condition + "' -- echo ::: a"), 2) << condition;
    EXPECT_EQ(out, "");
  }
}

TEST_F(rules, costs_are_summed_and_one_that_cannot_be_met_fails_alone) {
  EXPECT_EQ(
      run(R"(printf 'id,cost\na,4\nb,11\nc,x\nd,5.5\ne,1\n' | interruptible weir run -j1 --cost {.cost} --cost-rate 10/h -- touch {.id} 2> said &
    await test -e d; sleep 0.2; kill -INT $!; wait; ls; cat said >&2)"),
      0);
  EXPECT_EQ(out, "a\nd\nsaid\n");
  EXPECT_THAT(err, HasSubstr("its --cost of 11 is more than all the 10 of --cost-rate"));
  EXPECT_THAT(err, HasSubstr("its --cost is 'x', which is not a number"));
}

TEST_F(rules, a_key_that_is_held_back_does_not_stop_those_far_behind_it) {
  for (const char* state : {"", "--state s.db"}) {
    EXPECT_EQ(run(std::string{R"({ echo key,n; seq -f a,%.0f 12000; echo b,1; } > in.csv
      weir run -a in.csv --per {.key} --per-rate 1/h )"} +
                  state + R"( -- touch {.key}-{.n} &
      await test -e b-1; await test -e a-1; kill $!; wait; ls *-[0-9]*; rm *-[0-9]*)"),
              0);
    EXPECT_EQ(out, "a-1\nb-1\n");
  }
}

TEST_F(rules, items_that_waited_on_disk_run_in_order_with_their_fields) {
  // Rows without a value fail before a command starts, which keeps the test quick.
  EXPECT_EQ(
      run(R"sh({ seq 4000 | sed -E 's/.*000$/{"k":"a","v":"\\u00e9&"}/; t; s/.*/{"k":"a","v":null}/'; echo '{"k":"b","v":"last"}'; } |
    weir run --per {.k} --per-jobs 1 -- bash -c 'await test -e go -o $1 = last; touch go; echo $1' _ {.v} 2> said |
    sed s/é// | sort | xargs; grep -c 'weir: failed' said)sh"),
      0);
  EXPECT_EQ(out, "1000 2000 3000 4000 last\n3996\n");
}

TEST_F(rules, n_gives_a_command_several_items) {
  EXPECT_EQ(run(R"(seq 8 | weir run -k -n3 -- echo to {} end; seq 3 | weir run -n2 --dry-run -- echo
    seq -f %01000.0f 3000 | weir run -n 100000 -- sh -c 'echo $#' _ | awk '{ n += $1 } END { print n, (NR > 1) }')"),
            0)
      << err;
  EXPECT_EQ(out, "to 1 2 3 end\nto 4 5 6 end\nto 7 8 end\necho 1 2\necho 3\n3000 1\n");
}

TEST_F(rules, the_items_of_n_fail_together_and_a_state_knows_each) {
  EXPECT_EQ(
      run(R"(groups() { weir run -k -n3 --state s.db -- sh -c 'for each; do [ ! -e bad$each ] || exit 1; done; echo $*' _; }
    touch bad5; seq 7 | groups; weir status s.db --failed | xargs; rm bad5; seq 9 | groups)"),
      0)
      << err;
  EXPECT_EQ(out, "1 2 3\n7\n4 5 6\n4 5 6\n8 9\n");
}

TEST_F(rules, o_keeps_only_the_output_of_a_success_and_never_two_in_one_file) {
  EXPECT_EQ(
      run(R"(mkdir out; echo old > out/bad; weir run -o 'out/{/}' -- sh -c 'echo $1; [ $1 != bad ]' _ ::: a/x bad b/x y
    echo $?; grep -r . out | sort)"),
      0);
  EXPECT_EQ(out, "1\nout/bad:old\nout/x:a/x\nout/y:y\n");
  EXPECT_THAT(err, HasSubstr("failed: b/x: it would replace out/x, the file of a/x"));
}

TEST_F(rules, a_trace_names_each_item) {
  EXPECT_EQ(run("weir run --trace t.json -- true ::: one two"), 0);
  const nlohmann::json trace = nlohmann::json::parse(contents("t.json"));
  std::set<std::string> names;
  for (const nlohmann::json& each : trace) {
    names.insert(each.value("name", ""));
  }
  EXPECT_THAT(names, testing::IsSupersetOf({"one", "two"}));
}

}  // namespace
