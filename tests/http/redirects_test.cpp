#include "http_shell.hpp"

namespace {

using redirects = http_shell;

TEST_F(redirects, within_an_origin_keep_headers_and_credentials) {
  run(R"sh(fetch a -L -H 'Key: 1' -u me:pw "$API/{}?status=302&header=Location:/b?echo")sh");
  EXPECT_THAT(out, testing::StartsWith("GET /b?echo "));
  EXPECT_THAT(out, HasSubstr("Key: 1"));
  EXPECT_THAT(out, HasSubstr("Authorization"));
}

TEST_F(redirects, to_another_origin_lose_headers_and_credentials_for_good) {
  run(R"sh(start_api OTHER; echo 'Key2: 2' >keys
           for to in "$OTHER/b?echo" "${OTHER#http:}/b?echo" "${API/127.0.0.1/localhost}/b?echo" \
                     "$OTHER/c?status=307%26header=Location:$API/b?echo"; do
             fetch a -L -H 'Key: 1' -H @keys -u me:pw "$API/{}?status=302&header=Location:$to"
             fetch a -L "${API/:\/\//://me:pw@}/{}?status=302&header=Location:$to"
           done >echoed
           grep -c '^GET /b' echoed; grep -E 'Key|Authorization' echoed)sh");
  EXPECT_EQ(out, "8\n") << err;
}

TEST_F(redirects, leave_the_next_item_its_method_headers_and_credentials) {
  run(R"sh(start_api OTHER
           printf '%s\n' "$API/a?status=303&header=Location:$OTHER/b" "$API/c?echo" | weir http -j1 -L -H 'Key: 1' -u me:pw -d x)sh");
  EXPECT_THAT(out, testing::ContainsRegex("^b\nPOST /c.*Authorization.*Key: 1.*\r\n\r\nx\n$"));
}

TEST_F(redirects, explain_a_refusal_for_want_of_the_headers) {
  run(R"sh(start_api OTHER; fetch a -L -H 'Key: 1' "$API/{}?status=302&header=Location:$OTHER/b?status=401")sh");
  EXPECT_THAT(err, HasSubstr("another origin"));
}

TEST_F(redirects, keep_the_body_only_for_307_and_308) {
  run(R"sh(echo payload >file
           send() { fetch a -L "${@:2}" "$API/{}?status=$1&header=Location:/b?echo" | grep -Eo '^[A-Z]+ |payload|Content-Type' | xargs; }
           send 301 -d payload; send 302 --json '"payload"'; send 303 -T file; send 307 -d payload; send 308 -T file; send 307 -F f=@file)sh");
  EXPECT_EQ(out,
            "GET\nGET\nGET\nPOST Content-Type payload\nPUT payload\nPOST Content-Type Content-Type payload\n")
      << err;
}

TEST_F(redirects, in_a_circle_fail_for_good) {
  run(R"sh(start_nginx 'return 302 /again;'; fetch a -L --retries 2 "$PLAIN/{}"; await awk 'END { exit NR < 21 }' nginx.log; wc -l <nginx.log)sh");
  EXPECT_EQ(out, "21\n");
  EXPECT_THAT(err, HasSubstr("more than 20 redirects"));
}

TEST_F(redirects, to_a_file_are_refused) {
  EXPECT_EQ(
      run(R"sh(echo private >file; fetch a -L "$API/{}?status=302&header=Location:file://$PWD/file")sh"), 1);
  EXPECT_EQ(out, "");
  EXPECT_THAT(err, HasSubstr("only http and https"));
}

TEST_F(redirects, to_another_origin_keep_the_headers_that_hold_no_secret) {
  run(R"sh(start_api OTHER
           fetch a -L -H 'Accept: a/b' -H 'User-Agent: me' -H 'Range: bytes=0-' -H 'Cookie: c=1' -H 'Referer: r' \
             "$API/{}?status=302&header=Location:$OTHER/b?echo")sh");
  EXPECT_THAT(out, testing::EndsWith("\r\nAccept: a/b\r\nUser-Agent: me\r\nRange: bytes=0-\r\n\r\n")) << err;
}

TEST_F(redirects, are_followed_to_a_location_that_is_not_encoded) {
  run(R"sh(fetch a -L "$API/in/{}?status=302&header=Location:b%20%C3%A9%2521?q=c%20d%26echo" | head -n 1)sh");
  EXPECT_EQ(out, "GET /in/b%20%C3%A9%21?q=c%20d&echo HTTP/1.1\r\n") << err;
}

TEST_F(redirects, carry_the_cookies_of_their_own_item_to_their_own_host) {
  run(R"sh(sets="status=302&header=Set-Cookie:s=1&header=Location"; other=${API/127.0.0.1/localhost}
           cookies() { weir http -L -j1 "$@" | tr -d '\r' | grep -E '^(GET|Cookie)' | cut -d' ' -f2- | xargs; }
           printf '%s\n' "$API/a?$sets:/b?echo" "$API/c?echo" | cookies -H 'Cookie: mine=2'
           echo "$API/a?$sets:$other/d?echo" | cookies; echo "$API/a?$sets:$other/e?echo" | cookies -H 'Host: h.test')sh");
  EXPECT_EQ(out, "/b?echo HTTP/1.1 s=1; mine=2 /c?echo HTTP/1.1 mine=2\n/d?echo HTTP/1.1\n/e?echo HTTP/1.1\n")
      << err;
}

TEST_F(redirects, that_only_move_the_url_of_a_post_do_not_pass_for_its_success) {
  run(R"sh(start_api OTHER
           for moved in "301&header=Location:/a/" "301&header=Location:$OTHER/a" "302&header=Location:$OTHER/a" "302&header=Location:/a/"; do
             fetch a -L -d x -o /dev/null "$API/{}?status=$moved"; echo $?
           done | xargs)sh");
  EXPECT_EQ(out, "1 1 1 0\n");
  EXPECT_THAT(err, HasSubstr("would turn the POST into a GET"));
}

}  // namespace
