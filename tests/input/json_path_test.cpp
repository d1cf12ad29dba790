#include "input/json_path.hpp"

#include <tuple>

#include "input/json_body.hpp"
#include "input/path_template.hpp"
#include "input/url_template.hpp"
#include "support.hpp"

namespace {

using cli::json_path;
using cli::json_value;

TEST(json_path, finds_members_and_elements) {
  const json_value root = json_value::parse(
      R"( {"a": {"b": [1.50, {"c": "x\\"}, "]\"", [ ]]}, "a.z": true, "\u00e9": NaN, "d": 1, "d": 2, "7": 8} )");
  for (const auto& [path, json] : {std::pair{".a.b.0", "1.50"},
                                   {".a.b[1].c", R"("x\\")"},
                                   {".a.b.[-2]", R"("]\"")"},
                                   {".a.b.-1", "[]"},
                                   {".a.b.-4", "1.50"},
                                   {".a", R"({"b":[1.50,{"c":"x\\"},"]\"",[]]})"},
                                   {".a.z", "true"},
                                   {".é", "null"},
                                   {".d", "2"},
                                   {".7", "8"},
                                   {".a.b.4", "none"},
                                   {".a.b.-5", "none"},
                                   {".a.b.0x", "none"},
                                   {".a.b.", "none"},
                                   {".a.b.99999999999999999999", "none"},
                                   {".ab", "none"},
                                   {".d.e", "none"}}) {
    const std::optional<json_value> found = json_path{path}.find(root);
    EXPECT_EQ(found ? found->json() : "none", json) << path;
  }
  EXPECT_EQ(json_path{"."}.find(root)->source(), root.source());
}

TEST(json_path, sets_a_value_and_keeps_the_rest) {
  for (const auto& [before, after] :
       {std::pair{R"({"v": {"after": null, "n": 1.0}})", R"({"v": {"after": 7, "n": 1.0}})"},
        {R"({"v":{"n":1}})", R"({"v":{"n":1,"after":7}})"},
        {R"({"v":null})", R"({"v":{"after":7}})"},
        {"{ }", R"({ "v":{"after":7}})"}}) {
    EXPECT_EQ(json_path{".v.after"}.set(json_value::parse(before), "7"), after);
  }
  EXPECT_THROW(std::ignore = json_path{".v.after"}.set(json_value::parse(R"({"v":1})"), "7"),
               cli::item_error);
}

TEST(json_path, a_flag_takes_a_path_and_no_query) {
  for (const auto& [path, name] :
       {std::pair{".a.b2", "b2"}, {".a.tags.0", "tags.0"}, {".0", "0"}, {".", ""}}) {
    EXPECT_EQ(json_path::from_flag("--select", path).last_part(), name);
  }
  for (const char* query : {"", "id", ".a[].b", ".a | length"}) {
    EXPECT_THROW(json_path::from_flag("--select", query), cli::fatal_error) << query;
  }
}

TEST(json_value, a_broken_character_is_replaced) {
  EXPECT_EQ(json_value::parse("\"\\ud83d\\ude00 \\ud83d \xF6\\n\"").text(), "😀 \uFFFD \uFFFD\n");
}

TEST(json_value, null_false_and_empty_values_are_not_set) {
  for (const char* unset : {"null", "false", R"("")", "[ ]", "{}"}) {
    EXPECT_FALSE(json_value::parse(unset).is_set());
  }
  for (const char* set : {"0", "true", R"(" ")", "[null]"}) EXPECT_TRUE(json_value::parse(set).is_set());
}

TEST(json_body, says_why_it_cannot_be_read) {
  cli::spool body;
  EXPECT_EQ(cli::json_body{body}.problem(), "is empty, not JSON");
  body.append("\xEF\xBB\xBF[1]");
  EXPECT_EQ(cli::json_body{body}.root()->json(), "[1]");
  body.append("<");
  EXPECT_EQ(cli::json_body{body}.problem(), "is not valid JSON at byte 4");
  while (body.size() <= cli::largest_json_body) body.append(std::string(cli::spool::piece_size, ' '));
  EXPECT_THAT(cli::json_body{body}.problem(), HasSubstr("limit of 64 MiB"));
}

TEST(url_parts, name_a_file_inside_the_folder) {
  cli::template_set templates = templates_for(cli::input_format::lines);
  const cli::url_template url{std::nullopt, templates};
  for (const char* text : {"out/{host}/{path}", "out/{host}{path}"}) {
    const cli::path_template path{text, templates};
    for (const auto& [given, saved] :
         {std::pair{"https://ann:pw@Ex.org:443/a/b%20c.txt?sig=1#x", "out/ex.org/a/b c.txt"},
          {"ex.org:8080", "out/ex.org:8080/index.html"},
          {"http://ex.org//a/", "out/ex.org/a/index.html"},
          {"http://ex.org/../../a%0A", "out/ex.org/a%0A"}}) {
      EXPECT_EQ(path.expand({.text = given}), saved);
    }
    EXPECT_THROW(std::ignore = path.expand({.text = "http://ex.org/..%2F..%2Fa"}), cli::item_error);
  }
}

}  // namespace
