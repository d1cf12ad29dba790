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
    EXPECT_EQ(url(text, "https://h/a%20b/../c?d=é"), "https://h/a%20b/../c?d=%C3%A9");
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
  EXPECT_EQ(url("https://{}/x", "bücher.test"), "https://bücher.test/x");
  EXPECT_EQ(url("https://{+}", "h.test/a b"), "https://h.test/a%20b");
  EXPECT_THAT(url("https://{+}", "h.test/../a"), HasSubstr("a . or .. segment"));
  EXPECT_EQ(url("http://node{}:80{}/", "12"), "http://node12:8012/");
  EXPECT_EQ(url("https://h.test{+}", "/a b"), "https://h.test/a%20b");
  EXPECT_EQ(url("https://h.test{+}{}", "/a"), "https://h.test/a%2Fa");
  for (const auto& [text, input] : {std::pair{"https://{}.h.test/", "other.test/"},
                                    {"{+}.h.test/", "other.test/"},
                                    {"https://{}/x", "a@b"},
                                    {"https://{}/x", "a\uFF0Fb"},
                                    {"https://{}/x", ""},
                                    {"https://h.test{}", ".other.test"},
                                    {"https://h.test{+}", "@other.test"},
                                    {"https://h.test{}{}/", "x"},
                                    {"https://h.test{}:8/", "ing"},
                                    {"https://h.test:{}/", "1@other.test"}}) {
    EXPECT_THAT(url(text, input), StartsWith("!{")) << text;
  }
}

TEST(url, a_whole_url_has_only_its_spaces_and_non_ascii_letters_encoded) {
  EXPECT_EQ(url("{}", " https://bücher.test/a b/%2f%2F?q=é +[1] "),
            "https://bücher.test/a%20b/%2f%2F?q=%C3%A9%20+[1]");
  EXPECT_EQ(url("{}", "h/é?u=http://x"), "h/%C3%A9?u=http://x");
  EXPECT_THAT(url("{}", "http://h/a # old"), HasSubstr("both a space and a #"));
  EXPECT_THAT(url("{}", "http://h/Malm\xF6"), HasSubstr("Windows-1252"));
  EXPECT_THAT(url("{}", "http://h/a http://h/b"), HasSubstr("is not one URL"));
  EXPECT_THAT(url("{}", "see http://h/"), StartsWith("!"));
  EXPECT_EQ(url("http://h/{}", "Malm\xF6"), "http://h/Malm%F6");
}

TEST(url, a_path_from_find_loses_its_leading_dot) {
  EXPECT_EQ(url("http://h/{+}", "./a/b c"), "http://h/a/b%20c");
  EXPECT_EQ(url("http://h/{+//}/{/}", "././a/b"), "http://h/a/b");
  EXPECT_THAT(url("http://h/{+}", "./../a"), HasSubstr("a . or .. segment"));
  EXPECT_THAT(url("http://h/{+}", "./"), HasSubstr("empty"));
}

TEST(url, an_item_that_ends_a_host_name_cannot_choose_the_domain) {
  EXPECT_EQ(url("http://api-{}/", "eu-1"), "http://api-eu-1/");
  EXPECT_THAT(url("http://api-{}/", "x.other.test"), StartsWith("!{} cannot end a host name"));
  EXPECT_EQ(url("http://www.{}/", "h.test"), "http://www.h.test/");
}

TEST(url, another_tools_placeholder_is_a_usage_error_that_shows_ours) {
  for (const char* text : {"h/{id}", "h/{{id}}", "h/{{ .id }}", "h/${id}/x", "h/{$.id}", "h/u{id}.json",
                           "h/:id/x", "h/<id>", "h/?a={id}", "h/{}?a=1&b=x:{id}", "http://{id}.h/"}) {
    EXPECT_THAT(url(text, "7"), testing::AllOf(StartsWith("!!"), HasSubstr("write {.id}"))) << text;
  }
  EXPECT_THAT(expand_json<cli::url_template>(R"({"id":7})", "h/{{.id}}"), HasSubstr("write {.id}"));
  EXPECT_THAT(url("h/{1}", "7"), HasSubstr("write {.name}"));
  for (const std::string text :
       {"h/?query={user(id:1){name}}", "h/graphql?query={hello}", "h/?fields=posts{id}", R"(h/?f={"a":1})",
        "h/:x:/$count", "http://[::1]:80/"}) {
    EXPECT_EQ(url(text, "7"), text);
  }
}

}  // namespace
