#include <optional>
#include <string>
#include <vector>

#include "http/pager.hpp"
#include "http_shell.hpp"
#include "input/item.hpp"

namespace {

struct scripted_page {
  std::string body;
  std::string headers{};
};

struct paging_case {
  cli::paging_options flags;
  std::vector<scripted_page> pages;
  /// Each request, with its output; then the item's error, if it fails.
  std::string expected;
  std::string url = "http://h/l";
  std::string json{};
};

/// With `resumes`, each page is fetched by a new pager, as after a restart.
std::string walk_pages(const paging_case& given, bool resumes) {
  cli::http_options options{.paging = given.flags};
  cli::request first{.url = given.url};
  if (!given.json.empty()) {
    options.json = given.json;
    first.data.push_back({cli::body_piece::source::text, given.json});
  }
  const cli::paging flags{options};
  std::string seen;
  try {
    std::optional<cli::pager> pages{std::in_place, flags, first};
    for (const scripted_page& page : given.pages) {
      const cli::request& asked = pages->current();
      seen += (asked.is_trusted ? "" : "untrusted ") + (asked.data.empty() ? asked.url : asked.data[0].text) +
              ' ';
      cli::spool body;
      body.append(page.body);
      const bool has_next = pages->turn({.status = 200, .header_lines = page.headers}, body);
      if (flags.each) seen += body.head(100);
      if (!has_next) return seen + "end";
      const std::string position = pages->position([](std::string_view /*text*/) { return false; });
      EXPECT_THAT(position, Not(HasSubstr("hush")));
      if (resumes) pages.emplace(flags, first).go_to(position);
    }
  } catch (const cli::item_error& failed) {
    seen += failed.what();
  }
  return seen;
}

TEST(pager, follows_each_style_to_its_end) {
  const cli::paging_options link{.follows_links = true};
  const std::vector<paging_case> cases{
      {link,
       {{"<p>",
         "Link: <http://h/l?p=9>; rel=\"last\"; title=\"a, <b>; rel=next\", <http://h/l?a=1,2>; "
         "REL=\"prefetch next\"\r\n"},
        {"", "Link: </l>; rel=prev\r\nlink: <?p=3>;rel=next\r\n"},
        {"", "Link: </l>; rel=prev\r\n"}},
       "http://h/l http://h/l?a=1,2 http://h/l?p=3 end"},
      {link, {{R"({"@odata.nextLink":"https://x/2"})"}, {"{}"}}, "http://h/l untrusted https://x/2 end"},
      {link, {{R"({"next":"http:\/\/h\/2"})"}, {R"({"next":null})"}}, "http://h/l http://h/2 end"},
      {link, {{R"({"nextRecordsUrl":"/q/2"})"}, {R"({"done":true})"}}, "http://h/l http://h/q/2 end"},
      {link, {{R"({"links":{"next":"/2"},"meta":{"has_more":false}})"}}, "http://h/l end"},
      {link,
       {{R"({"next_page":"http://h/hush/m?p=2&key=hush"})"}, {"{}"}},
       "http://me:hush@h/hush/l?key=hush http://me:hush@h/hush/m?p=2&key=hush end",
       "http://me:hush@h/hush/l?key=hush"},
      {{.follows_links = true, .max_pages = 2},
       {{R"({"next":"/2"})"}, {R"({"next":"/3"})"}},
       "http://h/l http://h/2 end"},
      {{.cursor = "pageToken=.nextPageToken", .each = ".items"},
       {{R"({"items":[1],"nextPageToken":"a+b&c"})"},
        {R"({"nextPageToken":"d"})"},
        {R"({"items":[{ "a": 2 }],"nextPageToken":""})"}},
       "http://h/l?q=x 1\nhttp://h/l?q=x&pageToken=a%2Bb%26c http://h/l?q=x&pageToken=d {\"a\":2}\nend",
       "http://h/l?q=x"},
      {{.cursor = "after=.data.-1.id"},
       {{R"({"data":[{"id":1},{"id":12345678901234567890,"has_more":false}],"has_more":true})"},
        {R"({"data":[{"id":3}],"has_more":false})"}},
       "http://h/l http://h/l?after=12345678901234567890 end"},
      {{.cursor = "variables.after=.data.r.pageInfo.endCursor", .each = ".data.r.nodes"},
       {{R"({"data":{"r":{"nodes":[1],"pageInfo":{"endCursor":"a\"","hasNextPage":true}}}})"},
        {R"({"data":{"r":{"nodes":[2],"pageInfo":{"endCursor":"b","hasNextPage":false}}}})"}},
       "{\"query\":\"q\"} 1\n{\"query\":\"q\",\"variables\":{\"after\":\"a\\\"\"}} 2\nend",
       "http://h/l",
       R"({"query":"q"})"},
      {{.page = "p", .each = "."},
       {{"[1,2]"}, {"[3]"}, {"[]"}},
       "http://h/l?p=1 1\n2\nhttp://h/l?p=2 3\nhttp://h/l?p=3 end"},
      {{.page = "p", .each = "."},
       {{"[1]"}, {"[]"}},
       "http://h/l?p=0 1\nhttp://h/l?p=1 end",
       "http://h/l?p=0"},
      {{.page = "p", .each = "."}, {{"[1]", "X-WP-TotalPages: 1\r\n"}}, "http://h/l?p=1 1\nend"},
      {{.page = "p", .each = ".data"}, {{R"({"data":[1],"next":null})"}}, "http://h/l?p=1 1\nend"},
      {{.offset = "at", .each = ".v"},
       {{R"({"v":[1,2]})"}, {R"({"v":null})"}},
       "http://h/l?at=0 1\n2\nhttp://h/l?at=2 end"},
      {{.offset = "at", .each = "."},
       {{"[1,2]"}, {"[]"}},
       "{\"at\":5} 1\n2\n{\"at\":7} end",
       "http://h/l",
       R"({"at":5})"},
      {{.each = ".v"}, {{R"({"v":["a"],"next":"/2"})"}}, "http://h/l \"a\"\nend"},
  };
  for (const paging_case& each : cases) {
    EXPECT_EQ(walk_pages(each, false), each.expected);
    EXPECT_EQ(walk_pages(each, true), each.expected);
  }
}

TEST(pager, fails_an_item_sooner_than_repeat_or_lose_a_page) {
  const std::vector<paging_case> cases{
      {{.follows_links = true}, {{R"({"next":"/2"})"}, {R"({"next":"/l"})"}}, "page 2 leads back"},
      {{.cursor = "c=.c"}, {{R"({"c":1})"}, {R"({"c":1})"}}, "page 2 leads back"},
      {{.page = "p", .each = "."}, {{"[1]"}, {"[1]"}}, "does the server know the parameter p?"},
      {{.follows_links = true},
       {{R"({"next_page":"token","has_more":true})"}},
       "more pages but no next link"},
      {{.cursor = "c=.typo"}, {{R"({"next_cursor":"a"})"}}, "try --cursor NAME=.next_cursor"},
      {{.cursor = "c=.c"}, {{"<html>"}}, "JSON"},
      {{.cursor = "c=.c"}, {{R"({"c":1})"}, {R"({"ok":false,"error":"oops"})"}}, "has an error"},
      {{.page = "p", .each = ".data"},
       {{R"({"data":[1]})"}, {R"({"data":null,"errors":[1]})"}},
       "has an error"},
      {{.each = ".typo"}, {{R"({"v":[]})"}}, "has no .typo"},
      {{.each = "."}, {{"{}"}}, "is not an array"},
      {{.page = "p", .each = "."}, {}, "not a whole number", "http://h/l?p=x"},
  };
  for (const paging_case& each : cases) EXPECT_THAT(walk_pages(each, false), HasSubstr(each.expected));
}

TEST(pager, finds_a_circle_that_is_longer_than_its_memory) {
  cli::repeat_detector seen;
  int count = 0;
  while (count < 20'000 && !seen.add(std::to_string(count % 1500))) ++count;
  EXPECT_GE(count, 1500);
  EXPECT_LE(count, 4500);
}

using pages = http_shell;

// Page N of each list is the file www/LIST.N.
constexpr const char* serve_lists = R"sh(
  start_nginx 'location / { try_files $uri.$arg_c =404; }'
  for list in a b; do for n in 1 2 3; do
    echo "{\"v\":[\"$list$n\"],\"c\":$((n + 1)),\"next\":\"/$list?c=$((n + 1))&key=hush-hush\",\"has_more\":$( ((n < 3)) && echo true || echo false)}" >www/$list.$n
  done; done
  )sh";

TEST_F(pages, are_printed_in_order_in_each_style) {
  run(std::string{serve_lists} + R"sh(for style in --paginate '--cursor c=.c' '--page c' '--offset c'; do
                           weir http -k $style --each .v "$PLAIN/{}?c=1" ::: a b | xargs
                         done | uniq -c | xargs)sh");
  EXPECT_EQ(out, "4 a1 a2 a3 b1 b2 b3\n") << err;
}

TEST_F(pages, resume_where_they_stopped_and_store_no_secret) {
  run(std::string{serve_lists} +
      R"sh(line=(weir http --state s.db --paginate --each .v "$PLAIN/{}?c=1&key=hush-hush" ::: a)
                         mv www/a.3 later; "${line[@]}"; echo "exit $?"; cat s.db* | grep -ac key=hush
                         mv later www/a.3; rm www/a.[12]; "${line[@]}"; echo "exit $?")sh");
  EXPECT_EQ(out, "\"a1\"\n\"a2\"\nexit 1\n0\n\"a3\"\nexit 0\n") << err;
}

TEST_F(pages, that_are_not_fetched_are_mentioned_once) {
  run(std::string{serve_lists} +
      R"sh(weir http "$PLAIN/{}?c=1" ::: a b 2>&1 | grep -c 'more pages.*--paginate'
                         weir http "$PLAIN/{}?c=3" ::: a b 2>&1 | grep -c 'more pages')sh");
  EXPECT_EQ(out, "1\n0\n");
}

TEST_F(pages, each_have_their_own_retries_and_take_no_secret_to_another_origin) {
  run(R"sh(start_api OTHER
           fetch a --paginate --retries 1 -H 'Authorization: hush' "$API/{}?status=500,200&header=Link:%3C$OTHER/b?echo%26status=500,200%3E;rel=next")sh");
  EXPECT_THAT(out, testing::StartsWith("a\nGET /b")) << err;
  EXPECT_THAT(out, Not(HasSubstr("hush")));
}

TEST_F(pages, refuse_flags_that_cannot_work) {
  run(R"sh(for flags in '--paginate --cursor a=.b' '--page p' '--page 2 --each .' '--cursor .next' '--each items' '--max-pages 2' '--paginate -o {}'; do
             fetch a $flags "$API/{}"; echo $?
           done | uniq; arrivals 4)sh");
  EXPECT_EQ(out, "2\n");
}

}  // namespace
