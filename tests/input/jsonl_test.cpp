#include "input/json_fields.hpp"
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

TEST(jsonl, a_json_document_is_refused_with_the_way_to_convert_it) {
  for (const char* array : {"[\n{\"id\":1}\n]\n", R"([{"id":1},{"id":2}])", "[{\"id\":1},\n{\"id\":2}]"}) {
    EXPECT_THAT(parse_jsonl(array).refusal,
                HasSubstr("JSON array, not JSON Lines; convert it with jq -c '.[]'"));
  }
  EXPECT_THAT(parse_jsonl("\n{\n  \"id\": 1\n}\n").refusal,
              StartsWith("line 2 of in begins JSON that spans lines"));
}

}  // namespace
