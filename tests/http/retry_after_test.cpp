#include "http/retry_after.hpp"

#include <gtest/gtest.h>

namespace {

using namespace std::chrono_literals;

std::optional<std::chrono::seconds> pause_for(std::string_view value, std::string_view date = "") {
  constexpr std::chrono::sys_seconds now = std::chrono::sys_days{2030y / 1 / 1} + 10s;
  return cli::parse_retry_after(value, date, now);
}

TEST(retry_after, reads_seconds) {
  EXPECT_EQ(pause_for("0"), 0s);
  EXPECT_EQ(pause_for("120"), 120s);
  EXPECT_EQ(pause_for("007"), 7s);
}

TEST(retry_after, rounds_a_fraction_up) {
  EXPECT_EQ(pause_for("1.25"), 2s);
  EXPECT_EQ(pause_for("3.000"), 3s);
}

TEST(retry_after, measures_each_form_of_date_against_the_date_of_the_reply) {
  for (const char* value :
       {"Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:37 1994"}) {
    EXPECT_EQ(pause_for(value, "Sun, 06 Nov 1994 08:49:07 GMT"), 30s) << value;
  }
}

TEST(retry_after, measures_against_the_clock_without_a_readable_date) {
  EXPECT_EQ(pause_for("Tue, 01 Jan 2030 00:01:00 GMT"), 50s);
  EXPECT_EQ(pause_for("Tue, 01 Jan 2030 00:01:00 GMT", "today"), 50s);
}

TEST(retry_after, takes_a_past_date_for_no_pause) {
  EXPECT_EQ(pause_for("Sun, 06 Nov 1994 08:49:37 GMT"), 0s);
}

TEST(retry_after, caps_what_would_overflow) {
  EXPECT_EQ(pause_for(std::string(400, '9') + ".5"), cli::longest_retry_after);
  EXPECT_EQ(pause_for("Fri, 31 Dec 9999 23:59:59 GMT"), cli::longest_retry_after);
}

TEST(retry_after, reads_nothing_from_garbage) {
  for (const char* value :
       {"", "-5", "+5", "soon", "5s", "1e3", "0x10", ".", "1.2.3", "5 5", "Sun, 99 Nov"}) {
    EXPECT_EQ(pause_for(value), std::nullopt) << value;
  }
}

}  // namespace
