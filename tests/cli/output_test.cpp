// Records, tags, lines as they come, and what a person reads.

#include <nlohmann/json.hpp>

#include "cli/shell.hpp"
#include "output/live_line.hpp"

namespace {

using nlohmann::json;
using output = shell;

TEST_F(output, a_json_record_has_every_field_and_takes_the_place_of_the_output) {
  EXPECT_EQ(run(R"(echo 'a "b"' | weir run -q --format json -- sh -c 'echo é; echo warned >&2; exit 3')"), 1);
  json record = json::parse(out);
  EXPECT_THAT(record["started"].get<std::string>(), testing::MatchesRegex(R"(20..-..-..T..:..:..\....Z)"));
  EXPECT_TRUE(record["ms"].is_number_unsigned());
  record.erase("started");
  record.erase("ms");
  EXPECT_EQ(
      record,
      json::parse(R"({"item": "a \"b\"", "status": "failed", "attempts": 1, "error": "exit 3", "exit": 3,
                                    "signal": null, "stdout": "é\n", "stderr": "warned\n"})"));
  EXPECT_EQ(err, "weir: failed: a \"b\": exit 3 (1 attempt)\n");
}

TEST_F(output, bytes_that_are_not_utf8_go_in_base64) {
  EXPECT_EQ(run(R"(printf 'a\xff\n' | weir run --format json -- printf '%s\303')"), 0);
  const json record = json::parse(out);
  EXPECT_EQ(record["item_base64"], "Yf8=");
  EXPECT_EQ(record["stdout_base64"], "Yf/D");
  EXPECT_EQ(record["error"], nullptr);
  EXPECT_FALSE(record.contains("item") || record.contains("stdout"));
}

TEST_F(output, a_large_record_is_whole_as_text_and_as_base64) {
  EXPECT_EQ(run("yes '€😀' | head -100000 > text; echo text | weir run --format json -- cat"), 0);
  std::string text;
  for (int line = 0; line < 100'000; ++line) text += "€😀\n";
  EXPECT_TRUE(json::parse(out)["stdout"] == text);
  EXPECT_EQ(
      run(R"sh(printf '\xff' >> text; echo text | weir run --format json -- cat | grep -o '"stdout_base64":"[^"]*' | cut -d'"' -f4 | base64 -d | cmp - text)sh"),
      0);
}

TEST_F(output, a_tag_comes_before_each_line_of_both_streams) {
  EXPECT_EQ(run(R"(printf 'a\nb\033\n' | weir run -qk --tag -- sh -c 'printf "1\n\n2"; echo 3 >&2')"), 0);
  EXPECT_EQ(out, "a\t1\na\t\na\t2\nb\\x1b\t1\nb\\x1b\t\nb\\x1b\t2\n");
  EXPECT_EQ(err, "a\t3\nb\\x1b\t3\n");
}

TEST_F(output, line_buffer_prints_whole_lines_while_the_command_runs) {
  EXPECT_EQ(run(R"(seq 2 | weir run --line-buffer --tag -- bash -c '
    if [ $1 = 1 ]; then printf "early\nhalf"; await grep -q between seen; printf " line"
    else await grep -q early seen; echo between; fi' _ {} > seen; cat seen)"),
            0);
  EXPECT_EQ(out, "1\tearly\n2\tbetween\n1\thalf line\n");
}

TEST_F(output, line_buffer_loses_nothing_to_a_slow_reader) {
  EXPECT_EQ(run(R"(echo 25000 | weir run -q --line-buffer -- seq | { sleep 2.5; cmp - <(seq 25000); })"), 0);
  EXPECT_EQ(err, "");
}

TEST_F(output, much_output_behind_one_slow_item_does_not_grow_memory) {
  EXPECT_EQ(
      run(R"(ulimit -n 64; seq 1500 | weir run -qkj4 -- bash -c '[ $1 = 1500 ] && touch last; [ $1 = 1 ] || exec head -c $((60000 + $1 % 2 * 5600)) /dev/zero
    await test -e last; awk "/VmHWM/ { print \$2 }" /proc/$PPID/status > peak' _ {} | wc -c; (($(<peak) < 40000)))"),
      0);
  EXPECT_EQ(out, std::to_string((1499 * 60'000) + (749 * 5600)) + "\n");
}

TEST_F(output, a_dry_run_prints_lines_that_a_shell_reads_back_and_runs_nothing) {
  EXPECT_EQ(run(R"sh(printf '%s\0' plain "O'Brien \$(x)" $'a\\\n\'b' > items
    weir run -0a items --dry-run -- touch > plan; wc -l < plan; ls
    weir run -0a items --dry-run -- printf '%s\0' | bash | cmp - items)sh"),
            0);
  EXPECT_EQ(out, "3\nitems\nplan\n");
}

TEST_F(output, the_summary_says_what_to_do_next) {
  EXPECT_EQ(run("echo x | weir run -- false"), 1);
  EXPECT_THAT(err, HasSubstr("--retries N"));
  EXPECT_EQ(run("echo x | weir run -- true"), 0);
  EXPECT_THAT(err, testing::MatchesRegex("weir: 1 succeeded, 0 failed in [0-9.]+s\n"));
}

TEST_F(output, a_terminal_gets_a_live_line_that_is_gone_at_the_end) {
  const std::string on_a_terminal =
      R"(script -qefc "stty cols 100; weir run -j1 -a items -- bash -c '[ \$1 != 1 ] && await grep -q runnin[g] screen' _ {}" screen)";
  EXPECT_EQ(run("seq 3 > items; export TERM=xterm; unset NO_COLOR; " + on_a_terminal), 1);
  EXPECT_THAT(out, HasSubstr(" running  "));
  EXPECT_THAT(out, HasSubstr("\r\x1b[Kweir: 2 succeeded, 1 failed"));
}

TEST_F(output, the_summary_knows_the_total_that_the_live_line_knew) {
  const std::string on_a_terminal =
      R"(script -qefc "stty cols 100; weir run -j1 --halt 1 -a items -- bash -c 'await grep -q /200[0] screen; false'" screen)";
  EXPECT_EQ(run("seq 2000 > items; export TERM=xterm; " + on_a_terminal), 1);
  EXPECT_THAT(out, HasSubstr("0 succeeded, 1 failed, 1999 left by --halt"));
}

TEST(live_line, fits_every_width_and_keeps_the_count_longest) {
  const cli::progress now{
      .done = 412, .failed = 3, .running = 5, .total = 1000, .per_second = 19.6, .held_by = "held by --rate"};
  for (std::size_t columns = 0; columns < 250; ++columns) {
    EXPECT_LE(cli::live_line(now, columns, false).size(), columns);
  }
  EXPECT_EQ(cli::live_line(now, 100, false),
            "[=====>        ]  412/1000 done  3 failed  5 running  19.6/s  30s left  held by --rate");
  EXPECT_EQ(cli::live_line(now, 35, false), "412/1000 done  3 failed  30s left");
  EXPECT_EQ(cli::live_line(now, 25, true), "412/1000 done  \x1b[31m3 failed\x1b[0m");
}

}  // namespace
