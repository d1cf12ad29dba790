// Processes, their output, and exit codes.

#include "cli/shell.hpp"

namespace {

using running = shell;
using signals = shell;

TEST_F(running, as_many_run_at_once_as_asked_and_no_more) {
  // Each waits until its round of three is complete, and reports how many are in.
  EXPECT_EQ(run(R"(mkdir in; seq 0 8 | weir run -j3 -- bash -c '
    touch in/$1 began$1; first=$(($1 / 3 * 3))
    await test -e began$first -a -e began$((first + 1)) -a -e began$((first + 2))
    ls in | wc -l; rm in/$1' _ {} | sort -n | tail -1)"),
            0);
  EXPECT_EQ(out, "3\n");
}

TEST_F(running, output_is_never_spliced) {
  EXPECT_EQ(
      run(R"(seq 20 | weir run -P20 -- bash -c 'printf "$1 "; touch $1; await test -e 20; echo $1' _ {} | awk '$1 == $2' | wc -l)"),
      0);
  EXPECT_EQ(out, "20\n");
}

TEST_F(running, output_comes_as_items_finish_or_in_input_order_with_k) {
  EXPECT_EQ(
      run(R"(seq 2 | weir run -- bash -c '[ $1 = 2 ] || await test -s seen; echo $1' _ {} > seen; cat seen)"),
      0);
  EXPECT_EQ(out, "2\n1\n");
  EXPECT_EQ(
      run(R"(seq 50 | weir run -kj2 -- bash -c '[ $1 != 1 ] || await test -e 50; touch $1; echo $1' _ {} | cmp - <(seq 50))"),
      0);
}

TEST_F(running, large_output_is_whole_and_does_not_grow_memory) {
  EXPECT_EQ(run(R"(seq 2 | weir run -k -- bash -c 'seq 5000000; grep VmHWM /proc/$PPID/status >&2' 2> peak |
                     cmp - <(seq 5000000; seq 5000000) && awk '/VmHWM/ && $2 < 20000' peak | wc -l)"),
            0);
  EXPECT_EQ(out, "2\n");
}

TEST_F(running, a_quick_failure_is_not_hidden_by_a_slow_success) {
  EXPECT_EQ(run(R"(printf 'bad\nsignal\ngood\n' | weir run -k -- bash -c '
    case $1 in bad) printf oops >&2; touch failed; exit 3;; signal) kill -9 $$;; esac; await test -e failed' _ {})"),
            1);
  EXPECT_THAT(err, testing::StartsWith("oops\n"
                                       "weir: failed: bad: exit 3 (1 attempt)\n"
                                       "weir: failed: signal: killed by signal 9 (SIGKILL) (1 attempt)\n"
                                       "weir: 1 succeeded, 2 failed in "));
}

TEST_F(running, control_characters_of_an_item_are_escaped_in_messages) {
  EXPECT_EQ(run(R"(printf 'a\033[2J\n\xc2\x9bé' | weir run -q0 -- false)"), 1);
  EXPECT_EQ(err, "weir: failed: a\\x1b[2J\\x0a\\u009bé: exit 1 (1 attempt)\n");
}

TEST_F(running, a_child_gets_its_item_no_input_and_no_other_descriptor) {
  EXPECT_EQ(
      run(R"(printf 'a b\nunread\n' | WEIR_ITEM=outer weir run -kj1 -- sh -c 'cat; env | grep -e ^WEIR_ITEM= -e ^WEIR_ATTEMPT= | sort; ls /proc/$$/fd' 7< /dev/null | head -5)"),
      0);
  EXPECT_EQ(out, "WEIR_ATTEMPT=1\nWEIR_ITEM=a b\n0\n1\n2\n");
  EXPECT_EQ(run("echo status | weir run -- grep SigBlk /proc/self/{}; echo x | weir run -q -- sh -c 'yes | "
                "head -1'"),
            0);
  EXPECT_EQ(out, "SigBlk:\t0000000000000000\ny\n");
  EXPECT_THAT(err, testing::Not(HasSubstr("Broken pipe")));
}

TEST_F(running, a_command_that_cannot_be_run_is_said_once) {
  EXPECT_EQ(run("yes | weir run -- no-such-command"), 127);
  EXPECT_EQ(err, "weir: no-such-command: command not found\n");
  EXPECT_EQ(run("touch plain; seq 9 | weir run -- ./plain"), 126);
  EXPECT_EQ(err, "weir: cannot run ./plain: Permission denied\n");
}

TEST_F(running, a_command_named_by_the_item_fails_only_that_item) {
  EXPECT_EQ(run("printf 'no-such-command\\necho\\n' | weir run -j1 -- {} ran"), 1);
  EXPECT_EQ(out, "ran\n");
}

TEST_F(running, lost_output_is_exit_3) {
  EXPECT_EQ(run("yes | weir run -- echo > /dev/full"), 3);
  EXPECT_EQ(err, "weir: cannot write to standard output: No space left on device\n");
  EXPECT_EQ(run("yes | weir run -- echo | head -1; exit ${PIPESTATUS[1]}"), 3);
  EXPECT_EQ(run("echo x | weir run -- echo >&-"), 3);
  EXPECT_EQ(run("echo 100000 | TMPDIR=missing weir run -- seq"), 3);
  EXPECT_THAT(err, HasSubstr("cannot make a temporary file in missing"));
}

TEST_F(running, a_background_process_cannot_keep_an_item_open) {
  EXPECT_EQ(run("echo x | weir run -- sh -c 'sleep 100 & echo $! > pid; echo early' && await gone pid"), 0);
  EXPECT_EQ(out, "early\n");
  EXPECT_THAT(err, HasSubstr("x: stopped background processes"));
}

TEST_F(running, a_high_j_fits_itself_to_the_limit_on_open_files) {
  EXPECT_EQ(run("ulimit -Sn 32; seq 40 | weir run -j40 -- bash -c 'touch $1; await test -e 40' _ {}"), 0);
  EXPECT_EQ(run("ulimit -n 64; seq 200 | weir run -kj2000000000 -- seq {} 9000 > /dev/null"), 0);
  EXPECT_THAT(err, HasSubstr("running 10 at once"));
}

TEST_F(running, a_row_too_long_for_the_environment_runs_unless_the_command_names_the_variable) {
  EXPECT_EQ(run(R"(printf 'id,text\n7,%200000s\n' x > rows.csv; weir run -a rows.csv -- echo {.id})"), 0);
  EXPECT_EQ(out, "7\n");
  EXPECT_EQ(run(R"(weir run -a rows.csv -- sh -c 'echo "$WEIR_ITEM"' _ {.id})"), 1);
  EXPECT_THAT(err, HasSubstr("Argument list too long"));
}

TEST_F(running, commands_do_not_inherit_the_password_of_redis) {
  EXPECT_EQ(
      run(R"(echo x | WEIR_REDIS_PASSWORD=hunter2 OTHER=kept weir run -- sh -c 'echo $WEIR_REDIS_PASSWORD $OTHER')"),
      0);
  EXPECT_EQ(out, "kept\n");
}

TEST_F(running, a_command_that_prompts_at_the_terminal_fails_and_says_why) {
  for (const std::string prompt : {"head -1 /dev/tty", "stty -echo < /dev/tty; true"}) {
    EXPECT_EQ(run("echo x > items; script -qefc \"weir run -qa items -- sh -c '" + prompt + "'\" screen"), 1);
    EXPECT_THAT(out, HasSubstr("failed: x: it tried to use the terminal")) << prompt;
  }
}

TEST_F(running, as_process_1_it_reaps_orphans) {
  if (run("unshare -Urpf true") != 0) GTEST_SKIP() << "no user namespaces here: " << err;
  // A zombie can still be signalled.
  EXPECT_EQ(run(R"sh(seq 3 | unshare -Urpf --kill-child weir run -- bash -c '
    orphan=$(sleep 0.05 & echo $!); await eval "! kill -0 $orphan 2> /dev/null"; echo $PPID')sh"),
            0);
  EXPECT_EQ(out, "1\n1\n1\n");
}

TEST_F(running, it_works_in_a_sandbox_that_refuses_pidfds) {
  EXPECT_EQ(run("seq 3 | '" WEIR_WITHOUT_PIDFD
                "' weir run -k -- sh -c 'echo $1; exec >&- 2>&-; exit $(($1 == 2))' _"),
            1);
  EXPECT_EQ(out, "1\n2\n3\n");
  EXPECT_THAT(err, testing::StartsWith("weir: failed: 2: exit 1 (1 attempt)\nweir: 2 succeeded"));
}

// Starts weir on two items of many, with a producer that never ends, and waits until both run.
std::string start(const std::string& body) {
  return "mkfifo items; exec 3<> items; seq 9 >&3\n"
         "interruptible weir run -j2 -a items -- bash -c '" +
         body +
         "' _ {} 2> messages & weir=$!\n"
         "await test -s pid1 -a -s pid2\n";
}

TEST_F(signals, the_first_interrupt_lets_running_items_finish) {
  EXPECT_EQ(run(start("echo $$ > pid$1; await test -e go; echo done") +
                "kill -INT $weir; await grep -q again messages; touch go; wait $weir"),
            130);
  EXPECT_EQ(out, "done\ndone\n");
}

TEST_F(signals, an_interrupt_ends_a_wait_for_input_and_runs_no_half_line) {
  EXPECT_EQ(run("mkfifo items; exec 3<> items; printf 'a\\nhalf' >&3; interruptible weir run -a items -- "
                "echo > seen &\n"
                "await test -s seen; kill -INT $!; wait $!; status=$?; cat seen; exit $status"),
            130);
  EXPECT_EQ(out, "a\n");
}

constexpr const char* with_grandchild = "sleep 100 & echo $! > pid$1; wait";

TEST_F(signals, a_second_interrupt_stops_whole_groups) {
  EXPECT_EQ(run(start(with_grandchild) +
                "kill -INT $weir; await grep -q again messages; kill -INT $weir; wait $weir; status=$?\n"
                "await gone pid1; await gone pid2; cat messages; exit $status"),
            130);
  EXPECT_THAT(out, HasSubstr("0 succeeded, 0 failed, 2 interrupted"));
}

TEST_F(signals, sigterm_asks_first_and_then_kills) {
  EXPECT_EQ(run(start(R"(trap "echo asked" TERM; echo $$ > pid$1; await false)") +
                "kill $weir; wait $weir; status=$?; cat messages >&2; exit $status"),
            143);
  EXPECT_EQ(out, "asked\nasked\n");
  EXPECT_THAT(err, HasSubstr("interrupted: 1: killed by signal 9"));
}

TEST_F(signals, a_hangup_asks_the_commands_to_stop) {
  EXPECT_EQ(run(start(R"(trap "echo asked; exit" TERM; echo $$ > pid$1; await false)") +
                "kill -HUP $weir; wait $weir"),
            129);
  EXPECT_EQ(out, "asked\nasked\n");
}

TEST_F(signals, those_that_the_parent_ignores_stay_ignored_also_by_commands) {
  EXPECT_EQ(
      run(R"(trap '' INT HUP; seq 2 | weir run -j1 -- sh -c 'kill -INT $PPID $$; kill -HUP $PPID $$; echo $1' _)"),
      0);
  EXPECT_EQ(out, "1\n2\n");
}

TEST_F(signals, nothing_of_the_groups_survives_kill_9) {
  EXPECT_EQ(run(start(with_grandchild) + "kill -9 $weir; await gone pid1; await gone pid2"), 0);
}

}  // namespace
