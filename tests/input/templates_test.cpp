#include "input/body_template.hpp"
#include "input/command_template.hpp"
#include "input/path_template.hpp"
#include "support.hpp"

namespace {

using cli::body_kind;
using cli::input_format;

std::string json_body(const std::string& text, const std::string& input) {
  return expand_text<cli::body_template>(input, text, body_kind::json);
}

TEST(templates, the_set_lists_each_field_once_and_notices_the_number) {
  cli::template_set templates = templates_for(input_format::csv);
  templates.parse(R"({"a":{.b c}} {.x{.d}} {.b c} {.open)");
  EXPECT_THAT(templates.layout().fields, ElementsAre("b c", "d"));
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
  EXPECT_EQ(expand_json<cli::path_template>(R"({"a":"x\u0000"})", "{.a}"), "!{.a} has a NUL byte");
  EXPECT_EQ(expand_json<cli::path_template>(R"({"a":null})", "A: {.a}"), "!{.a} is null");
  EXPECT_EQ(expand_json<cli::path_template>("{}", "A: {.a}"), "!line 1 has no field a");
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

TEST(templates, a_field_is_text_only_in_input_that_is_said_to_be_a_list) {
  EXPECT_TRUE(cli::template_set{{}}.parse("{.a}").has_placeholder());
  EXPECT_FALSE(templates_for(input_format::lines).parse("{.a}").has_placeholder());
  EXPECT_FALSE(templates_for(input_format::null_separated).parse("{.a}").has_placeholder());
}

TEST(templates, the_parts_of_a_url_have_no_query) {
  const cli::text_template parts = templates_for(input_format::lines).parse("{/} {//} {.} {/.}");
  EXPECT_EQ(parts.expand({.text = "https://h/d/f.bin?sig=a/b.c#x"}), "f.bin https://h/d https://h/d/f f");
  EXPECT_EQ(parts.expand({.text = "h/f.bin#x", .is_url = true}), "f.bin h h/f f");
  EXPECT_EQ(parts.expand({.text = "d/why?#1.txt"}), "why?#1.txt d d/why?#1 why?#1");
}

TEST(templates, another_tools_placeholder_in_an_output_path_is_a_usage_error) {
  EXPECT_THAT(expand_text<cli::path_template>("a", "out/{id}.json"),
              testing::AllOf(StartsWith("!!"), HasSubstr("{.id}")));
}

bool command_takes(const std::vector<std::string>& command, const std::string& text) {
  cli::template_set templates{{}};
  try {
    return !cli::command_template{command, false, templates}.expand({.text = text}).empty();
  } catch (const cli::item_error&) {
    return false;
  }
}

TEST(templates, an_item_cannot_become_code_for_another_interpreter) {
  using words = std::vector<std::string>;
  for (const words& command : {words{"python3.11", "-uc", "print('{}')"},
                               {"perl", "-ne", "print '{}'"},
                               {"awk", "-F", ",", "/{}/ {print}", "f"},
                               {"ssh", "-p", "22", "host", "gzip", "{}"},
                               {"ssh", "host", "gzip"},
                               {"sqlite3", "db", "select '{}'"},
                               {"psql", "db", "-c", "select {}"}}) {
    EXPECT_TRUE(command_takes(command, "logs/é-1.txt")) << command[0];
    EXPECT_FALSE(command_takes(command, "a'; b")) << command[0];
  }
  EXPECT_FALSE(command_takes({"ssh", "host", "rm", "{}"}, "a b"));
  EXPECT_TRUE(command_takes({"ssh", "host", "rm '{}'"}, "a b"));
  for (const words& command : {words{"python3", "-c", "print(1)", "{}"},
                               {"python3", "tool.py", "-c", "x{}"},
                               {"awk", "-v", "a={}", "{print a}"},
                               {"awk", "{print}", "{}"},
                               {"ssh", "{}", "uptime"},
                               {"ssh", "host", "{}"},
                               {"rsync", "-e", "ssh", "a", "b", "{}", "c"}}) {
    EXPECT_TRUE(command_takes(command, "a'; b")) << command[0];
  }
}

std::string xml_body(const std::string& text, const std::string& input) {
  return expand_text<cli::body_template>(input, text, cli::body_kind_of("application/soap+xml"));
}

TEST(body, in_xml_an_item_stays_in_its_place) {
  EXPECT_EQ(xml_body("<n>{}</n>", "x</n><admin/><n>"), "<n>x&lt;/n&gt;&lt;admin/&gt;&lt;n&gt;</n>");
  EXPECT_EQ(xml_body("<?xml v='>'?><!-- ' --><n a='>{}'>{}</n>", "&'\"\n"),
            "<?xml v='>'?><!-- ' --><n a='>&amp;&#39;&quot;&#10;'>&amp;&#39;&quot;\n</n>");
  EXPECT_EQ(xml_body("<![CDATA[{}]]>", "a&<b"), "<![CDATA[a&<b]]>");
  EXPECT_EQ(xml_body("<![CDATA[{}]]>", "]]><b>"), "<![CDATA[]]>]]&gt;&lt;b&gt;<![CDATA[]]>");
  EXPECT_EQ(xml_body("<{}/>", "a:b"), "<a:b/>");
  for (const auto& [text, input] : {std::pair{"<{}/>", "a b='c'"},
                                    {"<!-- {} -->", "--><a/>"},
                                    {"<n>{}</n>", "\1"},
                                    {"<n>{}</n>", "\xF6"}}) {
    EXPECT_THAT(xml_body(text, input), StartsWith("!it ")) << text;
  }
}

TEST(body, a_syntax_that_cannot_be_escaped_takes_only_plain_values) {
  const body_kind csv = cli::body_kind_of("text/csv");
  EXPECT_EQ(expand_text<cli::body_template>("Ann Lé", "1,{}", csv), "1,Ann Lé");
  EXPECT_THAT(expand_text<cli::body_template>("a\n2,b", "1,{}", csv), StartsWith("!{} has punctuation"));
  EXPECT_EQ(expand_text<cli::body_template>("a\n2,b", "{}", csv), "a\n2,b");
}

TEST(body, a_string_within_a_query_is_escaped_for_both) {
  EXPECT_EQ(json_body(R"({"query": "{ u(n: \"{}\") }", "say": "\"{}\""})", "a\""),
            R"({"query": "{ u(n: \"a\\\"\") }", "say": "\"a\"\""})");
}

TEST(body, a_json_string_that_is_the_whole_body_keeps_its_quotes) {
  EXPECT_EQ(expand_first<cli::body_template>(input_format::json, R"(["a"])", "{}", body_kind::json),
            R"("a")");
}

}  // namespace
