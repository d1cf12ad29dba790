// What the command does about a reply, with no flags and with rules. judge_test.cpp has each service's
// dialect.

#include "http_shell.hpp"

namespace {

using defaults = http_shell;

TEST_F(defaults, keep_within_a_stated_quota) {
  EXPECT_EQ(
      run(R"sh(start_api API --quota 10; seq 25 | weir http "$API/{}" | wc -l; ! grep ' 429' API.log)sh"), 0)
      << err;
  EXPECT_EQ(out, "25\n");
}

TEST_F(defaults, take_a_refusal_under_any_status_for_a_throttle_even_of_a_post) {
  run(R"sh(echo '{"message":"You have exceeded a secondary rate limit"}' >github
           fetch a -d x "$API/{}?status=403,204&file=github&header=Retry-After:0&header=Content-Type:application/json"
           echo '{"errors":[{"type":"RATE_LIMITED"}]}' >graphql
           fetch b -d x "$API/{}?status=200,204&file=graphql&header=Retry-After:0"; arrivals 5 | xargs)sh");
  EXPECT_EQ(out, "403 204 200 204\n") << err;
  EXPECT_THAT(err, HasSubstr("You have exceeded a secondary rate limit"));
}

TEST_F(defaults, stop_at_a_spent_quota_and_resume_exactly) {
  run(R"sh(echo '{"error":{"type":"insufficient_quota"}}' >refusal
           line=(weir http -j1 --state s.db "$API/{}?only=/3&status=429,204&file=refusal" ::: 1 2 3 4 5)
           "${line[@]}"; echo "exit $?"; "${line[@]}"; echo "exit $?"; arrivals 4 | xargs)sh");
  EXPECT_EQ(out, "1\n2\nexit 1\n4\n5\nexit 0\n/1 /2 /3 /3 /4 /5\n") << err;
  EXPECT_THAT(err, HasSubstr("out of credit"));
}

TEST_F(defaults, stop_at_a_wait_above_max_pause) {
  run(R"sh(seq 50 | weir http -j1 "$API/{}?status=429&header=Retry-After:7200"; arrivals 4)sh");
  EXPECT_EQ(out, "/1\n");
  EXPECT_THAT(err, HasSubstr("--max-pause"));
  EXPECT_THAT(err, HasSubstr("2h"));
}

TEST_F(defaults, say_when_a_spent_quota_returns) {
  run(R"sh(weir http -j1 "$API/{}?header=RateLimit:a;r=0;t=9030" ::: 1 2 3; arrivals 4)sh");
  EXPECT_EQ(out, "1\n/1\n");
  EXPECT_THAT(err, testing::ContainsRegex("quota is spent.*2h30m"));
}

TEST_F(defaults, stop_at_the_tenth_401_in_a_row_unless_items_bring_their_own_credentials) {
  run(R"sh(for flags in status=401 'status=401 -u {}:{}' status=404 status=403; do
             : >API.log; seq 30 | weir http -j1 "$API/{}?"$flags; wc -l <API.log
           done | xargs)sh");
  EXPECT_EQ(out, "10 30 30 30\n");
  EXPECT_THAT(err, HasSubstr("check the credentials"));
}

TEST_F(defaults, stop_for_a_host_that_never_answers_and_go_on_with_the_others) {
  run(R"sh(dead=http://127.0.0.1:$(free_port)
           for n in {1..30}; do echo $dead/$n; echo $API/$n; done | weir http -j1 --format json >records
           grep -c '"status":"ok"' records; grep -c '"attempts":1,.*cannot connect' records; wc -l <records)sh");
  EXPECT_EQ(out, "30\n10\n60\n") << err;
}

TEST_F(defaults, let_retries_wait_for_a_server_to_start) {
  run(R"sh(seq 4 | weir http --retries 5 --retry-delay 1ms --format json "http://127.0.0.1:$(free_port)/{}" | grep -c '"attempts":6')sh");
  EXPECT_EQ(out, "4\n") << err;
}

TEST_F(defaults, lose_no_item_when_the_server_goes_away_and_comes_back) {
  EXPECT_EQ(
      run(R"sh({ echo "$API/0"; seq -f "$API/%g?until=back" 20; } >urls; weir http -a urls >bodies 2>notices & weir=$!
                     await grep -q /5 API.log; await test -s bodies; kill -9 "$(<API.pid)"; await gone API.pid
                     await test -s notices; touch back; start_api API --port "${API##*:}"
                     wait $weir && sort -n bodies | cmp - <(seq 0 20))sh"),
      0)
      << err << contents("notices");
}

TEST_F(defaults, wait_for_a_host_that_is_up_but_do_not_repeat_a_post) {
  run(R"sh(for outcome in 502 503 504; do
             weir http -j1 "$API/{}?only=/$outcome&status=$outcome,200" ::: up $outcome >get$outcome &
             weir http -j1 -d x "$API/{}?only=/p$outcome&status=$outcome,200" ::: up p$outcome >post$outcome &
           done; wait $(jobs -p | tail -n +2); cat get* post* | xargs)sh");
  EXPECT_EQ(out, "up 502 up 503 up 504 up up up\n") << err;
  EXPECT_THAT(err, HasSubstr("the POST may have taken effect"));
}

TEST_F(defaults, wait_for_the_requests_under_way_before_taking_a_host_to_be_down) {
  EXPECT_EQ(run(R"sh(weir http -k ::: "$API/a?until=refused" "$API/b?status=503,200" &
                     await grep -q /b API.log; sleep 0.1; touch refused; wait $!)sh"),
            0)
      << err;
  EXPECT_EQ(out, "a\nb\n");
}

TEST_F(defaults, leave_a_lone_503_to_retries_if_there_are_any) {
  EXPECT_EQ(
      run(R"sh(weir http -j1 --retries 1 --retry-delay 1ms "$API/{}?only=/2&status=503,200" ::: 1 2 3)sh"),
      0);
  EXPECT_THAT(err, Not(HasSubstr("throttled")));
}

TEST_F(defaults, give_up_on_a_server_after_server_wait) {
  for (const std::string status : {"502", "503"}) {
    EXPECT_EQ(run("{ echo $API/up; seq -f \"$API/%g?status=" + status +
                  "\" 50; } | weir http -j1 --server-wait 200ms"),
              1);
    EXPECT_THAT(err, HasSubstr("--server-wait")) << status;
  }
}

TEST_F(defaults, blame_the_item_whose_connection_always_breaks) {
  run(R"sh(weir http -j1 "$API/{}?only=/2&status=cut" ::: 1 2 3; echo "exit $?"; grep -c /2 API.log)sh");
  EXPECT_EQ(out, "1\n3\nexit 1\n2\n") << err;
}

TEST_F(defaults, hold_back_only_the_host_that_refuses) {
  run(R"sh(start_api OTHER; weir http -j1 ::: "$OTHER/x?status=429&header=Retry-After:600" $OTHER/y $API/{a,b} >bodies &
           await grep -q b bodies; kill $!; wait $!; cut -d' ' -f4 OTHER.log)sh");
  EXPECT_EQ(out, "/x\n") << err;
}

using rules = http_shell;

TEST_F(rules, come_before_the_defaults) {
  run(R"sh(echo '{"ok":false}' >no
           try() { fetch "$1" --retries 1 "$API/{}?$2" "${@:3}" >/dev/null; echo "$1 $? $(grep -c "/$1 " API.log)"; }
           try ok status=404 --ok-on 404
           try field file=no --fail-on .ok=false
           try final status=429,200 --fail-on 400-499
           try post status=409,200 --retry-on 409 -d x
           try slow 'status=400,400,204&body=slow%20down&header=Retry-After:0' --throttle-on '/slow down/' --ok-on 400)sh");
  EXPECT_EQ(out, "ok 0 1\nfield 1 1\nfinal 1 1\npost 0 2\nslow 0 3\n") << err;
  EXPECT_THAT(err, HasSubstr("which matches --fail-on .ok=false"));
}

TEST_F(rules, can_halt_the_run_and_a_bad_one_sends_nothing) {
  run(R"sh(seq 9 | weir http --halt-on '/(/' "$API/{}"; echo $?; seq 9 | weir http -j1 --halt-on /2/ "$API/{}"; arrivals 4 | xargs)sh");
  EXPECT_EQ(out, "2\n1\n/1 /2\n") << err;
}

}  // namespace
