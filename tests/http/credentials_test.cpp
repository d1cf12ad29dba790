#include "http_shell.hpp"

namespace {

using logins = http_shell;

TEST_F(logins, from_a_command_are_renewed_once_for_all_the_requests_that_meet_a_401) {
  EXPECT_EQ(run(R"sh(echo first-token >token; mkfifo ids
                     weir http -a ids -j8 -d x --header-command 'echo >>runs; echo "Authorization: Bearer $(cat token)"' \
                       "$API/{}?token=token" >bodies & exec 3>ids
                     seq 8 >&3; await awk 'END { exit NR < 8 }' bodies
                     echo second-token >token; seq 9 30 >&3; exec 3>&-
                     wait $! && wc -l <runs && sort -n bodies | cmp - <(seq 30) && grep -c 200$ API.log)sh"),
            0)
      << err;
  EXPECT_EQ(out, "2\n30\n");
}

TEST_F(logins, from_a_command_that_stay_wrong_end_the_run_and_are_shown_nowhere) {
  run(R"sh(seq 500 | weir http -j1 -v --format json --header-command 'echo X-Own: hush-hush-$$' \
             "$API/{}?status=401&echo&header=Content-Type:text/plain"; echo "exit $?"; (($(wc -l <API.log) <= 30)) && echo few)sh");
  EXPECT_THAT(out, testing::EndsWith("exit 1\nfew\n"));
  EXPECT_THAT(err, HasSubstr("> X-Own: ***"));
  EXPECT_THAT(out + err, Not(HasSubstr("hush")));
}

TEST_F(logins, from_a_command_that_fails_at_the_start_let_nothing_be_sent) {
  run(R"sh(for command in 'exit 7' true 'echo just-a-token'; do seq 9 | weir http --header-command "$command" "$API/{}"; echo $?; done
           arrivals 4)sh");
  EXPECT_EQ(out, "2\n2\n2\n");
  EXPECT_THAT(err, HasSubstr("--header-command failed with exit code 7"));
  EXPECT_THAT(err, HasSubstr("printed no header"));
  EXPECT_THAT(err, Not(HasSubstr("just-a-token")));
}

TEST_F(logins, from_a_command_that_fails_later_end_the_run) {
  run(R"sh(seq 9 | weir http -j1 --header-command 'mkdir once && echo K: v' "$API/{}?status=401"; arrivals 4)sh");
  EXPECT_EQ(out, "/1\n");
  EXPECT_THAT(err, HasSubstr("--header-command failed with exit code 1"));
}

TEST_F(logins, sign_a_request_for_aws_and_for_no_other_origin) {
  run(R"sh(start_api OTHER; sign=(--aws-sigv4 aws:amz:eu-west-1:sqs -u AKID:secret)
           fetch a "${sign[@]}" "$API/{}?echo" >signed
           fetch b -L "${sign[@]}" "$API/{}?status=302&header=Location:$OTHER/c?echo")sh");
  EXPECT_THAT(contents("signed"),
              testing::ContainsRegex("AWS4-HMAC-SHA256 Credential=AKID/[0-9]+/eu-west-1/sqs/"));
  EXPECT_THAT(out, HasSubstr("GET /c"));
  EXPECT_THAT(out, Not(HasSubstr("Authorization")));
}

TEST_F(logins, are_masked_where_v_shows_the_headers) {
  run(R"sh(fetch a -qvL -u ann:hush1 -H 'X-Api-Key: hush2' -H 'Accept: text/csv' \
             "$API/{}?token_=hush3&status=302&header=Location:/b?sig=%68ush4&header=Set-Cookie:session=%68ush5" 2>&1 | sed 's/%68ush//g')sh");
  EXPECT_THAT(out, HasSubstr("> Accept: text/csv\n"));
  EXPECT_THAT(out, HasSubstr("> Authorization: Basic ***\n"));
  EXPECT_THAT(out, HasSubstr("< HTTP/1.1 302 Scripted\n"));
  EXPECT_THAT(out, HasSubstr("> GET /b?sig=*** HTTP/1.1\n"));
  EXPECT_THAT(out, Not(HasSubstr("hush")));
}

}  // namespace
