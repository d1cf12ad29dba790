// Several processes on one Redis.

#include "cli/shell.hpp"
#include "support/redis_server.hpp"

namespace {

class sharing : public shell {
 protected:
  /// Scripts find the URL in $R.
  int with_redis(const std::string& script) { return run("R='" + redis.url() + "'\n" + script); }

  weir::test::redis_server redis;
};

TEST_F(sharing, workers_split_the_items_and_each_waits_for_all) {
  EXPECT_EQ(with_redis(R"(seq 200 > items
    for worker in a b c; do
      { W=$worker weir run -j2 -a items --state $R -- bash -c 'touch $W; await test -e a -a -e b -a -e c; echo $1' _ > out$worker &&
        weir status $R; } &
    done; wait; sort -n out? | cmp - items)"),
            0);
  const std::string all = "200 succeeded, 0 failed, 0 running, 0 pending\n";
  EXPECT_EQ(out, all + all + all);
}

TEST_F(sharing, a_file_keeps_one_limit_for_three_processes_through_a_kill) {
  EXPECT_EQ(run(R"(line=(weir run -j1 --rate 50/s --share limit --)
    echo x | "${line[@]}" bash -c 'touch holding; exec sleep 60' & doomed=$!; await test -e holding
    for worker in a b c; do seq 5 | "${line[@]}" bash -c 'mkdir alone && rmdir alone && echo $1' _ > out$worker & done
    kill -9 $doomed; wait; cat out? | wc -l
    echo 7 > ids; weir run -a ids --share ids -- true; echo $?; cat ids)"),
            0);
  EXPECT_EQ(out, "15\n3\n7\n");
  EXPECT_THAT(err, testing::HasSubstr("some other kind of file"));
}

TEST_F(sharing, with_k_each_worker_prints_its_own_items_in_order_and_once) {
  EXPECT_EQ(with_redis(R"(seq 200 > items
    for worker in a b c; do
      W=$worker weir run -kj3 -a items --state $R -- bash -c 'touch $W; await test -e a -a -e b -a -e c; sleep 0.0$(($1 % 3)); echo $1' _ > out$worker &
    done; wait; for worker in a b c; do sort -nc out$worker || exit; done; sort -n out? | cmp - items)"),
            0);
}

TEST_F(sharing, output_that_a_dead_worker_kept_is_printed_by_one_survivor) {
  EXPECT_EQ(with_redis(R"(seq 9 > items; work='[ $1 != 1 ] || await test -e go; echo $1'
    weir run -ka items --state $R --lease 2s -- bash -c "$work" _ & keeper=$!
    await eval 'weir status $R | grep -q "^8 succeeded"'
    for worker in a b; do weir run -ka items --state $R --lease 2s -- bash -c "$work" _ > out$worker 2> said$worker & done
    await grep -q 'other workers' saida; await grep -q 'other workers' saidb; kill -9 $keeper; touch go; wait; sort -n out? | cmp - items)"),
            0);
}

TEST_F(sharing, when_an_heir_dies_too_one_other_takes_its_place) {
  EXPECT_EQ(with_redis(R"(printf '1\n99999\n' > items; work='[ $1 != 1 ] || await test -e go; seq $1'
    line=(weir run -ka items --state $R --lease 2s -- bash -c "$work" _); mkfifo stuck; exec 3<> stuck
    "${line[@]}" & await eval 'weir status $R | grep -q "^1 succeeded, 0 failed, 1 running"'; kill -9 $!; touch go
    "${line[@]}" > stuck & heir=$!; grep -qx 2 <&3; kill -STOP $heir
    for worker in a b c; do "${line[@]}" > out$worker & done; kill -9 $heir; wait; cat out? | cmp - <(seq 99999))"),
            0);
}

TEST_F(sharing, output_that_waited_for_its_turn_leaves_nothing_behind) {
  EXPECT_EQ(with_redis(R"(work='[ $1 != 1 ] || await eval "weir status $R | grep -q ^2"; seq $1'
    printf '%s\n' 1 2 99999 | R=$R weir run -k --state $R -- bash -c "$work" _ > /dev/null)"),
            0);
  EXPECT_EQ(redis.call({"HLEN", "weir:{test}:store:1:values"}).integer, 3);  // The label and the layout.
}

TEST_F(sharing, output_that_waits_for_its_turn_is_printed_though_redis_has_gone_back) {
  // The snapshot has item 2 running, and knows nothing of item 3. The input names item 2 twice.
  ASSERT_EQ(with_redis(R"(work='touch began$1; await test -e go$1; echo $1'
    { seq 2; echo 2; await test -e go3; echo 3; } | { timeout 50 weir run -k --state $R -- bash -c "$work" _; echo exit $?; } > printed &
    await test -e began1 -a -e began2)"),
            0);
  redis.call({"SAVE"});
  ASSERT_EQ(with_redis(R"(touch go2 go3; await eval 'weir status $R | grep -q ^2')"), 0);
  redis.kill();
  redis.start();
  EXPECT_EQ(run("touch go1; await grep -q exit printed; uniq printed"), 0);
  EXPECT_EQ(out, "1\n2\n3\nexit 0\n");
}

TEST_F(sharing, a_run_says_that_redis_has_gone_back_and_leaves_the_state_complete) {
  ASSERT_EQ(with_redis(R"(work='echo $1 >> ran; [ $1 != 99 ] || await test -e go'
    { echo 1; await test -e saved; seq 2 99; } | { timeout 50 weir run --state $R --lease 3s -- bash -c "$work" _ 2> said; echo $? > ended; } &
    await eval 'weir status $R | grep -q "^1 succeeded"')"),
            0);
  redis.call({"SAVE"});
  ASSERT_EQ(with_redis(R"(touch saved; await eval 'weir status $R | grep -q "^98 succeeded"')"), 0);
  redis.kill();
  redis.start();
  EXPECT_EQ(with_redis("touch go; await test -s ended; cat ended; weir status $R; grep -vx 99 ran | wc -l"),
            0);
  EXPECT_EQ(out, "0\n99 succeeded, 0 failed, 0 running, 0 pending\n98\n");
  EXPECT_THAT(contents("said"), HasSubstr("has gone back to older data"));
}

TEST_F(sharing, an_item_that_kills_weir_fails_alone_and_the_rest_are_done) {
  EXPECT_EQ(with_redis(R"(seq 20 > items; work='[ $1 != 2 ] || kill -9 $PPID; sleep 0.05'
    for state in s.db "$R --lease 0.5"; do
      for _ in {1..6}; do weir run -qj20 -a items --state $state -- sh -c "$work" _; ended=$?; [[ $state = s.db ]] || sleep 0.5; done
      echo $ended; weir status ${state%% *}
    done)"),
            0);
  const std::string once = "1\n19 succeeded, 1 failed, 0 running, 0 pending\n";
  EXPECT_EQ(out, once + once);
}

TEST_F(sharing, a_rate_holds_across_a_kill_and_a_restart) {
  EXPECT_EQ(with_redis(R"(for state in s.db $R; do
      line=(weir run --rate 1/h --state $state -- sh -c 'echo $1 >> ran; kill -9 $PPID' _)
      echo a | "${line[@]}"; echo b | "${line[@]}" 2> said & await grep -qs 'earlier run has spent' said; kill $!; wait; rm said
    done; cat ran)"),
            0);
  EXPECT_EQ(out, "a\na\n");
}

TEST_F(sharing, a_failure_in_one_worker_is_not_repeated_by_another_and_fails_both) {
  EXPECT_EQ(with_redis(R"(seq 2 > items; work='echo $1 >> ran; [ $1 = 2 ] && await test -e go'
    weir run -a items --state $R -- bash -c "$work" _ 2> first & first=$!; await grep -q 'failed: 1' first; await grep -q 2 ran
    weir run -a items --state $R -- bash -c "$work" _ 2> second & await grep -q 'other workers hold' second
    touch go; wait $!; echo $?; wait $first; echo $?; sort ran)"),
            0);
  EXPECT_EQ(out, "1\n1\n1\n2\n");
}

TEST_F(sharing, an_item_that_keeps_killing_its_workers_fails_and_is_named) {
  EXPECT_EQ(
      with_redis(
          R"(for _ in {1..6}; do echo x | weir run --state $R --lease 0.5 -- sh -c 'kill -9 $PPID'; echo $?; done)"),
      0);
  EXPECT_EQ(out, "137\n137\n137\n137\n137\n1\n");
  EXPECT_THAT(err, HasSubstr("failed: x: its worker kept dying"));
}

TEST_F(sharing, a_keeper_that_was_only_frozen_doubles_no_output) {
  EXPECT_EQ(
      with_redis(R"(seq 200 > items; work='[ $1 != 1 ] || await test -e go; sleep 0.0$(($1 % 3)); echo $1'
    weir run -kj4 -a items --state $R --lease 1s -- bash -c "$work" _ > outa & frozen=$!
    await eval 'weir status $R | grep -qE "^[0-9]{2,} succeeded"'; kill -STOP $frozen
    weir run -kj1 -a items --state $R --lease 1s -- bash -c "$work" _ > outb & touch go
    await grep -qx 2 outb; kill -CONT $frozen; wait; sort -nu out? | cmp - items && (($(cat out? | wc -l) <= 208)))"),
      0);
}

TEST_F(sharing, a_worker_that_wakes_to_an_interrupt_leaves_its_successors_result_alone) {
  EXPECT_EQ(with_redis(R"(echo x > items; work='mkdir once && exec sleep 100; echo good'
    weir run -a items --state $R --lease 1s -- sh -c "$work" & await test -e once; kill -STOP $!
    weir run -a items --state $R --lease 1s -- sh -c "$work" > /dev/null; kill $!; kill -CONT $!; wait; weir status $R --format json)"),
            0);
  EXPECT_THAT(out, HasSubstr(R"("stdout":"good\n")"));
}

TEST_F(sharing, a_value_of_per_that_another_process_holds_lets_others_pass_also_with_a_state) {
  EXPECT_EQ(with_redis(R"(shared() { weir run -j2 --per {//} --per-jobs 1 --share $R "$@"; }
    echo a/0 | shared -- bash -c 'touch held; await test -e passed' & await test -e held
    printf '%s\n' a/{1..9} b/passed | shared --state s.db -- touch {/} && wait $!)"),
            0);
}

TEST_F(sharing, a_live_holder_keeps_its_slot_and_a_dead_one_loses_it) {
  EXPECT_EQ(
      with_redis(R"(echo a | weir run -j1 --share $R --lease 1s -- sh -c 'touch held; sleep 100' & holder=$!
    await test -e held; echo b | weir run -j1 --share $R --timeout 1s -- touch 2> said &
    await grep -q 'waiting for the shared limit' said; sleep 1.5; ls b; kill -9 $holder; wait $! && ls b)"),
      0);
  EXPECT_EQ(out, "b\n");
}

TEST_F(sharing, a_process_that_disagrees_about_the_limits_is_told_so) {
  EXPECT_EQ(with_redis(R"(echo a | weir run -qj2 --share $R -- bash -c 'touch held; await test -e go' &
    await test -e held; echo b | weir run -j3 --share $R -- echo; echo $?; touch go; wait $!)"),
            0);
  EXPECT_EQ(out, "2\n");
  EXPECT_THAT(
      err, testing::AllOf(testing::StartsWith("weir: Redis at"), HasSubstr("limit 2"), HasSubstr("limit 3")));
}

// Members compare these words, so every release must write the same for the same flags.
TEST_F(sharing, the_limits_are_stored_as_the_first_release_stored_them) {
  EXPECT_EQ(
      with_redis("echo a | weir run -j3 --rate 200/s --rate 9000/h --per {} --per-jobs 2 --per-rate 4/10s "
                 "--share $R -- true"),
      0);
  EXPECT_EQ(redis.call({"HGET", "weir:{test}:limit", "limits"}).text,
            "limit 3, rates 2 per 0.01 s and 200 per 1.03 s and 9000 per 3601 s, per-key limit 2, "
            "per-key rates 1 per 2.5 s and 4 per 10.3 s");
}

TEST_F(sharing, an_unreachable_server_is_exit_3_and_its_password_is_never_shown) {
  const std::string url = redis.url("x", ":hunter2@");
  redis.stop();
  for (const std::string use : {"run --share $U -- echo", "run --state $U -- echo", "status $U"}) {
    EXPECT_EQ(run("U='" + url + "'; echo a | weir " += use), 3) << use;
    EXPECT_EQ(out, "");
    EXPECT_THAT(err, testing::Not(HasSubstr("hunter2")));
  }
}

TEST_F(sharing, a_bad_url_is_a_usage_error_and_never_a_file) {
  for (const std::string url : {"redis:/:hunter2@127.0.0.1?name=x", "reddis://:hunter2@127.0.0.1?name=x",
                                "redis://:hunter2@127.0.0.1:x"}) {
    EXPECT_EQ(run("echo a | weir run --state '" + url + "' -- echo; echo $?; ls"), 0);
    EXPECT_EQ(out, "2\n") << url;
    EXPECT_THAT(err, testing::Not(HasSubstr("hunter2")));
  }
}

TEST_F(sharing, with_the_server_gone_nothing_starts_and_the_run_gives_up) {
  for (const std::string flag : {"--share", "--state"}) {
    redis.kill();
    redis.start();
    EXPECT_EQ(
        with_redis("{ echo a; await test -e a; rm a; kill -9 " + std::to_string(redis.pid()) +
                   "; echo b; } | weir run " + flag + " $R --lease 1s --redis-wait 1s -- touch; echo $?; ls"),
        0);
    EXPECT_EQ(out, "3\n") << flag;
    EXPECT_THAT(err, HasSubstr("Redis")) << flag;
  }
}

}  // namespace
