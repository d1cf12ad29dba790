// --state and `weir status`, on a file and on Redis.

#include <nlohmann/json.hpp>

#include "cli/shell.hpp"
#include "support/redis_server.hpp"

namespace {

/// Scripts find the state in $S. `ran` prints, and forgets, the items that `$note` has noted.
class state : public shell, public testing::WithParamInterface<std::string> {
 protected:
  int with_state(const std::string& script) {
    if (GetParam() == "redis" && !redis_) redis_.emplace();
    return run("S='" + (redis_ ? redis_->url() : "state.db") + "'\n" +
               R"(ran() { touch ran; sort ran | xargs; rm ran; }
                  note='echo $1 >> ran; echo out$1; [ ! -e bad$1 ]'
                  resume() { weir run --state $S --lease 1s "$@"; }
                  has() { weir status $S 2> /dev/null | grep -q "$1"; }
               )" +
               script);
  }

 private:
  std::optional<weir::test::redis_server> redis_;
};

INSTANTIATE_TEST_SUITE_P(on, state, testing::Values("file", "redis"),
                         [](const auto& kind) { return kind.param; });

TEST_P(state, only_what_is_new_runs_after_the_input_is_edited) {
  EXPECT_EQ(with_state(R"(printf 'a\nb\nc\n' | resume -k -- sh -c "$note" _; ran
    printf 'new\nc\na\nb\n' | resume -k -- sh -c "$note" _ && ran)"),
            0);
  EXPECT_EQ(out, "outa\noutb\noutc\na b c\noutnew\nnew\n");
  EXPECT_THAT(err, HasSubstr("1 succeeded, 0 failed, 3 already done"));
}

TEST_P(state, equal_items_run_once_whether_they_succeed_or_fail) {
  EXPECT_EQ(
      with_state(R"(touch badb; yes $'a\nb' | head -2000 | resume -k -- sh -c "$note" _; echo $?; ran)"), 0);
  EXPECT_EQ(out, "outa\n1\na b\n");
}

TEST_F(shell, status_says_how_to_drop_a_state_in_redis) {
  const weir::test::redis_server redis;
  const std::string url = redis.url();
  EXPECT_EQ(run("server=" + url.substr(0, url.find('?')) + R"(
    for name in 'a%2a b' 'ab b'; do weir run --state "$server?name=$name" -- true ::: 1; done
    weir status "$server?name=a*%20b" 2>&1 | sed -n "s|URL|$server|g; s/.*uses it: //p" | bash > /dev/null
    redis-cli -u $server --scan | cut -d: -f2 | sort -u)"),
            0);
  EXPECT_EQ(out, "{ab%20b}\n");
}

TEST_P(state, failures_are_listed_and_run_again) {
  EXPECT_EQ(
      with_state(
          R"(touch bad2 bad4; seq 5 | resume -- sh -c "$note" _ > /dev/null; ran; weir status $S; weir status $S --failed
    rm bad*; seq 5 | resume -- sh -c "$note" _ > /dev/null && ran && weir status $S --failed)"),
      0);
  EXPECT_EQ(out, "1 2 3 4 5\n3 succeeded, 2 failed, 0 running, 0 pending\n2\n4\n2 4\n");
  EXPECT_THAT(err, HasSubstr("list them with: weir status "));
}

TEST_P(state, failed_rows_come_back_with_their_header) {
  EXPECT_EQ(
      with_state(
          R"(touch bad2; printf 'name;id\r\nx;1\r\n"y;\nz";2\r\n' > rows.csv; resume -a rows.csv -- sh -c "$note" _ {.id} > /dev/null
    weir status $S --failed | weir run --from csv -- echo {.id} {.name})"),
      0);
  EXPECT_EQ(out, "2 y;\nz\n");
}

TEST_P(state, failed_items_of_null_input_end_with_null) {
  EXPECT_EQ(
      with_state(
          R"(printf 'a\nb\0c\0' > items; resume -0a items -- false; weir status $S --failed | cmp - items)"),
      0);
}

TEST_P(state, an_item_that_has_left_the_input_is_not_run_and_not_held_against_it) {
  EXPECT_EQ(
      with_state(
          R"(touch bad1; seq 3 | resume -j1 --halt 1 -- sh -c "$note" _; ran; echo 3 | resume -- sh -c "$note" _ && ran)"),
      0);
  EXPECT_EQ(out, "1\nout3\n3\n");
}

TEST_P(state, stopped_items_run_again) {
  EXPECT_EQ(with_state(R"(slow='echo $1 >> ran; trap "exit 0" TERM; await test -e go'; seq 2 > items
    weir run --state $S -a items -- bash -c "$slow" _ & await has '2 running'; await grep -qs 1 ran; await grep -q 2 ran
    kill $!; wait $!; echo $?; ran; weir status $S --format json | grep -c '"status":"interrupted"'
    touch go; resume -a items -- bash -c "$slow" _ && ran)"),
            0);
  EXPECT_EQ(out, "143\n1 2\n2\n1 2\n");
}

TEST_P(state, an_item_whose_output_was_lost_is_not_done) {
  EXPECT_EQ(
      with_state(
          R"(echo a | resume -- sh -c "$note" _ > /dev/full; echo $?; weir status $S; echo a | resume -- sh -c "$note" _)"),
      0);
  EXPECT_EQ(out, "3\n0 succeeded, 0 failed, 0 running, 1 pending\nouta\n");
}

TEST_P(state, nor_is_one_whose_lines_were_lost) {
  EXPECT_EQ(with_state("seq 3 | resume --line-buffer -- echo > /dev/full; echo $?; seq 3 | resume "
                       "--line-buffer -- echo | sort"),
            0);
  EXPECT_EQ(out, "3\n1\n2\n3\n");
}

TEST_P(state, input_order_holds_across_an_interrupt) {
  EXPECT_EQ(with_state(R"(seq 4 > items; slow='[ $1 != 2 ] || await test -e go; echo $1'
    weir run --state $S -ka items -- bash -c "$slow" _ & await has '^3 succeeded'; kill $!; wait
    touch go; resume -ka items -- bash -c "$slow" _)"),
            0);
  EXPECT_EQ(out, "1\n2\n3\n4\n");
}

TEST_P(state, an_item_named_twice_that_fails_after_a_crash_is_reported_once) {
  EXPECT_EQ(
      with_state(
          R"(for _ in 1 2; do printf 'x\nx\n' | resume --format json -- sh -c 'mkdir once && kill -9 $PPID; false'; done | wc -l)"),
      0);
  EXPECT_EQ(out, "1\n");
}

TEST_P(state, output_that_waited_for_its_turn_survives_kill_9_and_is_printed_once) {
  EXPECT_EQ(
      with_state(
          R"(printf '%s\n' 1 5 300000 5 7 > items; slow='echo $1 >> ran; [ $1 != 1 ] || await test -e go; seq $1; echo err$1 >&2'
    weir run --state $S --lease 1s -ka items -- bash -c "$slow" _ > first & await has '^3 succeeded'; await grep -qx 1 ran; kill -9 $!; wait; ran
    touch go; resume -ka items -- bash -c "$slow" _ | cmp - <(seq 1; seq 5; seq 300000; seq 7) && ran &&
    resume -ka items -- bash -c "$slow" _ && cat first)"),
      0);
  EXPECT_EQ(out, "1 300000 5 7\n1\n");
  EXPECT_THAT(err, HasSubstr("err5\nerr300000\nerr7\n"));
  EXPECT_THAT(err, HasSubstr("may run twice: 1\n"));
}

TEST_P(state, a_changed_command_needs_consent) {
  EXPECT_EQ(with_state("seq 1 | resume -- echo old; seq 2 | resume -- echo new"), 2);
  EXPECT_THAT(err, HasSubstr("--command-changed"));
  EXPECT_EQ(with_state(
                "seq 2 | resume --command-changed -- echo new && seq 3 | resume -j9 --retries 1 -- echo new"),
            0);
  EXPECT_EQ(out, "new 2\nnew 3\n");
}

TEST_P(state, status_gives_the_records_of_all_runs_with_long_output_cut) {
  EXPECT_EQ(
      with_state(
          R"({ echo 2 | resume -- seq; printf '100000\nx\n' | resume -- seq; } > /dev/null; weir status $S --format json)"),
      0);
  std::istringstream lines{out};
  std::array<nlohmann::json, 3> records;
  for (nlohmann::json& record : records) lines >> record;
  EXPECT_EQ(records[0]["stdout"], "1\n2\n");
  EXPECT_FALSE(records[0].contains("truncated"));
  EXPECT_EQ(records[1]["stdout"].get<std::string>().size(), 65536U);
  EXPECT_EQ(records[1]["truncated"], true);
  EXPECT_EQ(records[2]["exit"], 1);
  EXPECT_THAT(records[2]["stderr"].get<std::string>(), HasSubstr("seq: "));
}

TEST_P(state, a_dry_run_leaves_out_what_is_done_and_records_nothing) {
  EXPECT_EQ(with_state("seq 1 | resume --dry-run -- echo; ls; seq 1 | resume -- echo; seq 2 | resume "
                       "--dry-run -- echo; weir status $S"),
            0);
  EXPECT_EQ(out, "echo 1\n1\necho 2\n1 succeeded, 0 failed, 0 running, 0 pending\n");
}

using state_file = shell;

TEST_F(state_file, warns_that_a_redirection_loses_earlier_output_unless_it_appends) {
  const std::string line = "seq 2 | weir run --state s.db -- sh -c 'echo $1; [ $1 = 1 ]' _ ";
  EXPECT_EQ(run(line + "> out"), 1);
  EXPECT_THAT(err,
              HasSubstr("again, with >> for >, to retry the failures; list them with: weir status s.db"));
  EXPECT_THAT(err, testing::Not(HasSubstr("earlier runs")));
  EXPECT_EQ(run(line + ">> out"), 1);
  EXPECT_THAT(err, testing::Not(HasSubstr(">>")));
  EXPECT_EQ(run(line + "> out"), 1);
  EXPECT_THAT(err, HasSubstr("to get it back: weir status s.db --format json"));
}

TEST_F(state_file, a_second_writer_is_refused) {
  EXPECT_EQ(
      run(R"(slow='echo $1 >> ran; await test -e go'; echo a | weir run -q --state s.db -- bash -c "$slow" _ &
    await test -s ran; echo a | weir run --state s.db -- bash -c "$slow" _; echo $?; touch go; wait $! && cat ran)"),
      0);
  EXPECT_EQ(out, "3\na\n");
  EXPECT_THAT(err, HasSubstr("in use"));
}

TEST_F(state_file, holds_no_command_text_and_is_its_owners_alone) {
  EXPECT_EQ(run("seq 2 | weir run --state s.db -- sh -c '[ $1 = 1 ] # hunter2' _; stat -c %a s.db; cat s.db* "
                "| grep -c hunter2"),
            1);
  EXPECT_EQ(out, "600\n0\n");
}

TEST_F(state_file, another_file_is_left_untouched) {
  EXPECT_EQ(run("seq 9 > ids; weir run -a ids --state ids -- echo; echo $?; seq 9 | cmp - ids && ls"), 0);
  EXPECT_EQ(out, "3\nids\n");
}

TEST_F(state_file, a_mistyped_command_can_be_corrected_without_consent) {
  EXPECT_EQ(run("echo a | weir run --state s.db -- ehco; echo $?; echo a | weir run --state s.db -- echo"),
            0);
  EXPECT_EQ(out, "127\na\n");
}

TEST_F(state_file, a_full_disk_ends_the_run_and_loses_nothing) {
  EXPECT_EQ(
      run(R"(seq 400 > items; (ulimit -f 200; weir run -a items --state s.db -- echo; echo $? >&2) | cat > seen
    weir run -a items --state s.db -- echo >> seen && sort -nu seen | cmp - items)"),
      0);
  EXPECT_THAT(err, HasSubstr("\n3\n"));
}

TEST_F(state_file, numbers_and_missing_files_are_usage_errors) {
  EXPECT_EQ(run("echo a | weir run --state s.db -- echo {#}"), 2);
  EXPECT_THAT(err, HasSubstr("{#} cannot be used with --state"));
  EXPECT_EQ(run("weir status s.db; echo $?; ls"), 0);
  EXPECT_EQ(out, "2\n");
}

}  // namespace
