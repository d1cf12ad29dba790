#include "http_shell.hpp"

namespace {

using timeouts = http_shell;

TEST_F(timeouts, end_an_attempt_that_gets_no_data_after_a_notice) {
  run(R"sh(printf '%s\n' hang stall | weir http --stall-timeout 500ms "$API/{}?status={}"; echo $?)sh");
  EXPECT_EQ(out, "1\n");
  EXPECT_THAT(err, HasSubstr("still waiting: no data from 127.0.0.1"));
  EXPECT_THAT(err, testing::ContainsRegex("no data for 0.5s.*no data for 0.5s"));
}

TEST_F(timeouts, for_stalls_are_retried_and_spare_a_slow_body) {
  EXPECT_EQ(
      run(R"sh(fetch a --stall-timeout 300ms --retries 20 "$API/{}?status=stall,200&size=20&drip=30")sh"), 0)
      << err;
  EXPECT_EQ(out, std::string(20, 'x') + "\n");
}

TEST_F(timeouts, say_that_a_post_may_have_taken_effect) {
  run(R"sh(fetch a -d x --stall-timeout 500ms --retries 1 "$API/{}?status=hang,200"; echo $?)sh");
  EXPECT_EQ(out, "1\n");
  EXPECT_THAT(err, HasSubstr("the POST may have taken effect"));
}

TEST_F(timeouts, retire_an_http2_connection_but_let_its_other_requests_finish) {
  run(R"sh(start_nginx "location / { proxy_pass $API; proxy_buffering off; }"
           printf "$TLS/%s\n" 'hang?status=hang' 'slow?size=30&drip=40' next >urls
           weir http -a urls -j2 --stall-timeout 700ms --cacert nginx.pem >/dev/null
           await grep -q /slow nginx.log; grep -E '/slow|/next' nginx.log | cut -d' ' -f1 | sort -u | wc -l
           arrivals 4 | sort | xargs)sh");
  EXPECT_EQ(out, "2\n/hang /next /slow\n") << err;
  EXPECT_THAT(err, Not(HasSubstr("/slow")));
}

TEST_F(timeouts, do_not_count_the_time_for_which_weir_is_suspended) {
  EXPECT_EQ(
      run(R"sh(seq 3 >ids; weir http -a ids -d x --timeout 1s "$API/{}?until=open&size=9000000" >bodies &
                     await awk 'END { exit NR < 3 }' API.log; kill -STOP $!; touch open; sleep 1.2; kill -CONT $!
                     wait $! && wc -c <bodies)sh"),
      0)
      << err;
  EXPECT_EQ(out, "27000003\n");
}

}  // namespace
