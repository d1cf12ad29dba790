// Flags, items and templates.

#include "cli/shell.hpp"

namespace {

using input = shell;

TEST_F(input, each_item_arrives_as_one_unchanged_argument) {
  EXPECT_EQ(
      run(R"sh(printf '%s\n' "O'Brien x" '$(touch x)' 'a&b#c?d' ' padded ' '{/}' $'\xff' | weir run -k -- printf '[%s]' && ls)sh"),
      0);
  EXPECT_EQ(out, "[O'Brien x][$(touch x)][a&b#c?d][ padded ][{/}][\xff]");
}

TEST_F(input, a_second_list_is_refused_and_nothing_runs) {
  EXPECT_EQ(run("echo a >x; echo b >y; weir run -a x -a y -- echo"), 2);
  EXPECT_EQ(out, "");
  EXPECT_THAT(err, testing::HasSubstr("only once"));
}

TEST_F(input, the_commands_own_words_are_untouched) {
  EXPECT_EQ(run(R"(echo x | weir run -- printf '<%s>' '[a,b]' '' -- -j ++ '{x}' '{.a}' '{{}}')"), 0);
  EXPECT_EQ(out, "<[a,b]><><--><-j><++><{x}><{.a}><{x}>");
}

TEST_F(input, placeholders_take_paths_apart) {
  EXPECT_EQ(run("printf '%s\\n' a/b.c/d.tar.gz .profile a.b/c /top dir/sub/ / .. | weir run -k -- echo {#} "
                "{/} {//} {.} {/.}"),
            0);
  EXPECT_EQ(out,
            "1 d.tar.gz a/b.c a/b.c/d.tar d.tar\n"
            "2 .profile . .profile .profile\n"
            "3 c a.b a.b/c c\n"
            "4 top / /top top\n"
            "5 sub dir dir/sub/ sub\n"
            "6 / / / /\n"
            "7 .. . .. ..\n");
}

TEST_F(input, a_file_as_windows_saves_it_reads_like_a_clean_one) {
  EXPECT_EQ(
      run(R"(printf '\xef\xbb\xbfa\r\n\r\n \t\r\nb\rc\r\nlast' > list; weir run -k -a list -- printf '%s[%s]' {#} {})"),
      0);
  EXPECT_EQ(out, "1[a]2[b\rc]3[last]");
}

TEST_F(input, null_separated_items_keep_every_byte) {
  EXPECT_EQ(run(R"(printf '\xef\xbb\xbfa\r\n\0\0b' | weir run -0k -- printf '[%s]')"), 0);
  EXPECT_EQ(out,
            "[\xef\xbb\xbf"
            "a\r\n][][b]");
}

TEST_F(input, each_word_after_three_colons_is_an_item) {
  EXPECT_EQ(run(R"(echo unread | weir run -k -- printf '[%s]' ::: id 7 ' a b' '' $'x\ny' '[1]' '{}')"), 0);
  EXPECT_EQ(out, "[id][7][ a b][][x\ny][[1]][{}]");
  EXPECT_EQ(run(R"(weir run -k -- echo {.id} ::: '{"id":7}' '{"id":8}' && weir run -- false ::: &&
                   weir http --dry-run ::: 127.0.0.1/a | grep -o '127.*')"),
            0);
  EXPECT_EQ(out, "7\n8\n127.0.0.1/a\n");
  for (const char* arguments : {"run -- echo ::: a ::: b", "run -a - -- echo ::: a", "run -- ::: a",
                                "run -- echo {.id} ::: a b", "status s.db ::: a"}) {
    EXPECT_EQ(run(std::string{"weir "} + arguments), 2) << arguments;
    EXPECT_EQ(out, "");
  }
}

TEST_F(input, no_items_is_a_success) {
  EXPECT_EQ(run("weir run -- false"), 0);
  EXPECT_THAT(err, HasSubstr("0 succeeded, 0 failed"));
}

TEST_F(input, input_that_cannot_be_right_names_its_line_and_earlier_items_finish) {
  EXPECT_EQ(run(R"(printf 'a\n\nb\0c\nd\n' | weir run -- echo)"), 2);
  EXPECT_EQ(out, "a\n");
  EXPECT_THAT(err, HasSubstr("line 3 of standard input is not text"));

  EXPECT_EQ(run(R"(printf '\xff\xfe\x2d\x4e\n\0' > list; weir run -a list -- echo)"), 2);
  EXPECT_EQ(out, "");
  EXPECT_THAT(err, HasSubstr("line 1 of list is not text"));

  EXPECT_EQ(run("yes | tr -d '\\n' | weir run -- echo"), 2);
  EXPECT_THAT(err, HasSubstr("line 1 of standard input is longer than the limit"));
}

TEST_F(input, unreadable_input_is_exit_2) {
  for (const char* script :
       {"weir run -a missing -- echo", "weir run -a . -- echo", "weir run -- echo <&-"}) {
    EXPECT_EQ(run(script), 2) << script;
    EXPECT_THAT(err, HasSubstr("cannot read"));
  }
}

TEST_F(input, an_item_too_long_for_the_system_fails_alone) {
  EXPECT_EQ(run("{ head -c 1000000 /dev/zero | tr '\\0' x; printf '\\nshort\\n'; } | (ulimit -s 1024; weir "
                "run -- echo)"),
            1);
  EXPECT_EQ(out, "short\n");
  EXPECT_LT(err.size(), 1000U);
}

TEST_F(input, work_starts_and_is_printed_before_the_producer_goes_on) {
  EXPECT_EQ(run("{ echo a; await test -s seen; echo b; } | weir run -- echo > seen && cat seen"), 0);
  EXPECT_EQ(out, "a\nb\n");
}

TEST_F(input, an_item_that_would_become_an_option_fails_with_a_hint) {
  EXPECT_EQ(run("printf '%s\\n' -rf fine | weir run -- echo"), 1);
  EXPECT_EQ(out, "fine\n");
  EXPECT_THAT(err, HasSubstr("--allow-dash"));
  EXPECT_EQ(run("echo dir/-x | weir run -- echo {/}"), 1);
  EXPECT_EQ(run("echo -x | weir run -- echo {} --"), 1);
  for (const char* allowed : {"-- echo --", "--allow-dash -- echo", "-- echo ./{}", "-- echo --name={}"}) {
    EXPECT_EQ(run(std::string{"echo -x | weir run "} + allowed), 0) << allowed;
  }
}

TEST_F(input, a_placeholder_in_a_shell_script_is_refused) {
  for (const char* command : {"sh -c 'echo {}'", "/bin/bash -euo pipefail -c 'echo {/}'",
                              "env A=1 dash -ec 'echo {}'", "bash --norc -c -- 'echo {}'", "sh -c {.}"}) {
    EXPECT_EQ(run(std::string{"echo x | weir run -- "} + command), 2) << command;
    EXPECT_THAT(err, HasSubstr(R"("$1"' _ {})"));
  }
  EXPECT_EQ(run(R"(echo 'echo ran' | weir run -- sh -c {} && echo x | weir run -- sh -c 'echo "$1"' _ {})"),
            0);
  EXPECT_EQ(out, "ran\nx\n");
}

TEST_F(input, a_table_as_a_spreadsheet_saves_it_gives_its_columns) {
  EXPECT_EQ(
      run(R"(printf '\xef\xbb\xbfUsers;\r\n;\r\nID;Full name \r\n007;"Lee;\r\nAnn"\r\n8\r\n9;Bo\r\n' > Users.CSV
                   weir run -k -a Users.CSV -- printf '[%s]' {.id} '{.full name}')"),
      1);
  EXPECT_EQ(out, "[007][Lee;\nAnn][9][Bo]");
  EXPECT_THAT(err, HasSubstr("skipped 1 row above the header, which is line 3 of Users.CSV"));
  EXPECT_THAT(err, HasSubstr("line 6 has 1 cell, but the header has 2"));
}

TEST_F(input, an_unknown_column_lists_the_known_ones_with_control_characters_escaped) {
  EXPECT_EQ(run(R"(printf 'id,na\033me\n1,a\n' | weir run --from csv -- echo {.name})"), 2);
  EXPECT_EQ(out, "");
  EXPECT_THAT(err, HasSubstr("has no column 'name' in its first 20 rows; line 1 has 'id', 'na"));
  EXPECT_THAT(err, testing::Not(HasSubstr("\033")));
}

TEST_F(input, a_table_is_read_as_its_format_or_a_field_says) {
  EXPECT_EQ(run(R"(printf 'a\tb\n1\t2\n' > t.tsv
                   weir run -k -a t.tsv --from lines -- echo && weir run -a t.tsv --from csv -- echo &&
                   weir run -a t.tsv -- echo {.b} && weir run -k -a t.tsv --from lines -- echo {.b} {#})"),
            0);
  EXPECT_EQ(out, "a\tb\n1\t2\n1\t2\n2\n{.b} 1\n{.b} 2\n");
}

TEST_F(input, json_lines_give_their_fields_and_one_that_cannot_be_an_argument_fails_alone) {
  EXPECT_EQ(run(R"(printf '{"user":{"id":%s}}\n' 1.10 '"a\u0000b"' null -1 '"$HOME"' > t.jsonl
                   weir run -k -a t.jsonl --braces '<>' --per '<.user.id>' --per-jobs 1 -- echo {} '<.user.id>')"),
            1);
  EXPECT_EQ(out, "{} 1.10\n{} $HOME\n");
  EXPECT_THAT(err,
              testing::AllOf(HasSubstr("has a NUL byte"), HasSubstr("is null"), HasSubstr("--allow-dash")));
}

TEST_F(input, a_row_starts_before_the_producer_goes_on) {
  EXPECT_EQ(run(R"({ printf 'id;x\r\n1;a\r\n'; await test -s seen; echo '2;b'; } |
                   weir run --from csv -- echo {.id} > seen && cat seen)"),
            0);
  EXPECT_EQ(out, "1\n2\n");
}

TEST_F(input, bad_usage_is_exit_2_and_runs_nothing) {
  for (const char* arguments :
       {"", "walk", "run", "run --", "run echo", "run echo -- x", "run --nope -- echo", "run -j0 -- echo",
        "run -j-1 -- echo", "run -j2x -- echo", "run -j99999999999 -- echo", "run -a t.csv -- echo {.name}",
        "run -a t.csv -- echo", "run --from lines -a t.csv -a t.csv -- echo",
        "run --columns a --from json -- echo", "run --columns , -- echo",
        "http example.invalid/{id} --dry-run"}) {
    EXPECT_EQ(run(std::string{"echo id | tee t.csv | weir "} + arguments), 2) << arguments;
    EXPECT_EQ(out, "");
    EXPECT_THAT(err, testing::StartsWith("weir: "));
  }
}

TEST_F(input, help_and_version_go_to_standard_output) {
  EXPECT_EQ(run("weir --version && weir --help && weir run --help"), 0);
  EXPECT_THAT(out, testing::AllOf(testing::StartsWith("weir 1."), HasSubstr("--keep-order")));
  EXPECT_EQ(err, "");
}

TEST_F(input, failed_items_can_be_piped_into_a_template_with_fields) {
  for (const char* saved : {R"(name;id\n"A\nB";7\nC;8\nD;9\n)", R"({"id":7}\n{"id":8}\n{"id":9}\n)",
                            R"([\n {\n  "id": 7\n },\n {"id": 8}, {"id": 9}\n]\n)"}) {
    EXPECT_EQ(
        run("rm -f s.db*; printf '" + std::string{saved} + R"(' | weir run -j1 --state s.db -- test {.id} = 8
                   weir status s.db --failed | weir http --dry-run 'http://127.0.0.1/{.id}' | grep -o 'http://[0-9./]*')"),
        0);
    EXPECT_EQ(out, "http://127.0.0.1/7\nhttp://127.0.0.1/9\n") << saved;
  }
}

TEST_F(input, columns_names_the_cells_of_a_table_without_a_header) {
  EXPECT_EQ(run(R"(printf '7;Ann\n8;Bo\n' | weir run -k --columns id,name -- echo {.name} {.id})"), 0);
  EXPECT_EQ(out, "Ann 7\nBo 8\n");
}

TEST_F(input, memory_does_not_grow_with_a_json_array_on_one_line) {
  // Items that begin with a dash start no process. The last item reports the peak.
  EXPECT_EQ(run(R"sh(peak() {
      { echo [; seq -f '{"id":-%g,"pad":"'$(printf %0200d 0)'"},' $1; echo '{"id":1}]'; } | tr -d '\n' |
        weir run -qk -- sh -c 'awk "/VmHWM/ { print \$2 }" /proc/$PPID/status' _ {.id} 2> /dev/null; }
    small=$(peak 1000); large=$(peak 15000); echo $small $large; ((small > 0 && large < small + 2000)))sh"),
            0)
      << out;
}

}  // namespace
