// What a run finds of the one before it: cut lines, a power loss, new columns, pages, and the states
// of 1.0.0.

#include <string>

#include <weir/sqlite.hpp>

#include "cli/ordeal.hpp"
#include "cli/served_shell.hpp"

namespace {

class resuming : public served_shell {
 protected:
  /// Makes the state look as if the system had gone down before the run's first sync.
  void pretend_power_loss() {
    const weir::store state = weir::sqlite_store(folder() + "/s.db");
    state.put("weir.checkpoint", "0 another-boot", weir::blocking).value();
    const std::string results = state.get("weir.results", weir::blocking)->value_or("");
    if (results.empty()) return;
    const std::size_t after_boot = results.find(' ', std::string{"0 closed "}.size());
    state
        .put("weir.results", results.substr(0, 2) + "open another-boot" + results.substr(after_boot),
             weir::blocking)
        .value();
  }

  int with_old_states(const std::string& script) {
    return run("tar --no-same-owner -xf '" WEIR_SOURCE "/tests/cli/from_1.0.0/states.tar.gz'\n" + script);
  }
};

TEST_F(resuming, no_line_is_joined_to_one_that_was_cut_short) {
  EXPECT_EQ(run(R"(weir run --state s.db -- echo ::: one > out; printf tw >> out
    weir run --state s.db -- echo ::: one two >> out; cat out)"),
            0);
  EXPECT_EQ(out, "one\ntw\ntwo\n");
}

TEST_F(resuming, the_output_of_a_failure_is_not_in_standard_output_twice) {
  EXPECT_EQ(
      run(R"(for _ in 1 2; do weir run --state s.db -- sh -c 'echo row; test -e again' ::: a; touch again; done)"),
      0);
  EXPECT_EQ(out, "row\n");
  EXPECT_THAT(err, testing::StartsWith("row\nweir: failed: a: exit 1"));
}

TEST_F(resuming, output_that_a_redirection_has_wiped_is_mentioned_even_with_q_and_truly) {
  EXPECT_EQ(run(R"(for _ in 1 2; do weir run -q --state s.db -- seq ::: 3 30000 > out; done)"), 0);
  EXPECT_THAT(err, HasSubstr("use >> for >"));
  EXPECT_THAT(err, HasSubstr("only the first 64 KiB of 1 long output"));
}

TEST_F(resuming, items_whose_output_a_power_loss_may_have_taken_run_again) {
  ASSERT_EQ(run("weir run --state s.db -- echo ::: a b > out"), 0);
  pretend_power_loss();
  EXPECT_EQ(run("for _ in 1 2; do weir run -k --state s.db -- echo ::: a b c; done"), 0);
  EXPECT_EQ(out, "a\nb\nc\n");
  EXPECT_THAT(err, HasSubstr("the system went down during the last run, so its last 2 items run again"));
}

TEST_F(resuming, results_that_a_power_loss_has_damaged_are_made_whole) {
  const std::string line = "weir run -k --state s.db --results out -- echo ::: aaa bbb ccc";
  ASSERT_EQ(run(line + R"(; printf 'aaa\n\0\0\0\0cc' > out)"), 0);
  pretend_power_loss();
  EXPECT_EQ(run(line + " && " + line + " && cat out"), 0) << err;
  EXPECT_EQ(out, "aaa\nbbb\nccc\n");
}

TEST_F(resuming, a_row_that_was_written_but_not_recorded_is_not_run_again_and_fills_its_repeat) {
  const std::string line =
      "weir run -k --format csv --state s.db --results out -- bash -c 'echo $1 | tee -a ran' _ ::: a";
  ASSERT_EQ(run(line), 0);
  {
    const weir::store state = weir::sqlite_store(folder() + "/s.db");
    weir::task_queue tasks;
    ASSERT_TRUE(state.forget("a", weir::blocking));
    weir::durable_queue{state, tasks}.add("a", "a", weir::blocking);
  }
  EXPECT_EQ(run(line + " a && cat out ran"), 0) << err;
  EXPECT_EQ(out, "item,output,error\na,a,\na,a,\na\n");
}

TEST_F(resuming, rows_are_known_by_the_columns_that_the_state_began_with) {
  EXPECT_EQ(run(R"(post() { printf "$1" | weir http -k --state s.db -d x "$API/{.id}"; echo $?; }
    post 'id,name\n1,a\n'; post 'note,id,name\nx,1,a\ny,2,b\nz,2,b\n'; post 'id\n3\n'; wc -l < API.log)"),
            0);
  EXPECT_EQ(out, "1\n0\n2\n1\n2\n2\n");
  EXPECT_THAT(err, HasSubstr("differs from an earlier row only in a new column"));
}

TEST_F(resuming, a_repeat_is_counted_and_named_as_one) {
  EXPECT_EQ(
      run("weir run --state s.db --dry-run -- echo ::: a a b; weir run -k --state s.db -- echo ::: a a b"),
      0);
  EXPECT_EQ(out, "echo a\necho b\na\nb\n");
  EXPECT_THAT(err, HasSubstr("runs equal items once: a\n"));
  EXPECT_THAT(err, HasSubstr("2 succeeded, 0 failed, 1 repeat skipped"));
}

TEST_F(resuming, there_is_one_writer_without_the_lock_file_and_through_a_hard_link) {
  EXPECT_EQ(
      run(R"(weir run --state s.db -- bash -c 'touch began; await test -e go' ::: a & await test -e began
    rm -f s.db-lock; ln s.db link.db
    for name in s.db link.db; do weir run --state $name -- bash -c 'touch began; await test -e go' ::: a; echo $?; done
    touch go; wait $!)"),
      0);
  EXPECT_EQ(out, "3\n3\n");
}

TEST_F(resuming, the_log_of_a_state_that_was_removed_does_no_harm) {
  EXPECT_EQ(with_old_states("rm table.db; weir run --state table.db -- echo ::: a; weir status table.db"), 0);
  EXPECT_EQ(out, "a\n1 succeeded, 0 failed, 0 running, 0 pending\n");
}

TEST_F(resuming, the_reason_of_a_long_item_is_in_sight) {
  EXPECT_EQ(run("printf '%01000d\n' 7 | weir run -q -- false"), 1);
  EXPECT_LT(err.find("exit 1"), 120U);
}

TEST_F(resuming, a_table_that_1_0_0_left_at_a_kill_goes_on) {
  EXPECT_EQ(
      with_old_states(
          R"sh(weir status table.db --failed; printf 'Name,id\nAnn,1\nLee; Bo,2\nCy,3\nDi,4\n' > people.csv
    work='echo "$1" >> ran; [ ! -e hold$1 ] || sleep 100; [ ! -e bad$1 ] && printf "%$(($1 == 4 ? 70000 : 1))s\n" "$2"'
    weir run -k -a people.csv --state table.db -- sh -c "$work" _ {.id} {.name} > out && tr -s ' ' < out; wc -c < out; sort ran
    weir status table.db)sh"),
      0)
      << err;
  EXPECT_EQ(
      out,
      "id;Name\n2;\"Lee; Bo\"\nLee; Bo\nCy\n Di\n70012\n2\n3\n4 succeeded, 0 failed, 0 running, 0 pending\n");
}

TEST_F(resuming, a_post_that_1_0_0_had_under_way_is_in_doubt) {
  EXPECT_EQ(
      with_old_states(
          R"(post() { weir http -k --state posts.db --command-changed -d x "$API/{}" ::: a b c; echo $?; }
    post; post)"),
      0);
  EXPECT_EQ(out, "c\n1\nb\n0\n");
  EXPECT_THAT(err, HasSubstr("failed: b: in doubt"));
}

TEST_F(resuming, pages_that_wait_for_their_turn_are_printed_in_order) {
  for (const char* flags : {"", "--state s.db", "--state t.db --format json"}) {
    EXPECT_EQ(run(std::string{"rm -f go; weir http -k --paginate "} + flags +
                  R"( "$API/{}/issues?only=/a/issues&until=$PWD/go" ::: a b > out &
      await eval '[ $(grep -c /b/ API.log) = 3 ]'; touch go; wait $! && grep -o '[1-3],.\?"title[^/]*/[ab]' out | sed 's/,.*\///' | xargs)"),
              0)
        << err;
    EXPECT_EQ(out, "1a 2a 3a 1b 2b 3b\n") << flags;
  }
}

TEST_F(resuming, a_host_that_is_stopped_leaves_rows_without_a_state_and_pending_items_with_one) {
  EXPECT_EQ(
      run(R"(start_api B; { seq -f "$B/people/%.0f?status=429&header=Retry-After:99" 3000; echo $API/people/7; } > urls
    table() { weir http -a urls -k --format csv --select .score --max-pause 1s "$@"; }
    table > rows; grep -c ',not tried: ' rows; wc -l < rows; tail -1 rows | cut -d, -f2
    table --state s.db --results kept; grep -c ,7, kept; grep -c 'not tried' kept; wc -l < B.log)"),
      0);
  EXPECT_THAT(out, testing::MatchesRegex("299[5-9]\n3002\n7\n1\n0\n([2-9]|10)\n"));
  EXPECT_THAT(err, HasSubstr("weir: stopping for 127.0.0.1:"));
}

TEST_F(resuming, the_pages_of_one_command_are_not_continued_by_another_unasked) {
  EXPECT_EQ(run(R"(weir http --paginate --rate 1/h --state s.db "$API/old/{}/issues" ::: a > out &
    await test -s out; kill $!; wait $!; weir http --paginate --state s.db "$API/new/{}/issues" ::: a)"),
            2);
  EXPECT_THAT(err, HasSubstr("the state belongs to a different command"));
}

TEST_F(resuming, a_rate_and_a_stated_pause_hold_across_restarts) {
  EXPECT_EQ(
      run(R"(weir run --rate 1/h --state s.db -- touch ::: a; timeout 1 weir run --rate 1/h --state s.db -- touch ::: b; ls ?
    get() { exec weir http --state p.db "$API/{}?status=429&header=Retry-After:600" ::: c; }
    get 2> said & await grep -q pausing said; kill $!; wait $!; get & sleep 1; kill $!; wait $!; wc -l < API.log)"),
      0);
  EXPECT_EQ(out, "a\n1\n");
}

/// The parameter says whether items have pages.
class killed_results : public served_shell, public testing::WithParamInterface<bool> {};

INSTANTIATE_TEST_SUITE_P(of, killed_results, testing::Bool(),
                         [](const auto& has_pages) { return has_pages.param ? "pages" : "rows"; });

// Each batch is killed until it ends by itself. The moments reach past the time of an undisturbed run, so
// that kills also fall while the file is put in order. Row 7 always fails, and the last row repeats an
// earlier one.
TEST_P(killed_results, are_byte_for_byte_those_of_an_undisturbed_run) {
  constexpr int kills_in_script = 10;
  std::mt19937 chance = seeded_chance();
  const std::string work =
      GetParam() ? "work=(--paginate --each . --select .title --select page=.id); path=/{.id}/issues"
                 : "work=(--select .company.name); path=/people/{.id}";
  for (int kills = 0; kills < (is_long_form() ? 1000 : kills_in_script); kills += kills_in_script) {
    std::string setting = work + "; percents=(";
    for (int each = 0; each < kills_in_script; ++each) {
      setting += std::to_string(between(chance, 5, 110)) + ' ';
    }
    ASSERT_EQ(run(setting + R"sh(); start_api API --latency 0-4; { echo id; seq 40; echo 3; } > in.csv
      url="$API$path?status=404&only=$(sed s/{.id}/7/ <<< $path)"
      batch() { exec weir http -a in.csv -k -j8 --format csv --state s.db --results out.csv "${work[@]}" "$url" 2> said; }
      # An item that was under way in five kills in a row has failed, and runs again in the next run.
      has_ended() { [ $1 = 1 ] && [ $(grep -c 'weir: failed' said) = 1 ]; }
      check() { diff out.csv expected || { cat said; exit 1; }; rm s.db* out.csv; }
      rm -f s.db* out.csv; began=${EPOCHREALTIME/./}; (batch); took=$((${EPOCHREALTIME/./} - began)); cp out.csv expected; check
      while ((${#percents[@]} != 0)); do
        batch & sleep $((took * percents[0] / 100))e-6; kill -9 $!; wait $!; status=$?
        case $status in
          137) percents=("${percents[@]:1}") ;;
          1) took=$((took * 4 / 5)); ! has_ended 1 || check ;;
          *) cat said >&2; exit 1 ;;
        esac
      done
      (batch); has_ended $? || (batch); check; wc -l < expected)sh"),
              0)
        << out << err;
    EXPECT_EQ(out, GetParam() ? "119\n" : "42\n");
  }
}

}  // namespace
