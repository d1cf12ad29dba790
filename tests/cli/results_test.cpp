// --select, --format csv and --results.

#include <string>
#include <vector>

#include "cli/shell.hpp"

namespace {

/// `$answer` is a script that prints JSON for its item, notes it in `ran`, and fails if `bad$1` exists.
class results : public shell {
 protected:
  int with_answers(const std::string& script) {
    return run(R"sh(answer='echo $1 >> ran; [ ! -e bad$1 ] && echo "{\"n\": $1, \"of\": {\"name\": \"x$1\"}}"'
      ran() { touch ran; sort -n ran | xargs; rm ran; }
      table() { weir run -k --format csv --select .of.name --state s.db --results out.csv "$@" -- sh -c "$answer" _ {.id}; }
      )sh" + script);
  }
};

TEST_F(results, select_prints_the_fields_of_the_input_and_then_its_own) {
  struct example {
    std::string input, flags, field, printed;
  };
  const std::vector<example> examples{
      {R"(7\n)", "--select .n --select who=.of.name", "{}",
       R"({"item":"7","n":7,"who":"x7"})"
       "\n"},
      {R"(id,city\n7,Åre\n)", "--select .of", "{.id}",
       R"({"id":"7","city":"Åre","of":{"name":"x7"}})"
       "\n"},
      {R"({"id": 7, "n": [1]}\n)", "--select .n --select .no", "{.id}",
       R"({"id":7,"n":[1],"n_2":7,"no":null})"
       "\n"},
      {R"(id;city\r\n7;"a;b"\r\n)", "--format csv --select .n", "{.id}", "id;city;n;error\n7;\"a;b\";7;\n"},
      {R"(id\tcity\n7\tB\n)", "--format csv --select .no", "{.id}", "id\tcity\tno\terror\n7\tB\t\t\n"},
      {R"({"id":7,"ok":true}\n)", "--format csv --select .n", "{.id}", "id,ok,n,error\n7,true,7,\n"},
      {R"(\xEF\xBB\xBFid,a\n7,b\n)", "--format csv --select .n", "{.id}",
       "\xEF\xBB\xBFid,a,n,error\n7,b,7,\n"},
  };
  for (const example& each : examples) {
    EXPECT_EQ(with_answers("printf '" + each.input + "' | weir run " + each.flags +
                           R"( -- sh -c "$answer" _ )" + each.field),
              0)
        << err;
    EXPECT_EQ(out, each.printed);
  }
}

TEST_F(results, a_path_that_no_output_has_is_named_and_output_that_is_not_json_fails) {
  EXPECT_EQ(run("weir run -k --select .typo -- echo ::: '{}' text"), 1);
  EXPECT_EQ(out, R"({"item":"{}","typo":null})"
                 "\n");
  EXPECT_THAT(err, HasSubstr("no output had .typo"));
  EXPECT_THAT(err, HasSubstr("failed: text: --select needs JSON"));
}

TEST_F(results, text_that_a_spreadsheet_would_run_stays_text) {
  EXPECT_EQ(
      run(R"sh(printf '%s\n' '"=1+1"' '"@x"' -5 '"-5+x"' '"a\nb"' | awk '{ print "{\"v\":" $0 "}" > NR ".json"; print NR }' |
    weir run -k --format csv --select .v -- cat {}.json)sh"),
      0);
  EXPECT_EQ(out, "item,v,error\n1,'=1+1,\n2,'@x,\n3,-5,\n4,'-5+x,\n5,\"a\nb\",\n");
}

TEST_F(results, a_failed_row_stays_in_place_until_it_succeeds_and_a_repeat_gets_the_first_result) {
  EXPECT_EQ(with_answers(R"(printf 'id,a\n1,p\n2,q\n3,r\n2,q\n1,p\n' > in.csv; touch bad2
    table -a in.csv; cat out.csv; ran; rm bad2; table -a in.csv && cat out.csv && ran && table -a in.csv && ran)"),
            0)
      << err;
  EXPECT_EQ(out,
            "id,a,name,error\n1,p,x1,\n2,q,,exit 1\n3,r,x3,\n2,q,,exit 1\n1,p,x1,\n1 2 3\n"
            "id,a,name,error\n1,p,x1,\n2,q,x2,\n3,r,x3,\n2,q,x2,\n1,p,x1,\n2\n\n");
}

TEST_F(results, rows_that_have_left_the_input_keep_their_places) {
  EXPECT_EQ(with_answers(R"(touch bad2; printf 'id\n1\n2\n3\n' | table; rm bad2
    weir status s.db --failed > again; table < again; printf 'id\n5\n4\n' | table; cut -d, -f2 out.csv | xargs
    printf 'id\n4\n3\n2\n1\n5\n' | table; cut -d, -f2 out.csv | xargs)"),
            0)
      << err;
  EXPECT_EQ(out, "name x1 x2 x3 x5 x4\nname x4 x3 x2 x1 x5\n");
}

TEST_F(results, appended_output_has_one_header) {
  EXPECT_EQ(with_answers(R"(for last in 1 2; do
    seq $last | weir run --format csv --select .n --state s.db -- sh -c "$answer" _ >> out.csv; done; cat out.csv)"),
            0);
  EXPECT_EQ(out, "item,n,error\n1,1,\n2,2,\n");
}

TEST_F(results, a_file_that_is_not_the_states_is_refused_untouched) {
  struct example {
    std::string change, flags, said;
  };
  const std::vector<example> examples{
      {"rm s.db*", "", "it is not this state's"},
      {"echo mine >> out.csv", "", "it differs from the results"},
      {"sed -i s/x1/y1/ out.csv", "", "it differs from the results"},
      {": > out.csv", "", "it lacks the results"},
      {":", "--select .n", "another --format, --select"},
      {R"(printf 'id,new\n1,a\n3,b\n' > in)", "", "its columns are not those of this input"},
  };
  for (const example& each : examples) {
    EXPECT_EQ(with_answers(
                  "rm -f s.db* out.csv; printf 'id\\n1\\n2\\n' > in; table -q < in; rm ran; echo 3 >> in; " +
                  each.change + "; cp out.csv before; table " + each.flags +
                  " < in; echo $?; cmp before out.csv; ran"),
              0);
    EXPECT_EQ(out, "2\n\n") << each.change;
    EXPECT_THAT(err, HasSubstr(each.said));
  }
}

TEST_F(results, a_state_cannot_change_between_a_file_and_standard_output) {
  EXPECT_EQ(
      run(R"(weir run -q --state a.db -- echo ::: 1; weir run --state a.db --results out -- echo ::: 1 2; echo $?; ls out
    weir run -q --state b.db --results out -- echo ::: 1; weir run --state b.db -- echo ::: 1 2; echo $?
    weir run --results out -- echo ::: 3; echo $?; weir run -k --results new -- echo ::: 4 5; cat out new)"),
      0);
  EXPECT_EQ(out, "1\n2\n2\n2\n1\n4\n5\n");
  EXPECT_THAT(err, HasSubstr("earlier output went to standard output"));
  EXPECT_THAT(err, HasSubstr("add the same --results"));
}

TEST_F(results, a_mistyped_selection_can_be_corrected_while_nothing_has_succeeded) {
  EXPECT_EQ(
      with_answers(
          R"(touch bad1; printf 'id\n1\n' > in; table --select .typo < in; rm bad1; table < in && cat out.csv)"),
      0);
  EXPECT_EQ(out, "id,name,error\n1,x1,\n");
}

TEST_F(results, a_full_disk_leaves_each_output_once_after_the_next_run) {
  EXPECT_EQ(
      run(R"(wide() { seq 30 | weir run -k --state s.db --results out -- sh -c 'printf "%100000d\n" $1' _; }
    weir run --state s.db --results out -- true < /dev/null
    (ulimit -f 2000; wide; echo $?); wide && xargs < out | diff - <(seq 30 | xargs) && wc -c < out)"),
      0)
      << err;
  EXPECT_EQ(out, "3\n3000030\n");
}

TEST_F(results, flags_that_leave_nothing_to_select_are_refused) {
  for (const char* flags :
       {"--select .a --format json", "--select a", "--select .a,.b", "--select e=header:ETag",
        "--select .a -o {}.txt", "--results /dev/null", "--results r --line-buffer",
        "--results r --state redis://127.0.0.1:1", "-n2 --results r", "-n2 --format csv", "--cost-rate 1/s",
        "--cost .tokens", "--trace s.db --state s.db"}) {
    EXPECT_EQ(run(std::string{"weir run "} + flags + " -- touch ::: ran; echo $?; ls"), 0);
    EXPECT_EQ(out, "2\n") << flags;
  }
}

TEST_F(results, the_summary_groups_failures_and_counts_retries) {
  EXPECT_EQ(
      run(R"(seq 14 | weir run -j1 --retries 1 --retry-delay 0 --state s.db -- sh -c 'exit $(($1 < 10 ? 3 : $1 < 12 ? 4 : 0))' _
    weir status s.db --summary)"),
      0);
  EXPECT_THAT(out,
              testing::MatchesRegex("3 succeeded, 11 failed, 0 running, 0 pending\n"
                                    "time: median [0-9.]+m?s, 95th percentile [0-9.]+m?s, longest [^\n]*\n"
                                    "retries: 11\nthrottles: 0\nfailures:\n"
                                    "   9  exit 3 .such as 1.\n   2  exit 4 .such as 10.\n"));
  EXPECT_THAT(err, HasSubstr("weir:    9  exit 3 (such as 1)\n"));
}

}  // namespace
