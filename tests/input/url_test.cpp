#include "input/url_template.hpp"
#include "support.hpp"

namespace {

std::string url(const std::optional<std::string>& text, const std::string& input) {
  return expand_text<cli::url_template>(input, text);
}

TEST(url, an_item_is_percent_encoded_and_a_plus_keeps_its_slashes) {
  EXPECT_EQ(url("http://h/{}?q={}#{}", "a/b c&?#%é+"),
            "http://h/"
            "a%2Fb%20c%26%3F%23%25%C3%A9%2B?q=a%2Fb%20c%26%3F%23%25%C3%A9%2B#a%2Fb%20c%26%3F%23%25%C3%A9%2B");
  EXPECT_EQ(url("h/{+}", "a/b c?"), "h/a/b%20c%3F");
  EXPECT_EQ(url("http://h/{//}/{+//}/{+.}", "a/b/c.d"), "http://h/a%2Fb/a/b/a/b/c");
  EXPECT_EQ(expand_json<cli::url_template>(R"({"p":"a/b"})", "http://h/{+.p}/{.p}"), "http://h/a/b/a%2Fb");
  EXPECT_EQ(url("http://me:{+}@h/", "p@/:"), "http://me:p%40%2F%3A@h/");
}

TEST(url, an_item_cannot_make_a_dot_segment) {
  for (const auto& [text, input] : {std::pair{"http://h/a/{}", ".."},
                                    {"http://h/{}/b", "."},
                                    {"http://h/.{}", "."},
                                    {"http://h/{}{}?x", "."},
                                    {"http://h/{+}", "a/../b"},
                                    {"http://h/%2E{}", "."},
                                    {"http://h/{+}.", "a/."},
                                    {"http://h/..{}", ""},
                                    {"http://h{+}", "/.."},
                                    {"http://h/a{+}..", "b/"}}) {
    EXPECT_THAT(url(text, input), HasSubstr("a . or .. segment")) << text;
  }
  EXPECT_EQ(url("http://h/../{}.x?p=/{}", ".."), "http://h/../...x?p=/..");
  EXPECT_EQ(url("http://h/{}", "%2e%2e"), "http://h/%252e%252e");
  EXPECT_EQ(url("http://h/{}", "../x"), "http://h/..%2Fx");
}

TEST(url, an_empty_value_cannot_stand_for_a_segment) {
  EXPECT_THAT(url("http://h/users/{}", ""), StartsWith("!it would leave a segment"));
  EXPECT_THAT(url("http://h/{}/posts", ""), StartsWith("!it would leave a segment"));
  EXPECT_EQ(url("http://h/users{}?q={}", ""), "http://h/users?q=");
}

TEST(url, a_single_placeholder_is_the_url_and_a_leading_one_its_base) {
  for (const auto& text : {std::optional<std::string>{}, {"{}"}, {"{+}"}}) {
    EXPECT_EQ(url(text, "https://h/a%20b/../c?d=é"), "https://h/a%20b/../c?d=é");
    EXPECT_THAT(url(text, "https://h/\r\nX: y"), HasSubstr("is not a URL"));
  }
  EXPECT_EQ(url("{}/health", "https://h:8/v1"), "https://h:8/v1/health");
  EXPECT_EQ(expand_json<cli::url_template>(R"({"b":"http://h","i":"?"})", "{.b}/{.i}"), "http://h/%3F");
  for (const char* bad : {"https://h/x?", "https://h#", "https://", "/", ""}) {
    EXPECT_THAT(url("{}/health", bad), StartsWith("!{} ")) << bad;
  }
}

TEST(url, an_item_in_the_host_changes_only_its_own_part) {
  EXPECT_EQ(url("https://{}.h.test/", "eu.a-1"), "https://eu.a-1.h.test/");
  EXPECT_EQ(url("https://{}/x", "[::1]:80"), "https://[::1]:80/x");
  EXPECT_EQ(url("https://{+}", "h.test/a b"), "https://h.test/a%20b");
  EXPECT_THAT(url("https://{+}", "h.test/../a"), HasSubstr("a . or .. segment"));
  EXPECT_EQ(url("http://node{}:80{}/", "12"), "http://node12:8012/");
  EXPECT_EQ(url("https://h.test{+}", "/a b"), "https://h.test/a%20b");
  EXPECT_EQ(url("https://h.test{+}{}", "/a"), "https://h.test/a%2Fa");
  for (const auto& [text, input] : {std::pair{"https://{}.h.test/", "other.test/"},
                                    {"{+}.h.test/", "other.test/"},
                                    {"https://{}/x", "a@b"},
                                    {"https://{}/x", ""},
                                    {"https://h.test{}", ".other.test"},
                                    {"https://h.test{+}", "@other.test"},
                                    {"https://h.test{}{}/", "x"},
                                    {"https://h.test{}:8/", "ing"},
                                    {"https://h.test:{}/", "1@other.test"}}) {
    EXPECT_THAT(url(text, input), StartsWith("!{")) << text;
  }
}

}  // namespace
