// The seed and the number of cases come from RC_PARAMS, which the build sets.

#include <rapidcheck.h>

#include "invariants.hpp"
#include "support.hpp"

namespace {

using strings = std::vector<std::string>;

std::string text_of(const strings& pieces, std::size_t most = 6) {
  std::string text;
  for (auto left = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, most + 1)); left > 0; --left) {
    text += *rc::gen::elementOf(pieces);
  }
  return text;
}

std::string awkward_text() {
  return text_of({"a", "7", "é",  ".",  "..", "/", "-", " ",   "\"", "\\",
                  ",", ";", "\t", "\n", "?",  "#", "@", "%2e", "{}", "]"},
                 4);
}

std::string csv_cell(const std::string& value, char delimiter) {
  const bool needs_quotes =
      value.starts_with('"') || value.find_first_of({delimiter, '\n'}) != std::string::npos;
  if (!needs_quotes && *rc::gen::arbitrary<bool>()) return value;
  std::string quoted = "\"";
  for (const char byte : value) quoted.append(byte == '"' ? 2 : 1, byte);
  return quoted + '"';
}

TEST(properties, any_table_is_read_as_it_was_written) {
  EXPECT_TRUE(rc::check([] {
    const char delimiter = *rc::gen::element(',', ';', '\t');
    const std::string end = *rc::gen::element("\n"s, "\r\n"s, "\r"s);
    std::string saved = csv_cell("name", delimiter) + delimiter + csv_cell("ID", delimiter) + end;
    strings rows;
    for (int left = *rc::gen::inRange(1, 9); left > 0; --left) {
      const std::string id = awkward_text() + "1";
      const std::string name = awkward_text();
      saved += csv_cell(name, delimiter) + delimiter;
      saved += csv_cell(id, delimiter) + end;
      rows.emplace_back(id).append("|").append(name);
    }
    RC_ASSERT(parse_csv(saved).rows() == rows);
  }));
}

TEST(properties, a_json_string_reaches_a_json_body_unchanged) {
  EXPECT_TRUE(rc::check([] {
    const std::string value = awkward_text() + text_of({"\0"s, "\x1F", "😀"});
    const nlohmann::json line{{"user", {{"name", value}}}, {"other", awkward_text()}};
    const std::string body =
        expand_json<cli::body_template>(line.dump(-1, ' ', *rc::gen::arbitrary<bool>()),
                                        R"(["{.user.name}", {.user.name}, {.user}])", cli::body_kind::json);
    RC_ASSERT(nlohmann::json::parse(body).dump() ==
              nlohmann::json::array({value, value, line["user"]}).dump());
  }));
}

TEST(properties, any_bytes_read_the_same_in_pieces_and_when_piped_back) {
  EXPECT_TRUE(rc::check([] {
    const auto format =
        *rc::gen::element(cli::input_format::lines, cli::input_format::csv, cli::input_format::jsonl);
    const cli::input_layout layout{"in", format, {"a"}};
    const std::string bytes =
        text_of({"\xEF\xBB\xBF"}, 1) + text_of({"a,b\n", "a\r"}, 1) +
        text_of({"a", "1,2", ",", "\"", "\n", "\n", "\r", "\r\n", " ", R"({"a":1})"}, 30);
    RC_ASSERT(pieces_do_not_matter(bytes, layout, *rc::gen::inRange<std::size_t>(1, 5)));
    RC_ASSERT(items_can_be_piped_back(bytes, layout));
  }));
}

TEST(properties, an_item_stays_data_in_a_url) {
  EXPECT_TRUE(rc::check([] {
    RC_ASSERT(
        url_keeps_its_shape(text_of({"{}", "{+}", "{/}", "{+//}", "/", ".", "a", "?", "#"}), awkward_text()));
    RC_ASSERT(url_keeps_its_domain(text_of({"{}", "{+}", "a", ".", "u:{}@"}, 2),
                                   text_of({"{}", "{+}", "/"}, 2), awkward_text()));
  }));
}

TEST(properties, an_item_stays_data_in_a_body_a_path_and_an_argument) {
  EXPECT_TRUE(rc::check([] {
    RC_ASSERT(json_keeps_its_shape(text_of({"{},", R"("{}",)", R"("\"{/}\\",)", R"({"{}":{}},)"}) + "0",
                                   awkward_text()));
    RC_ASSERT(xml_keeps_its_shape(text_of({"{}", "<b c=\"", "\">", "<!--", "-->", "<"}),
                                  awkward_text() + text_of({"<", ">", "'"})));
    RC_ASSERT(path_stays_in_its_folder(text_of({"{}", "{//}", "/", ".", "a"}), awkward_text()));
    RC_ASSERT(argument_is_no_option(text_of({"{}", "{/}", "{.}", "-", "a"}, 3), awkward_text()));
  }));
}

TEST(properties, a_format_is_detected_the_same_in_pieces) {
  EXPECT_TRUE(rc::check([] {
    cli::input_layout layout{"in", std::nullopt, {"a"}};
    layout.fields.resize(*rc::gen::inRange<std::size_t>(0, 2));
    const std::string bytes =
        text_of({"\xEF\xBB\xBF", "[", "]", "{", "a", ",", "\n", "\r", " ", "7", R"({"a":1})"}, 12);
    RC_ASSERT(pieces_do_not_matter(bytes, layout, 1));
  }));
}

TEST(properties, json_is_valid_where_another_parser_finds_it_so) {
  EXPECT_TRUE(rc::check([] {
    RC_ASSERT(json_syntax_is_standard(
        text_of({"[", "]", "[0", "{\"a\":", "}", ",", "1", "-", ".5", " ", "null", R"("\n")"})));
  }));
}

}  // namespace
