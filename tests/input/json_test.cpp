#include "input/json_syntax.hpp"
#include "support.hpp"

namespace {

TEST(jsonl, numbers_keep_their_digits) {
  for (const std::string number :
       {"0", "-0", "-7", "1.10", "1E+3", "9007199254740993", "-0.0", "123456789012345678901234567890"}) {
    EXPECT_THAT(parse_jsonl(R"({"id": )" + number + "}").rows(), ElementsAre(number));
  }
}

TEST(jsonl, a_path_reaches_into_objects_arrays_and_keys_with_dots) {
  EXPECT_THAT(parse_jsonl(R"({"x":{"id":0},"user":{"id":"\u00e9\n"},"tags":[[],{"k":true}],"a.b":2})",
                          {"user.id", "tags.1.k", "a.b"})
                  .rows(),
              ElementsAre("é\n|true|2"));
  EXPECT_THAT(parse_jsonl("[5,6]", {"1"}).rows(), ElementsAre("6"));
}

TEST(jsonl, an_object_or_array_is_given_as_compact_json) {
  EXPECT_THAT(
      parse_jsonl(R"({"a": {"b": [1.50, null, "\"", {}], "c\"": false}, "d": 1})", {"a", "a.b"}).rows(),
      ElementsAre(R"({"b":[1.50,null,"\"",{}],"c\"":false}|[1.50,null,"\"",{}])"));
}

TEST(jsonl, a_bad_line_fails_alone_and_names_its_line) {
  const parsed_input lines = parse_jsonl(
      "{\"id\":1\n\n{\"ID\":2}\n{\"id\":3,\"id\":4}\n{\"id\":\"\xE9\"}\n{\"id\":5} "
      "x\n7\n\xEF\xBB\xBF{\"id\":6}\r\n");
  EXPECT_THAT(lines.rows(),
              ElementsAre("!line 1 is not valid JSON at byte 8", "!line 3 has no field id",
                          "!line 4 has the field id twice", StartsWith("!line 5 is not UTF-8"),
                          StartsWith("!line 6 is not valid JSON"), "!line 7 has no field id", "6"));
  EXPECT_EQ(lines.items.back().text, R"({"id":6})");
}

TEST(jsonl, no_byte_order_mark_of_joined_files_stays_in_an_item) {
  EXPECT_THAT(parse_jsonl("1\n\xEF\xBB\xBF\xEF\xBB\xBF{}\n", {}).texts(), ElementsAre("1", "{}"));
}

TEST(jsonl, nesting_has_a_limit) {
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']') + "\n";
  };
  EXPECT_THAT(
      parse_jsonl(nested(cli::deepest_json) + nested(cli::deepest_json + 1) + nested(400'000), {}).rows(),
      ElementsAre("", "!line 2 is nested deeper than the limit of 256", StartsWith("!line 3 is nested")));
}

TEST(jsonl, only_a_named_field_can_fail_its_row) {
  const std::string line = "{\"half\":\"\\ud83d\",\"\\ud83d\":1e999,\"old\":\"\xF6\",\"big\":1e999,\"id\":7}";
  EXPECT_THAT(parse_jsonl(line, {"id", "big"}).rows(), ElementsAre("7|1e999"));
  EXPECT_THAT(parse_jsonl(line, {"half"}).rows(), ElementsAre(HasSubstr("half of a character")));
  EXPECT_THAT(parse_jsonl(line, {"old"}).rows(), ElementsAre(HasSubstr("Windows-1252")));
  const char* from_python = R"({"a":NaN,"b":[-Infinity],"id":7})";
  EXPECT_THAT(parse_jsonl(from_python).rows(), ElementsAre("7"));
  EXPECT_THAT(parse_jsonl(from_python, {"b"}).rows(), ElementsAre(HasSubstr("is not valid JSON")));
}

parsed_input parse_json(std::string_view bytes, std::vector<std::string> fields = {"id"}) {
  return parse_input(bytes, {"in", cli::input_format::json, std::move(fields)});
}

TEST(json, elements_are_the_same_items_however_the_array_is_laid_out) {
  for (const char* saved :
       {R"([{"id":1,"s":"] \" ["},{"id":2}])",
        "\xEF\xBB\xBF[\r\n  {\r\n    \"id\": 1,\r\n\t\"s\": \"] \\\" [\"\r\n  },\r\n  {\"id\": 2},\r\n]\r\n",
        "[{\"id\":1,\"s\":\"] \\\" [\"}]\n[]\n[{\"id\":2}]\n",
        "{\n \"id\": 1,\n \"s\": \"] \\\" [\"\n}\n{\n \"id\": 2\n}\n"}) {
    for (const parsed_input& array : {parse_json(saved), parse_jsonl(saved)}) {
      EXPECT_THAT(array.texts(), ElementsAre(R"({"id":1,"s":"] \" ["})", R"({"id":2})")) << saved;
      EXPECT_THAT(array.rows(), ElementsAre("1", "2"));
      EXPECT_EQ(array.refusal, "");
    }
  }
}

TEST(json, a_string_element_is_its_text) {
  const parsed_input array = parse_json(R"(["a b", 7, "x\ny", true])", {});
  EXPECT_THAT(array.values(), ElementsAre("a b", "7", "x\ny", "true"));
  EXPECT_THAT(array.texts(), ElementsAre("a b", "7", R"("x\ny")", "true"));
}

TEST(json, an_element_is_given_before_the_array_or_its_line_ends) {
  cli::item_parser parser{{"in", std::nullopt, {"id"}}};
  parser.supply(R"([{"id":1})");
  EXPECT_EQ(parser.next().value().text, R"({"id":1})");
}

TEST(json, a_bad_element_fails_alone) {
  EXPECT_THAT(parse_json("[{\"id\":1 2},\n{\"x\":1},{\"id\":3}]").rows(),
              ElementsAre(StartsWith("!item 1, on line 1, is not valid JSON"),
                          "!item 2, on line 2, has no field id", "3"));
}

TEST(json, a_broken_array_gives_only_its_whole_elements) {
  for (const auto& [saved, cause] : {std::pair{"[1,23", "line 1 of in ends in the middle"},
                                     {"[1,\"a", "line 1 of in ends in the middle"},
                                     {"[1,{\"a\":\n", "line 2 of in ends in the middle"},
                                     {"[1\n2]", "line 2 of in is not valid JSON: a comma was expected"},
                                     {"[1,\"a\n\"]", "line 1 of in is not valid JSON: a quote"},
                                     {"[1,\n// 2\n]", "line 2 of in is not valid JSON: a value"}}) {
    const parsed_input array = parse_json(saved, {});
    EXPECT_THAT(array.texts(), ElementsAre("1")) << saved;
    EXPECT_THAT(array.refusal, StartsWith(cause));
  }
  EXPECT_THAT(parse_json("[\"" + std::string(cli::longest_item, 'x')).refusal, HasSubstr("limit of 1 MiB"));
}

}  // namespace
