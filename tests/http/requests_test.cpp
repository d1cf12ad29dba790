#include "http_shell.hpp"

namespace {

using requests = http_shell;
using testing::EndsWith;

TEST_F(requests, carry_an_item_as_one_encoded_segment) {
  EXPECT_EQ(run(R"sh(printf '%s\n' "O'Brien x" '$(touch x)' 'a&b#c?d' ' padded ' | weir http -j1 "$API/{}" &&
                     arrivals 4 && test ! -e x)sh"),
            0)
      << err;
  EXPECT_EQ(out,
            "O'Brien x\n$(touch x)\na&b#c?d\n padded \n"
            "/O%27Brien%20x\n/%24%28touch%20x%29\n/a%26b%23c%3Fd\n/%20padded%20\n");
}

TEST_F(requests, go_only_to_http_and_https) {
  run(R"sh(echo private >file; printf '%s\n' "file://$PWD/file" 'http://[' "${API#http://}/bare" |
             weir http -k --retries 2 --format json | grep -o '"attempts":[0-9]*\|"error":"[^"]*\|"body":"[a-z][a-z]*')sh");
  EXPECT_EQ(out, R"("attempts":1
"error":"only http and https are allowed
"attempts":1
"error":"not a valid URL
"attempts":1
"body":"bare
)");
}

TEST_F(requests, use_the_method_that_is_given_or_implied) {
  EXPECT_EQ(run(R"sh(set -e; touch f
                     for flags in '' '-d x' '--json 1' '-F a=b' '-T f' '-X DELETE' '-X HEAD' '-X GET -d x' '-X POST -T f'; do
                       fetch a $flags "$API/{}" >/dev/null
                     done; arrivals 3 | xargs)sh"),
            0)
      << err;
  EXPECT_EQ(out, "GET POST POST POST PUT DELETE HEAD GET POST\n");
}

TEST_F(requests, state_the_length_of_an_absent_body_where_one_is_expected) {
  run(R"sh(fetch a -X POST "$API/{}?echo")sh");
  EXPECT_THAT(out, HasSubstr("Content-Length: 0\r\n"));
}

TEST_F(requests, add_remove_and_empty_headers_as_curl_does) {
  run(R"sh(printf 'id,note\n7,\n' | weir http --from csv -H 'Id: {.id}' -H 'Note: {.note}' -H Accept: -H 'Empty;' -u me:p:w "$API/?echo")sh");
  EXPECT_THAT(out, HasSubstr("\r\nId: 7\r\nNote:\r\nEmpty:\r\n"));
  EXPECT_THAT(out, HasSubstr("Authorization: Basic bWU6cDp3\r\n"));
  EXPECT_THAT(out, HasSubstr("User-Agent: weir/"));
  EXPECT_THAT(out, Not(HasSubstr("Accept:")));
}

TEST_F(requests, take_no_header_line_from_an_item) {
  run(R"sh(printf 'a\r\nMore: 1\0' >ids
           weir http -0 -a ids -H 'Id: {}' "$API/"; echo $?; weir http -0 -a ids -F 'f=x;type={}' "$API/"; echo $?; arrivals 4)sh");
  EXPECT_EQ(out, "1\n1\n");
}

TEST_F(requests, read_a_file_of_headers_however_it_was_saved) {
  run(R"sh(fetch a -H @<(printf '\xEF\xBB\xBFOne: 1 \r\n\r\n# A note\n  Two: {}\rThree: 3') "$API/?echo")sh");
  EXPECT_THAT(out, HasSubstr("\r\nOne: 1\r\nTwo: {}\r\nThree: 3\r\n")) << err;
}

TEST_F(requests, join_data_and_escape_the_item_within_it) {
  run(R"sh(printf 'b=2\r\n' >more; fetch 'x&y z' -d 'a={}' -d @more -d {} "$API/?echo")sh");
  EXPECT_THAT(out, HasSubstr("Content-Type: application/x-www-form-urlencoded\r\n"));
  EXPECT_THAT(out, EndsWith("\r\n\r\na=x%26y%20z&b=2&x%26y%20z\n"));
}

TEST_F(requests, escape_the_item_to_suit_the_content_type) {
  run(R"sh(fetch 'a"b' --json '{"n":"{}"}' "$API/?echo"; fetch 'c"d' -H 'content-type: application/ld+json' -d '["{}"]' "$API/?echo")sh");
  EXPECT_THAT(out, HasSubstr("Content-Type: application/json\r\nAccept: application/json\r\n"));
  EXPECT_THAT(out, HasSubstr("\r\n\r\n{\"n\":\"a\\\"b\"}\n"));
  EXPECT_THAT(out, EndsWith("\r\n\r\n[\"c\\\"d\"]\n"));
}

TEST_F(requests, read_a_file_only_where_the_template_says_so) {
  run(R"sh(printf '\xEF\xBB\xBF{"a":\n{}}\n' >body
           fetch @body -d {} "$API/?echo" | tail -n 1
           fetch body --json @{} "$API/?echo" | tail -n 2
           fetch x --json @body "$API/?echo" | tail -n 2)sh");
  EXPECT_EQ(out, "@body\n{\"a\":\n{}}\n{\"a\":\n{}}\n") << err;
}

TEST_F(requests, build_a_form_from_values_and_files) {
  run(R"sh(mkdir in; printf picture >'in/a;type=b.png'; printf words >text
           fetch 'in/a;type=b.png' -F 'f=@{}' -F 't=<text' -F 'g=@text; type=text/csv;filename="x;y.csv"' -F 'v=1;2' "$API/?echo")sh");
  EXPECT_THAT(
      out, HasSubstr("name=\"f\"; filename=\"a;type=b.png\"\r\nContent-Type: image/png\r\n\r\npicture\r\n"));
  EXPECT_THAT(out, HasSubstr("name=\"t\"\r\n\r\nwords\r\n"));
  EXPECT_THAT(out, HasSubstr("name=\"g\"; filename=\"x;y.csv\"\r\nContent-Type: text/csv\r\n\r\nwords\r\n"));
  EXPECT_THAT(out, HasSubstr("name=\"v\"\r\n\r\n1;2\r\n"));
}

TEST_F(requests, take_no_structure_of_a_form_from_an_item) {
  run(R"sh(echo private >file; fetch '@file;type=a/b' -F 'v={}' "$API/?echo")sh");
  EXPECT_THAT(out, HasSubstr("name=\"v\"\r\n\r\n@file;type=a/b\r\n"));
}

TEST_F(requests, append_the_name_of_an_upload_to_a_folder) {
  run(R"sh(mkdir in; echo text >'in/a b'; for url in "$API" "$API/box/?x" "$API/name"; do fetch 'in/a b' -T {} "$url"; done)sh");
  EXPECT_EQ(out, "a b\nbox/a b\nname\n") << err;
}

TEST_F(requests, send_a_whole_upload_again_on_a_retry_or_a_new_connection) {
  run(R"sh(echo first >1; echo second >2; seq 2 | weir http -j1 --retries 1 --retry-delay 1ms -T {} "$API/{}?only=/2&status=drop,500,200&echo")sh");
  EXPECT_THAT(out, EndsWith("\r\n\r\nsecond\n")) << err;
}

TEST_F(requests, fail_only_the_item_whose_file_cannot_be_sent) {
  run(R"sh(mkfifo pipe; mkdir folder; touch good
           for flag in '-T {}' '-F f=@{}' '-d @{}'; do printf '%s\n' pipe folder absent good | weir http $flag "$API/{}"; echo $?; done
           arrivals 4 | xargs)sh");
  EXPECT_EQ(out, "good\n1\ngood\n1\ngood\n1\n/good /good /good\n");
  EXPECT_THAT(err, HasSubstr("not a regular file"));
  EXPECT_THAT(err, HasSubstr("No such file"));
}

TEST_F(requests, go_through_the_proxy_that_the_environment_names) {
  run(R"sh(start_api PROXY
           http_proxy=$PROXY fetch a "$API/{}" >/dev/null; http_proxy=$PROXY no_proxy=127.0.0.1 fetch b "$API/{}" >/dev/null
           arrivals 4; grep -c "GET $API/a" PROXY.log)sh");
  EXPECT_EQ(out, "/b\n1\n");
}

TEST_F(requests, reuse_one_connection_under_a_slow_rate) {
  run(R"sh(seq 6 | weir http --rate 20/s "$API/{}" -j1 >/dev/null; arrivals 2 | xargs)sh");
  EXPECT_EQ(out, "1 1 1 1 1 1\n");
}

TEST_F(requests, keep_a_connection_to_each_host_under_a_slow_rate) {
  run(R"sh(for name in A B C D E F; do start_api $name; echo "${!name}/"; done >urls
           cat urls urls | weir http -j1 --rate 50/s; cut -d' ' -f2 ?.log | xargs)sh");
  EXPECT_EQ(out, "1 1 1 1 1 1 1 1 1 1 1 1\n");
}

TEST_F(requests, run_at_once_up_to_the_limit) {
  EXPECT_EQ(run(R"sh(start_api API --at-once 40; seq 100 >ids
                     weir http -a ids -j40 "$API/{}?until=open" >/dev/null &
                     await awk 'END { exit NR < 40 }' API.log; touch open; wait $! && arrivals 5 | uniq -c | xargs)sh"),
            0);
  EXPECT_EQ(out, "100 200\n");
}

TEST_F(requests, beyond_the_limit_on_open_files_say_so) {
  run(R"sh(seq 200 >ids; (ulimit -n 64; weir http -a ids -j200 "$API/{}") | wc -l)sh");
  EXPECT_EQ(out, "200\n");
  EXPECT_THAT(err, HasSubstr("ulimit -n"));
}

TEST_F(requests, that_do_not_use_the_item_get_a_warning) {
  EXPECT_EQ(run(R"(echo a | weir http "$API/same")"), 0);
  EXPECT_THAT(err, HasSubstr("every item makes the same request; put {} where"));
  EXPECT_EQ(run(R"(echo a | weir http -H 'Id: {}' "$API/same" && echo "$API/same" | weir http)"), 0);
  EXPECT_THAT(err, testing::Not(HasSubstr("same request")));
}

TEST_F(requests, of_a_dry_run_are_the_same_when_curl_makes_them) {
  EXPECT_EQ(run(R"sh(set -e; echo 'Key: secret' >keys; echo b=2 >more; item='@a "b";c'; echo text >"$item"
    plain() { tr -d '\r' | sed -E '/^(User-Agent|Accept-Encoding|Expect):/d; s/-{20,}[0-9A-Za-z]+//; /^$/d' | sort; }
    same() {
      fetch "$item" --dry-run "$@" "$API/{}?echo" >line
      diff <(fetch "$item" "$@" "$API/{}?echo" | plain) <(bash line | plain)
    }
    same -X DELETE -H @keys -H 'Id: {}' -u me:pw; grep -v secret line >/dev/null
    same -d 'a={}' -d @more; same -d {}; same --json '["{}"]'; same -T {}
    same -F 'v={}' -F 'f=@{};type=a/b' -F 't=<more'
    arrivals 3 | wc -l)sh"),
            0)
      << err;
  EXPECT_EQ(out, "12\n");
}

TEST_F(requests, reach_an_international_host_name_in_any_locale) {
  run(R"sh(LC_ALL=C http_proxy=$API fetch http://bücher.test/a >/dev/null; arrivals 4)sh");
  EXPECT_EQ(out, "http://xn--bcher-kva.test/a\n") << err;
}

TEST_F(requests, keep_an_item_within_its_place_in_a_header) {
  run(R"sh(fetch 'a"; b=\' -H 'Content-Disposition: attachment; filename="{}"' -H 'Note: {}' "$API/?echo" | grep b=
           fetch '1; admin=1' -H 'Cookie: id={}' "$API/"; echo $?; fetch $'a\eb' -H 'Id: {}' "$API/"; echo $?
           fetch 'a=1; b=2' -H 'Cookie: {}' "$API/?echo" | grep Cookie)sh");
  EXPECT_EQ(out,
            "Content-Disposition: attachment; filename=\"a\\\"; b=\\\\\"\r\nNote: a\"; b=\\\r\n1\n1\nCookie: "
            "a=1; b=2\r\n")
      << err;
}

TEST_F(requests, escape_the_item_in_an_xml_body) {
  run(R"sh(item='x</n><admin/>'; fetch "$item" -H 'Content-Type: application/xml' -d '<n>{}</n>' "$API/?echo" | tail -n 1
           fetch "$item" -F 'f=x<n>{}</n>;type=text/xml' "$API/?echo" | grep -o '<n>.*</n>')sh");
  EXPECT_EQ(out, "<n>x&lt;/n&gt;&lt;admin/&gt;</n>\n<n>x&lt;/n&gt;&lt;admin/&gt;</n>\n") << err;
}

struct misuse {
  const char* arguments;
  const char* message;
};

TEST_F(requests, that_no_item_could_make_are_one_usage_error) {
  for (const auto& [arguments, message] :
       std::initializer_list<misuse>{{"-d a --json 1 $API", "-d and --json each give the body"},
                                     {"-F a=b -T text $API", "-F and -T each give the body"},
                                     {"--json 1 --json 2 $API", "--json"},
                                     {"-T text -T text $API", "--upload-file"},
                                     {"--max-filesize 1X $API", "must be a size"},
                                     {"-X HEAD -d a $API", "-X HEAD has no body"},
                                     {"-X 'GET /' $API", "-X takes one method"},
                                     {"-H 'Bearer token' $API", "-H takes 'Name: value'"},
                                     {"-H '{}: 1' $API", "placeholders only in the value"},
                                     {"-H @absent $API", "cannot read absent"},
                                     {"-H @text $API", "line 1 of text is not a header"},
                                     {"-H @wide $API", "UTF-16"},
                                     {"-d @wide $API", "UTF-16"},
                                     {"-d @absent $API", "-d absent: cannot read"},
                                     {"-T - $API", "-T cannot send standard input"},
                                     {"-F value $API", "-F takes name=value"},
                                     {"-F 'a=b;encoder=base64' $API", "not ;encoder="},
                                     {"-u me $API", "-u takes USER:PASSWORD"},
                                     {"-o . $API", "-o names a file"},
                                     {"--cacert absent $API", "cannot read absent"},
                                     {"--cacert text $API", "no certificate"},
                                     {"ftp://127.0.0.1/{}", "must begin with http"},
                                     {"\"$API/a b/{}\"", "%20"},
                                     {"http://127.0.0.1:port/{}", "the URL is not valid"}}) {
    SCOPED_TRACE(arguments);
    run(std::string{R"sh(echo some words >text; printf 'A\0:\0' >wide; seq 3 | weir http )sh"} + arguments +
        "; echo $?; cat API.log");
    EXPECT_EQ(out, "2\n");
    EXPECT_THAT(err, HasSubstr(message));
    EXPECT_EQ(err.find(message), err.rfind(message));
  }
}

}  // namespace
