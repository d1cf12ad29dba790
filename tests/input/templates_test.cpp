#include "input/body_template.hpp"
#include "input/command_template.hpp"
#include "input/header_template.hpp"
#include "input/path_template.hpp"
#include "support.hpp"

namespace {

using cli::body_kind;
using cli::input_format;

std::string json_body(const std::string& text, const std::string& input) {
  return expand_text<cli::body_template>(input, text, body_kind::json);
}

TEST(templates, a_field_makes_a_table_only_of_a_file_that_is_named_like_one) {
  for (const auto& [file, format] : {std::pair{"t.csv", input_format::csv},
                                     {"T.TSV", input_format::csv},
                                     {"t.jsonl", input_format::jsonl},
                                     {"t.ndjson", input_format::jsonl},
                                     {"t.txt", input_format::lines}}) {
    cli::template_set templates{{.file = file, .format = std::nullopt}};
    templates.parse("{} {.} {a} {+}");
    EXPECT_EQ(templates.format(), input_format::lines);
    EXPECT_EQ(templates.parse("{.a}").has_placeholder(), format != input_format::lines);
    EXPECT_EQ(templates.format(), format);
  }
  cli::template_set told{{.file = "t.csv", .format = input_format::lines}};
  EXPECT_FALSE(told.parse("{.a}").has_placeholder());
}

TEST(templates, the_set_lists_each_field_once_and_notices_the_number) {
  cli::template_set templates = templates_for(input_format::csv);
  templates.parse(R"({"a":{.b c}} {.x{.d}} {.b c} {.open)");
  EXPECT_THAT(templates.fields(), ElementsAre("b c", "d"));
  EXPECT_FALSE(templates.uses_number());
  templates.parse("{#}");
  EXPECT_TRUE(templates.uses_number());
}

TEST(templates, other_braces_leave_the_usual_ones_as_text) {
  const cli::item input{.number = 3, .text = "a/b", .fields = {{"f"}}};
  EXPECT_EQ(templates_for(input_format::csv, "<>").parse("{}{.x} <<>> </> <#> <.x> <b>").expand(input),
            "{}{.x} <a/b> b 3 f <b>");
  EXPECT_EQ(templates_for(input_format::csv, "%%").parse("5% %% %.x%%/% %").expand(input), "5% a/b fb %");
  for (const char* bad : {"", "<", "<<>>", "ab", "< ", "..", "é"}) {
    EXPECT_THROW(templates_for(input_format::lines, bad), cli::fatal_error) << bad;
  }
}

TEST(templates, the_guards_of_a_command_hold_for_fields_and_other_braces) {
  cli::template_set templates = templates_for(input_format::csv, "<>");
  EXPECT_THROW(cli::command_template({"sh", "-c", "echo <.a>"}, false, templates), cli::fatal_error);
  EXPECT_THROW(cli::command_template({"sh", "-c", "<.a>"}, false, templates), cli::fatal_error);
  EXPECT_THAT(cli::command_template({"sh", "-c", "<>"}, false, templates).expand({.text = "x"}),
              ElementsAre("sh", "-c", "x"));
  EXPECT_THAT(cli::command_template({"sh", "-c", "f() {}", "_"}, false, templates).expand({.text = "x"}),
              ElementsAre("sh", "-c", "f() {}", "_", "x"));

  const cli::item empty_then_dash{.text = ",-rf", .fields = {{""}, {"-rf"}}};
  for (const char* word : {"<.a><.b>", "<.a>-x"}) {
    EXPECT_THROW((void)cli::command_template({"rm", word}, false, templates).expand(empty_then_dash),
                 cli::item_error);
  }
}

TEST(templates, a_nul_byte_or_a_null_fails_the_item) {
  EXPECT_EQ(expand_json<cli::header_template>(R"({"a":"x\u0000"})", "A: {.a}"), "!{.a} has a NUL byte");
  EXPECT_EQ(expand_json<cli::path_template>(R"({"a":"x\u0000"})", "{.a}"), "!{.a} has a NUL byte");
  EXPECT_EQ(expand_json<cli::header_template>(R"({"a":null})", "A: {.a}"), "!{.a} is null");
  EXPECT_EQ(expand_json<cli::header_template>("{}", "A: {.a}"), "!line 1 has no field a");
}

TEST(templates, a_header_stays_one_line) {
  EXPECT_EQ(expand_text<cli::header_template>("a: é\t", "X: {}"), "X: a: é\t");
  for (const char* bad : {"a\nB: c", "a\rb"}) {
    EXPECT_THAT(expand_text<cli::header_template>(bad, "X: {}"), StartsWith("!it has a line break"));
    EXPECT_THAT(expand_text<cli::header_template>("x", bad), StartsWith("!!"));
  }
}

TEST(templates, an_output_path_stays_in_its_folder) {
  EXPECT_EQ(expand_text<cli::path_template>("a/..b", "../out/{}.json"), "../out/a/..b.json");
  EXPECT_EQ(expand_text<cli::path_template>("/a", "out/{}"), "out//a");
  for (const auto& [text, input] : {std::pair{"out/{}", "../x"},
                                    {"out/{}", "a/../../x"},
                                    {"{}", "/x"},
                                    {"{}/x", ""},
                                    {"out/.{}/x", "."},
                                    {"out/a{}", "/../../x"},
                                    {"{//}/x", "../a"},
                                    {"out/{}", ".."}}) {
    EXPECT_EQ(expand_text<cli::path_template>(input, text), "!it would put the output outside its folder")
        << text;
  }
  EXPECT_THAT(expand_text<cli::path_template>("a/", "out/{}"), HasSubstr("without a name"));
  EXPECT_THAT(expand_text<cli::path_template>("a", "out/{}/../x"), StartsWith("!!"));
}

TEST(body, the_content_type_decides_the_escaping) {
  EXPECT_EQ(cli::body_kind_of(" Application/JSON; charset=utf-8"), body_kind::json);
  EXPECT_EQ(cli::body_kind_of("application/merge-patch+json"), body_kind::json);
  EXPECT_EQ(cli::body_kind_of("application/x-www-form-urlencoded ;a=b"), body_kind::form);
  EXPECT_EQ(cli::body_kind_of("text/plain; note=json"), body_kind::other);
  EXPECT_EQ(expand_text<cli::body_template>("a&b=c d+", "q={}&x=1", body_kind::form),
            "q=a%26b%3Dc%20d%2B&x=1");
  EXPECT_EQ(expand_text<cli::body_template>("a&\"", "<{}>", body_kind::other), "<a&\">");
}

TEST(body, a_single_placeholder_is_sent_as_it_is) {
  EXPECT_EQ(json_body("{}", "@\"\xFF"), "@\"\xFF");
  EXPECT_EQ(expand_text<cli::body_template>("a=1&b", "{}", body_kind::form), "a=1&b");
}

TEST(body, within_a_json_string_an_item_is_escaped) {
  EXPECT_EQ(json_body(R"({"a\"": "\\{}!", "n": {#}})", "\",\\\né"), R"({"a\"": "\\\",\\\né!", "n": 1})");
  EXPECT_THAT(json_body(R"({"a": "{}"})", "\xE9"), StartsWith("!it is not UTF-8"));
  EXPECT_THAT(json_body(R"({"a": "C:\{}"})", "x"), StartsWith("!!in the JSON body, the backslash"));
}

TEST(body, outside_quotes_text_becomes_a_number_a_word_or_a_string) {
  for (const auto& [input, value] : {std::pair{"7", "7"},
                                     {"-1.50e3", "-1.50e3"},
                                     {"true", "true"},
                                     {"null", "null"},
                                     {"007", R"("007")"},
                                     {"", R"("")"},
                                     {" 7", R"(" 7")"},
                                     {"[1]", R"("[1]")"},
                                     {R"(1,"admin":true)", R"("1,\"admin\":true")"}}) {
    EXPECT_EQ(json_body(R"({"id": {}})", input), R"({"id": )"s + value + "}");
  }
}

TEST(body, outside_quotes_json_lines_keep_their_types) {
  EXPECT_EQ(expand_json<cli::body_template>(R"({"s":"7","n":1.0,"z":null,"o":{"a":[]}})",
                                            R"([{.s},{.n},{.z},{.o},"{.o}"])", body_kind::json),
            R"(["7",1.0,null,{"a":[]},"{\"a\":[]}"])");
  EXPECT_EQ(expand_json<cli::body_template>(R"({"a": 1})", R"({"row":{}})", body_kind::json),
            R"({"row":{"a": 1}})");
}

}  // namespace
