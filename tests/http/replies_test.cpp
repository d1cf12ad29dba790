#include "http_shell.hpp"

namespace {

using replies = http_shell;

TEST_F(replies, print_each_successful_body_on_its_own_line) {
  EXPECT_EQ(
      run(R"sh(printf '%s\n' "$API/a" "$API/b?status=201&body=two%0A" "$API/c?status=204" | weir http -k)sh"),
      0)
      << err;
  EXPECT_EQ(out, "a\ntwo\n");
}

TEST_F(replies, are_retried_after_408_a_server_error_or_a_broken_connection) {
  EXPECT_EQ(run(R"sh(for first in 408 500 502 503 504 drop cut; do
                       fetch $first --retries 1 "$API/{}?status=$first,200" || exit
                     done)sh"),
            0)
      << err;
  EXPECT_EQ(out, "408\n500\n502\n503\n504\ndrop\ncut\n");
}

TEST_F(replies, are_retried_no_more_than_asked) {
  EXPECT_EQ(run(R"sh(fetch a --retries 2 "$API/{}?status=500"; echo $?; arrivals 5)sh"), 0);
  EXPECT_EQ(out, "1\n500\n500\n500\n");
  EXPECT_THAT(err, HasSubstr("HTTP 500 Internal Server Error"));
}

TEST_F(replies, of_any_other_status_fail_for_good) {
  run(R"sh(for status in 301 304 400 401 404 409 499; do fetch $status --retries 2 "$API/{}?status=$status,200"; done
           arrivals 5 | xargs)sh");
  EXPECT_EQ(out, "301 304 400 401 404 409 499\n");
  EXPECT_THAT(err, HasSubstr("HTTP 301 Moved Permanently; -L follows redirects"));
  EXPECT_THAT(err, HasSubstr("HTTP 404 Not Found"));
}

TEST_F(replies, that_never_come_time_out_and_are_retried) {
  run(R"sh(fetch a --timeout 300ms --retries 20 "$API/{}?status=hang,stall,200"
           fetch b --timeout 50ms --format json "$API/{}?status=hang")sh");
  EXPECT_THAT(out, testing::StartsWith("a\n{"));
  EXPECT_THAT(out, HasSubstr(R"("status":"timeout")"));
}

TEST_F(replies, are_given_up_at_once_on_sigterm) {
  EXPECT_EQ(
      run(R"sh(seq 3 >ids; weir http -a ids "$API/{}?status=hang" & await grep -q /3 API.log; kill $!; wait $!)sh"),
      143);
}

TEST_F(replies, keep_the_status_and_body_of_a_failure_in_its_record) {
  EXPECT_EQ(run(R"sh(fetch a --format json "$API/{}?status=404&body=nobody")sh"), 1);
  EXPECT_THAT(out, HasSubstr(R"("http_status":404)"));
  EXPECT_THAT(out, HasSubstr(R"("body":"nobody")"));
}

TEST_F(replies, lend_the_reason_one_short_line_of_a_textual_body) {
  run(R"sh(fetch "$API/a?status=422&header=Content-Type:application/json&body=%7B%0A%20%20%22e%22:%201%7D"
           fetch "$API/b?status=400&header=Content-Type:text/plain&size=500"
           fetch "$API/c?status=403&header=Content-Type:text/html&body=%3Cp%3E")sh");
  EXPECT_THAT(err, HasSubstr(R"(HTTP 422 Unprocessable Content: { "e": 1})"));
  EXPECT_THAT(err, HasSubstr("HTTP 400 Bad Request: " + std::string(120, 'x') + "..."));
  EXPECT_THAT(err, Not(HasSubstr("<p>")));
}

TEST_F(replies, that_echo_the_request_put_no_secret_in_the_reason) {
  run(R"sh(url="$API/{}?status=401&header=Content-Type:text/plain&echo&key=hush"
           fetch a -H Host: -H Accept: -H Accept-Encoding: -H User-Agent: -H 'K: sesame' -u me:pw "$url")sh");
  EXPECT_THAT(err, HasSubstr("key=*** HTTP/1.1 Authorization: Basic *** K: ***"));
}

TEST_F(replies, that_cannot_be_had_name_the_cause_but_not_the_url) {
  run(R"sh(fetch a --retries 1 --format json "http://127.0.0.1:$(free_port)/{}")sh");
  EXPECT_THAT(out, HasSubstr(R"("error":"cannot connect: Connection refused")"));
  EXPECT_THAT(out, HasSubstr(R"("attempts":2)"));
}

TEST_F(replies, with_endless_headers_are_refused) {
  run(R"sh(fetch a "$API/{}?padding=200"; fetch b --retries 1 "$API/{}?padding=2000"; arrivals 4)sh");
  EXPECT_EQ(out, "a\n/a\n/b\n");
  EXPECT_THAT(err, HasSubstr("headers are above 256 KiB"));
}

TEST_F(replies, that_cannot_be_kept_end_the_run) {
  EXPECT_EQ(run(R"sh(TMPDIR=missing fetch a "$API/{}?size=1000000")sh"), 3);
  EXPECT_THAT(err, HasSubstr("cannot make a temporary file in missing"));
}

using throttles = http_shell;

TEST_F(throttles, let_no_request_start_for_as_long_as_retry_after_says) {
  EXPECT_EQ(run(R"sh(seq 4 | weir http -k -j1 "$API/{}?only=/2&status=429,200&header=Retry-After:2" &&
                     awk 'refused && $1 - refused < 2000 { exit 1 } $5 == 429 { refused = $1 }' API.log &&
                     arrivals 4 | xargs)sh"),
            0)
      << err;
  EXPECT_EQ(out, "1\n2\n3\n4\n/1 /2 /2 /3 /4\n");
}

TEST_F(throttles, spend_no_retries) {
  EXPECT_EQ(
      run(R"sh(fetch a "$API/{}?status=503,200&header=Retry-After:0" && fetch b "$API/{}?status=429,200")sh"),
      0)
      << err;
  EXPECT_EQ(out, "a\nb\n");
}

TEST_F(throttles, read_a_date_by_the_clock_of_the_server) {
  EXPECT_EQ(run(R"sh(day=Sun,%2006%20Nov%202094
                     fetch a "$API/{}?status=429,200&header=Date:$day%2008:00:00%20GMT&header=Retry-After:$day%2008:00:01%20GMT" &&
                     arrivals 1 | { read -r first; read -r second; ((second - first >= 1000)); })sh"),
            0)
      << err;
}

TEST_F(throttles, do_not_include_a_503_whose_retry_after_is_garbage) {
  EXPECT_EQ(run(R"sh(fetch a "$API/{}?status=503,200&header=Retry-After:soon")sh"), 1);
  EXPECT_THAT(err, HasSubstr("HTTP 503"));
}

TEST_F(throttles, longer_than_max_pause_fail_the_item) {
  run(R"sh(fetch a --format json --max-pause 5s "$API/{}?status=429,200&header=Retry-After:6"
           fetch b --format json "$API/{}?status=429,200&header=Retry-After:99999999999999999999")sh");
  EXPECT_THAT(out, testing::ContainsRegex(R"("status":"throttled".*"status":"throttled")"));
}

TEST_F(throttles, pause_only_their_own_value_of_per) {
  EXPECT_EQ(run(R"sh(printf '%s\n' a/1 b/1 a/2 b/2 >ids
                     weir http -a ids -j1 --per '{//}' "$API/{+}?only=/a/1&status=429&header=Retry-After:600" >done &
                     await grep -q b/2 done; kill $!; wait $!; arrivals 4 | xargs)sh"),
            0);
  EXPECT_EQ(out, "/a/1 /b/1 /b/2\n");
}

using unsafe_methods = http_shell;

TEST_F(unsafe_methods, are_not_repeated_once_they_may_have_arrived) {
  run(R"sh(for method in POST PATCH; do
             for outcome in 500 408 drop cut; do fetch $method$outcome -X $method --retries 2 "$API/{}?status=$outcome,200"; done
           done
           fetch late -d x --retries 2 --timeout 1s "$API/{}?status=hang,200"
           arrivals 5 | xargs)sh");
  EXPECT_EQ(out, "500 408 drop cut 500 408 drop cut hang\n");
  EXPECT_THAT(err, HasSubstr("--retry-all-methods"));
}

TEST_F(unsafe_methods, are_repeated_after_a_429_or_on_request) {
  EXPECT_EQ(run(R"sh(fetch a -d x "$API/{}?status=429,200&header=Retry-After:0" &&
                     fetch b -d x --retries 2 --retry-all-methods "$API/{}?status=500,drop,200")sh"),
            0)
      << err;
  EXPECT_EQ(out, "a\nb\n");
}

TEST_F(unsafe_methods, are_sent_again_when_the_server_turns_down_expect) {
  EXPECT_EQ(run(R"sh(truncate -s 2M large; fetch a -X POST -T large "$API/{}?no_expect")sh"), 0) << err;
}

TEST_F(unsafe_methods, are_repeated_when_nothing_was_sent) {
  run(R"sh(fetch a -d x --retries 2 --format json "http://127.0.0.1:$(free_port)/{}")sh");
  EXPECT_THAT(out, HasSubstr(R"("attempts":3)"));
}

TEST_F(unsafe_methods, pause_the_run_after_a_503_with_retry_after_but_are_not_repeated) {
  EXPECT_EQ(run(R"sh(seq 2 | weir http -j1 -d x "$API/{}?only=/1&status=503,200&header=Retry-After:1"
                     arrivals 4 | xargs
                     arrivals 1 | { read -r first; read -r second; ((second - first >= 1000)); })sh"),
            0);
  EXPECT_EQ(out, "2\n/1 /2\n");
}

TEST_F(unsafe_methods, share_a_connection_and_are_not_resent_when_it_dies) {
  run(R"sh(seq 3 | weir http -j1 -d x "$API/{}?only=/2&status=drop,200"; arrivals 2,4,5)sh");
  EXPECT_THAT(out, testing::StartsWith("1\n3\n1 /1 200\n1 /2 drop\n"));
  EXPECT_THAT(out, Not(HasSubstr("/2 200")));
  EXPECT_THAT(err, HasSubstr("the connection closed without a reply"));
}

TEST_F(unsafe_methods, differ_from_a_get_which_is_resent_when_its_connection_dies) {
  EXPECT_EQ(run(R"sh({ echo "$API/0"; seq -f "$API/%g?status=drop,200" 9; } | weir http -j1 | xargs)sh"), 0);
  EXPECT_EQ(out, "0 1 2 3 4 5 6 7 8 9\n") << err;
}

TEST_F(unsafe_methods, are_not_repeated_when_the_page_of_their_result_is_throttled) {
  run(R"sh(fetch a -L -d x "$API/{}?status=303&header=Location:/result?status=429%26header=Retry-After:0"; arrivals 3,5)sh");
  EXPECT_EQ(out, "POST 303\nGET 429\n");
}

TEST_F(unsafe_methods, are_all_those_that_are_not_idempotent) {
  run(R"sh(for method in LOCK MOVE PURGE OPTIONS PUT DELETE; do fetch $method -X $method --retries 1 "$API/{}?status=500,200"; done)sh");
  EXPECT_EQ(out, "OPTIONS\nPUT\nDELETE\n");
}

TEST_F(unsafe_methods, are_retried_after_425_and_on_a_new_connection_after_421) {
  run(R"sh(fetch a -d x --retries 2 "$API/{}?status=425,421,200"; arrivals 2,5 | xargs)sh");
  EXPECT_EQ(out, "a\n1 425 1 421 2 200\n") << err;
}

TEST_F(replies, that_say_a_feature_is_missing_are_not_retried) {
  run(R"sh(for status in 501 505; do fetch $status --retries 1 "$API/{}?status={},200"; done; arrivals 5 | xargs)sh");
  EXPECT_EQ(out, "501 505\n");
}

TEST_F(replies, lend_the_reason_the_message_of_an_xml_body) {
  run(R"sh(echo '<?xml version="1.0"?><Error><Code>AccessDenied</Code><Message>Too late</Message><HostId>x</HostId></Error>' >x
           fetch a "$API/{}?status=403&header=Content-Type:application/xml&file=x")sh");
  EXPECT_THAT(err, HasSubstr("HTTP 403 Forbidden: AccessDenied: Too late"));
}

TEST_F(unsafe_methods, under_way_at_a_kill_are_reported_in_doubt_before_they_are_sent_again) {
  run(R"sh(echo a >ids; post=(weir http -a ids -d x --state s.db "$API/{}?status=hang,200")
           "${post[@]}" & await test -s API.log; kill -9 $!; wait $!
           for _ in 1 2; do "${post[@]}" >/dev/null; echo "$? $(wc -l <API.log)"; done)sh");
  EXPECT_EQ(out, "1 1\n0 2\n") << err;
}

}  // namespace
