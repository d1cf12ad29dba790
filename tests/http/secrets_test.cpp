#include "http/request_secrets.hpp"

#include <string>
#include <utility>
#include <vector>

#include "http/urls.hpp"
#include "http_shell.hpp"

namespace {

std::string masked_for(const cli::http_options& options, const std::string& item, const std::string& text) {
  cli::template_set templates{cli::input_options{}};
  const cli::request_template templated{options, templates};
  return cli::request_secrets{options, templated, templates}.masked({.text = item}, text);
}

TEST(masking, hides_each_kind_of_secret) {
  for (const auto& [options, secret] : std::vector<std::pair<cli::http_options, std::string>>{
           {{.headers = {"Authorization: Bearer t0k"}}, "t0k"},
           {{.headers = {"X-Api-Key: k"}}, "k"},
           {{.headers = {"X-Unheard-Of: abcdefgh"}}, "abcdefgh"},
           {{.headers = {"Cookie: lang=en; sid=0123456789"}}, "0123456789"},
           {{.headers = {"Private-Token: {}"}}, "item"},
           {{.user = "ann:pw"}, "pw"},
           {{.user = "ann:pw"}, "YW5uOnB3"},
           {{.user = "ann:{}"}, "YW5uOml0ZW0="},
           {{.user = "sk_key:"}, "sk_key"},
           {{.url = "https://ann:p%40w@h/{}"}, "p@w"},
           {{.url = "https://h/{}?a=1&access_token=t0k"}, "t0k"},
           {{.url = "https://h/hooks/T0123456789abcdefghij/{}"}, "T0123456789abcdefghij"},
           {{.data = {"id={}&client_secret=s3"}}, "s3"},
           {{.json = R"({"id": "{}", "apiKey" : "s3"})"}, "s3"},
           {{.data = {"<login><Password>s3</Password></login>"}}, "s3"},
           {{.form = {"password=a b&c"}}, "a b&c"}}) {
    EXPECT_EQ(masked_for(options, "item", "bad: '" + secret + "'"), "bad: '***'");
  }
}

TEST(masking, knows_how_servers_escape_a_secret) {
  for (const std::string spelling :
       {R"(a/"é&)", "a%2F%22%C3%A9%26", R"(a/\"é&)", R"(a\/\"\u00e9&)", "a/&quot;é&amp;", R"(a/""é&)"}) {
    EXPECT_EQ(masked_for({.user = R"(ann:a/"é&)"}, "item", "[" + spelling + "]"), "[***]");
  }
  EXPECT_EQ(masked_for({.headers = {"Key: abcdefg1+hijklmn2"}}, "item", R"(abcdefg1\u002Bhijklmn2)"),
            R"(***\u002B***)");
}

TEST(masking, leaves_ordinary_text_alone) {
  const cli::http_options options{
      .url = "https://h/customers/{}?sort_key=name",
      .headers = {"Accept: application/json", "X-Request-Id: {}", "Idempotency-Key: {}",
                  "Api-Version: 2022-11-28", "Cookie: lang=en"},
      .user = "ann:pw",
      .json = R"({"key": "{}"})"};
  const std::string text = "customer-12345 name application/json 2022-11-28 en ann upward customers";
  EXPECT_EQ(masked_for(options, "customer-12345", text), text);
}

TEST(masking, finds_the_secrets_in_an_item_that_is_a_url_even_a_bad_one) {
  for (const auto& [item, shown] : std::vector<std::pair<std::string, std::string>>{
           {"https://ann:pw@h/a", "https://ann:***@h/a"},
           {"ann:pw@h/a", "ann:***@h/a"},
           {"https://ann:p/w@h/a", "https://ann:***@h/a"},
           {"https://ann:p w@h/a", "https://ann:***@h/a"},
           {"https://t0k@h/a", "https://***@h/a"},
           {"https://h/a?v=1&X-Amz-Signature=abc", "https://h/a?v=1&X-Amz-Signature=***"},
           {"https://h:8080/@ann", "https://h:8080/@ann"}}) {
    EXPECT_EQ(masked_for({}, item, item), shown);
  }
}

TEST(credentials, follow_an_upgrade_to_https_and_no_other_change_of_origin) {
  EXPECT_TRUE(cli::may_share_credentials("http://h/a", "https://H/b"));
  EXPECT_TRUE(cli::may_share_credentials("https://h/a", "https://h:443/b"));
  EXPECT_FALSE(cli::may_share_credentials("https://h/a", "http://h/a"));
  EXPECT_FALSE(cli::may_share_credentials("http://h:8080/a", "https://h/a"));
  EXPECT_FALSE(cli::may_share_credentials("http://h/a", "https://h:8443/a"));
  EXPECT_FALSE(cli::may_share_credentials("http://h/a", "https://www.h/a"));
}

using secrets = http_shell;

TEST_F(secrets, that_a_failure_repeats_are_in_no_state_record_or_line) {
  run(R"sh(echo 'Authorization: Bearer sesame' >auth; echo '{"password": "hunter"}' >body
           fetch a -H @auth --json @body --state s.db --format json "$API/{}?status=401&header=Content-Type:text/plain&echo" >said 2>&1
           grep -c 'Bearer \*\*\*' said; cat said s.db* | grep -ac -e sesame -e hunter)sh");
  EXPECT_EQ(out, "1\n0\n") << err;
}

TEST_F(secrets, are_wiped_from_the_list_of_processes) {
  run(R"sh(echo a >ids
           weir http -a ids -uann:one -H 'Authorization: Bearer two' -d 'password=three' "$API/{}?token=four&echo&until=open" &
           await test -s API.log; tr '\0' ' ' </proc/$!/cmdline >seen; touch open; wait $!)sh");
  EXPECT_THAT(
      contents("seen"),
      testing::MatchesRegex(
          R"(weir http -a ids -u\*{7} -H Authorization: Bearer \*{3} -d password=\*{5} .*token=\*{4}&.*)"));
  EXPECT_THAT(out, testing::ContainsRegex("token=four.*Bearer two.*password=three"));
}

TEST_F(secrets, in_a_body_follow_no_redirect_to_another_origin) {
  run(R"sh(start_api OTHER; echo '{"token": "t"}' >body; url="$API/{}?status=307&header=Location:$OTHER/b"
           fetch a -L -d password=pw "$url"; fetch a -L -F password=pw "$url"; fetch body -L --json @{} "$url"
           fetch a -L -d name=ann "$url"; wc -l <OTHER.log)sh");
  EXPECT_EQ(out, "b\n1\n");
  EXPECT_THAT(err, HasSubstr("the secret in the request's body"));
}

TEST_F(secrets, that_a_success_repeats_are_printed_but_not_stored) {
  run(R"sh(fetch a -H 'Authorization: Bearer sesame' --state s.db "$API/{}?echo" | grep -c sesame; cat s.db* | grep -ac sesame)sh");
  EXPECT_EQ(out, "1\n0\n") << err;
}

TEST_F(secrets, in_an_item_are_masked_in_its_failure_line) {
  run(R"sh(fetch "${API/:\/\//://ann:sesame@}/a?status=401"
           printf '%s\n' user,pw bob,sesame eve,sesame,extra | weir http --from csv -u {.user}:{.pw} "$API/?status=401")sh");
  EXPECT_THAT(err, HasSubstr("ann:***@"));
  EXPECT_THAT(err, HasSubstr("bob,***"));
  EXPECT_THAT(err, Not(HasSubstr("sesame")));
}

}  // namespace
