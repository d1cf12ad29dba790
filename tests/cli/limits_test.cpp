// Retries, timeouts, rates, keys and halting, as the flags ask for them.

#include "cli/shell.hpp"

namespace {

using limits = shell;

TEST_F(limits, a_failure_is_retried_and_only_the_last_attempt_is_printed) {
  EXPECT_EQ(
      run(R"(printf '2\n3\n4\n' | weir run -qk --retries 2 --retry-delay 1ms -- sh -c 'echo $1:$WEIR_ATTEMPT; [ $WEIR_ATTEMPT = $1 ]' _ {})"),
      1);
  EXPECT_EQ(out, "2:2\n3:3\n4:3\n");
  EXPECT_EQ(err, "weir: failed: 4: exit 1 (3 attempts)\n");
}

TEST_F(limits, the_last_item_runs_after_its_back_off) {
  EXPECT_EQ(
      run("echo x | weir run --retries 1 --retry-delay 200ms -- sh -c '[ $WEIR_ATTEMPT = 2 ] && echo ran'"),
      0);
  EXPECT_EQ(out, "ran\n");
}

TEST_F(limits, an_item_that_backs_off_holds_no_slot_and_an_interrupt_ends_its_wait) {
  EXPECT_EQ(
      run(R"(seq 2 | interruptible weir run -j1 --retries 1 --retry-delay 1h -- sh -c 'echo $1 >> ran; [ $1 = 2 ]' _ {} &
    await grep -qs 2 ran; kill -INT $!; wait $!)"),
      130);
  EXPECT_THAT(err, HasSubstr("interrupted: 1: exit 1 (1 attempt)"));
}

TEST_F(limits, an_item_that_fails_after_an_interrupt_is_not_retried) {
  EXPECT_EQ(
      run(R"(echo x | interruptible weir run --retries 9 --retry-delay 0 -- bash -c 'echo ran >> ran; await test -e go; false' 2> said &
    await test -s ran; kill -INT $!; await grep -q again said; touch go; wait $!; echo $?; cat ran)"),
      0);
  EXPECT_EQ(out, "130\nran\n");
}

TEST_F(limits, a_timeout_leaves_nothing_of_the_group) {
  EXPECT_EQ(run("echo x | weir run --timeout 1s --format json -- sh -c 'sleep 100 & echo $! > pid; sleep "
                "100'; echo $?; await gone pid"),
            0);
  EXPECT_THAT(out, HasSubstr(R"("status":"timeout")"));
  EXPECT_THAT(out, testing::EndsWith("\n1\n"));
  EXPECT_THAT(err, HasSubstr("failed: x: timeout after "));
}

TEST_F(limits, a_timeout_is_retried_even_if_the_command_answers_it_with_exit_0) {
  EXPECT_EQ(
      run(R"(echo x | weir run --timeout 0.3 --retries 1 --retry-delay 0 -- sh -c 'trap "exit 0" TERM; sleep 100 & wait')"),
      1);
  EXPECT_THAT(err, HasSubstr("(2 attempts)"));
}

TEST_F(limits, a_member_of_the_group_that_writes_elsewhere_has_time_to_clean_up) {
  EXPECT_EQ(run(R"(echo 'trap "sleep 0.3; touch clean; exit" TERM; touch ready; sleep 100 & wait' > inner
    echo x | weir run -- sh -c 'sh inner > log 2>&1; true' & await test -e ready; kill $!; wait; ls clean)"),
            0);
}

TEST_F(limits, a_timeout_fires_while_nobody_reads_the_output) {
  EXPECT_EQ(
      run(R"(seq 2 | weir run --timeout 2s -- sh -c '[ $1 = 1 ] && exec seq 200000; echo $$ > pid; exec sleep 100' _ {} |
    { await test -s pid; await gone pid; wc -l; })"),
      0);
  EXPECT_EQ(out, "200000\n");
}

TEST_F(limits, a_rate_spaces_the_starts_evenly) {
  // The fourth start cannot come before three steps have passed, however fast the machine.
  EXPECT_EQ(
      run(R"(began=${EPOCHREALTIME/./}; seq 4 | weir run --rate 10/s --rate 1000/h -- true; ((${EPOCHREALTIME/./} - began >= 300000)))"),
      0);
}

TEST_F(limits, each_of_several_rates_holds) {
  EXPECT_EQ(run(R"(seq 9 | interruptible weir run --rate 1000/s --rate 2/h -- echo > seen &
    await awk 'END { exit NR < 2 }' seen; sleep 0.2; kill -INT $!; wait $!; sort seen)"),
            0);
  EXPECT_EQ(out, "1\n2\n");
  EXPECT_THAT(err, HasSubstr("2 succeeded, 0 failed, 7 left"));
}

TEST_F(limits, a_value_of_per_that_is_held_back_lets_others_pass) {
  EXPECT_EQ(
      run(R"({ seq -f a/%g 1000; echo b/1; } | interruptible weir run -j4 --per {//} --per-rate 1/h -- echo > seen &
    await grep -q b/1 seen; await grep -q a/1 seen; kill -INT $!; wait $!; sort seen)"),
      0);
  EXPECT_EQ(out, "a/1\nb/1\n");
}

TEST_F(limits, per_jobs_bounds_each_value_apart) {
  EXPECT_EQ(run(R"(printf '%s\n' a/{1..5} b/{1..5} | weir run --per {//} --per-jobs 1 -- bash -c '
    mkdir in$1 && touch began$1 && await test -e begana -a -e beganb && rmdir in$1' _ {//})"),
            0);
}

TEST_F(limits, halt_starts_nothing_after_so_many_failures) {
  EXPECT_EQ(run(R"(seq 9 | weir run -j1 --halt 2 -- sh -c 'echo $1; [ $(($1 % 2)) = 1 ]' _ {})"), 1);
  EXPECT_EQ(out, "1\n2\n3\n4\n");
  EXPECT_THAT(err, HasSubstr("left by --halt"));
  EXPECT_EQ(run("yes | weir run --halt 1 -- false"), 1);
}

TEST_F(limits, halt_counts_only_failures_for_good_and_lets_running_items_finish) {
  EXPECT_EQ(run("seq 4 | weir run --halt 1 --retries 1 --retry-delay 0 -- sh -c '[ $WEIR_ATTEMPT = 2 ]'"), 0);
  EXPECT_EQ(run(R"(seq 3 | weir run -j2 --halt 1 -- bash -c '[ $1 = 2 ] && await test -e began && exit 1
    touch began; await grep -q failed said; echo $1' _ {} 2> said)"),
            1);
  EXPECT_EQ(out, "1\n");
}

TEST_F(limits, a_thousand_run_at_once) {
  EXPECT_EQ(run(R"(mkfifo gate; exec 3<> gate; ulimit -Sn 1024
    seq 1000 | weir run -j1000 -- sh -c 'echo >> in; read _ < gate' &
    await awk 'END { exit NR < 1000 }' in 2> /dev/null; seq 1000 >&3; wait $!)"),
            0);
}

TEST_F(limits, a_bad_value_is_named_with_what_was_expected) {
  for (const std::string flag :
       {"--rate 20", "--rate 0/s", "--rate 1.5/s", "--rate 5/0s", "--rate 5/sec", "--rate /s", "--timeout 0",
        "--timeout 5x", "--timeout 1e3", "--timeout nan", "--timeout 1.2.3", "--timeout 99999h",
        "--retry-delay=-1", "--retries=-1", "--halt 0", "--format xml", "--from xml", "-j 99999999999"}) {
    EXPECT_EQ(run("echo x | weir run " + flag + " -- echo"), 2) << flag;
    EXPECT_THAT(err, HasSubstr(": must be ")) << flag;
  }
}

TEST_F(limits, flags_that_cannot_work_together_are_refused) {
  for (const std::string flags :
       {"--per-jobs 1", "--per-rate 1/s", "--per same", "--command-changed", "-0 --from csv",
        "-k --line-buffer", "--format json --tag", "--format json --line-buffer"}) {
    EXPECT_EQ(run("echo x | weir run " + flags + " -- echo"), 2) << flags;
    EXPECT_EQ(out, "") << flags;
  }
}

TEST_F(limits, memory_does_not_grow_with_the_input) {
  // Bad rows start no process. The last item reports the peak.
  EXPECT_EQ(
      run(R"(peak() { { seq -f -%g $1; echo x; } | weir run -qk -- sh -c 'awk "/VmHWM/ { print \$2 }" /proc/$PPID/status' _ {} 2> /dev/null; }
    small=$(peak 2000); large=$(peak 40000); echo $small $large; ((small > 0 && large < small + 2000)))"),
      0)
      << out;
}

}  // namespace
