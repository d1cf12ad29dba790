// How input is read when no flag gives its format.

#include <type_traits>

#include "input/command_template.hpp"
#include "input/url_template.hpp"
#include "support.hpp"

namespace {

// What the template makes of each item, and last any usage error. `file` may be "-", for standard input.
template <typename Template, typename... Arguments>
std::vector<std::string> expand_all(const std::string& file, std::string_view bytes,
                                    const Arguments&... arguments) {
  cli::template_set templates{{.file = file, .format = std::nullopt}};
  const Template made{arguments..., templates};
  const parsed_input input = parse_input(bytes, templates.layout());
  std::vector<std::string> all;
  for (const cli::item& each : input.items) {
    try {
      if constexpr (std::is_same_v<Template, cli::url_template>) {
        all.push_back(made.expand(each));
      } else {
        all.push_back(made.expand(each).back());
      }
    } catch (const cli::item_error& failure) {
      all.push_back("!"s + failure.what());
    }
  }
  if (!input.refusal.empty()) all.push_back("!!" + input.refusal);
  return all;
}

std::vector<std::string> urls(const std::string& file, std::string_view bytes, const std::string& text) {
  return expand_all<cli::url_template>(file, bytes, std::optional{text});
}

std::vector<std::string> last_arguments(std::string_view bytes, const std::vector<std::string>& command) {
  return expand_all<cli::command_template>("-", bytes, command, false);
}

auto refused(const std::string& first, const std::string& second) {
  return ElementsAre(testing::AllOf(StartsWith("!!"), HasSubstr(first), HasSubstr(second)));
}

TEST(detection, a_field_makes_a_table_or_json_of_any_input) {
  for (const char* saved :
       {"id,name\n7,Ann\n8,Bo\n", "Report\r\rname\tid\rAnn\t7\rBo\t8", "id\n7\n8\n", "[x],id\n1,7\n2,8",
        "\xEF\xBB\xBF\n{\"id\":7}\n{\"id\":8}\n", R"([{"id":7},{"id":8}])",
        "[\n {\n  \"id\": 7\n },\n {\"id\": 8}\n]", "{\n\"id\": 7}\n{\n\"id\": 8}"}) {
    for (const char* file : {"-", "export.txt"}) {
      EXPECT_THAT(urls(file, saved, "h/{.id}"), ElementsAre("h/7", "h/8")) << saved;
    }
  }
  EXPECT_THAT(urls("a.json", "{\"id\":7}\n{\"id\":8}\n", "h/{.id}"), ElementsAre("h/7", "h/8"));
  EXPECT_THAT(urls("-", "[7,1]\n[8,2]\n", "h/{.0}"), ElementsAre("h/7", "h/8"));
  EXPECT_THAT(urls("-", "[[7,1],[8,2]]\n", "h/{.0}"), ElementsAre("h/7", "h/8"));
  EXPECT_THAT(urls("-", "", "h/{.id}"), IsEmpty());
  EXPECT_THAT(urls("-", "```csv\nid\n7\n```\n", "h/{.id}"), ElementsAre("h/7"));
  EXPECT_THAT(urls("-", "// c\n[\n{\"id\":7},\n{\"id\":8}\n]", "h/{.id}"),
              refused("line 1", "not valid JSON"));
}

TEST(detection, a_field_that_the_input_lacks_is_a_usage_error) {
  for (const char* saved : {"7\n8\n", "key,name\n7,Ann\n", "{\"key\":7}\n{\"key\":8}\n", R"([{"key":7}])",
                            R"({"data":[{"id":7}]})"}) {
    EXPECT_THAT(urls("-", saved, "h/{.id}"), refused("'id'", "if {.id} is meant as text, use --from lines"))
        << saved;
  }
}

TEST(detection, bad_rows_at_the_start_fail_alone) {
  EXPECT_THAT(urls("-", "oops\n{\"key\":7}\n{\"id\":8}\n", "h/{.id}"),
              ElementsAre(StartsWith("!line 1 is not valid JSON"), "!line 2 has no field id", "h/8"));
}

TEST(detection, beside_the_item_a_field_that_the_input_lacks_stays_text) {
  const std::vector<std::string> kubectl{"kubectl", "get", "{}", "-o", "jsonpath={.metadata.name}"};
  for (const char* list : {"web-1\n", "{\"pod\":1}\n"}) {
    EXPECT_THAT(last_arguments(list, kubectl), ElementsAre("jsonpath={.metadata.name}"));
  }
  EXPECT_THAT(last_arguments("id,n\n7,a\n", {"echo", "{} {.id}"}), ElementsAre("7,a 7"));
  EXPECT_THAT(last_arguments("id,n\n7,a\n", {"echo", "{} {.id} {.typo}"}), refused("'typo'", "--from lines"));
  EXPECT_THAT(last_arguments("web-1\n", {"echo", "{.id}"}), refused("'id'", "--from lines"));
  EXPECT_THAT(last_arguments("web-1\n", {"docker", "inspect", "-f", "{{.State}}"}), ElementsAre("web-1"));

  const std::vector<std::string> script{"sh", "-c", R"(kubectl get "$1" -o jsonpath={.id})", "_", "{}"};
  EXPECT_THAT(last_arguments("web-1\n", script), ElementsAre("web-1"));
  EXPECT_THAT(last_arguments("id\n7\n", script), refused("inside a shell script", "as an argument"));
}

TEST(detection, a_first_line_that_may_be_a_header_is_a_usage_error) {
  EXPECT_THAT(urls("ids.csv", "id\n7\n8\n", "h/{}"), refused("{.id}", "--from lines"));
  EXPECT_THAT(urls("ids.tsv", "\"login\"\tn\nann\t1\n", "h/{}"), refused("{.login}", "--from lines"));
  EXPECT_THAT(urls("-", "user_id\n7\n8\n", "h/{}"), refused("{.user_id}", "--from lines"));
  EXPECT_THAT(urls("list.txt", "URL\nhttp://h/\n", "{}"), refused("{.URL}", "--from lines"));
}

TEST(detection, a_list_that_plainly_has_no_header_is_read_whole) {
  EXPECT_THAT(urls("ids.csv", "\"7\"\n,\n8,\n", "h/{}"), ElementsAre("h/7", "h/8"));
  EXPECT_THAT(urls("-", "ann\n7\n", "h/{}"), ElementsAre("h/ann", "h/7"));
  EXPECT_THAT(urls("-", "id\nname\n", "h/{}"), ElementsAre("h/id", "h/name"));
  EXPECT_THAT(last_arguments("[INFO] a,\n[1,2]\n", {"echo"}), ElementsAre("[INFO] a,", "[1,2]"));
  EXPECT_THAT(last_arguments("[1]\n[2]\n", {"echo"}), ElementsAre("[1]", "[2]"));
}

TEST(detection, an_array_without_named_fields_gives_its_elements_unless_it_may_be_one_item) {
  EXPECT_THAT(urls("ids.json", R"(["a",7])", "h/{}"), ElementsAre("h/a", "h/7"));
  EXPECT_THAT(urls("-", "[\n\"a\",\n7\n]\n", "h/{}"), ElementsAre("h/a", "h/7"));
  EXPECT_THAT(urls("-", "[\"a\",7]\n", "h/{}"), refused("--from json", "--from lines"));
}

TEST(detection, a_list_of_urls_is_trimmed_and_may_have_comments) {
  const std::string saved = "\xEF\xBB\xBF# mirrors\n  http://h/a b\t\n\xEF\xBB\xBFhttp://h/é#top\n #off\n";
  EXPECT_THAT(urls("-", saved, "{}"), ElementsAre("http://h/a%20b", "http://h/%C3%A9#top"));
  EXPECT_THAT(urls("-", "#a\n\xEF\xBB\xBF b \n", "h/{}"), ElementsAre("h/%23a", "h/%20b%20"));
  EXPECT_THAT(last_arguments("#a\n b \n", {"echo"}), ElementsAre("#a", " b "));
}

}  // namespace
