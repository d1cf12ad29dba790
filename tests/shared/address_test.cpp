#include "redis/address.hpp"

#include <gmock/gmock.h>

#include <cstdlib>

namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;
using weir::detail::redis::parse_url;

TEST(redis_url, gives_each_part_decoded) {
  const auto parsed = parse_url("rediss://m%65:p%2Fa:s@s@db.example:7000/3?name=a%20b");
  EXPECT_TRUE(parsed.tls);
  EXPECT_EQ(parsed.user, "me");
  EXPECT_EQ(parsed.password, "p/a:s@s");
  EXPECT_EQ(parsed.name, "a b");
  EXPECT_EQ(parsed.printable(), "rediss://db.example:7000/3?name=a%20b");
}

TEST(redis_url, has_defaults_and_takes_ipv6) {
  EXPECT_EQ(parse_url("redis://host?name=x").printable(), "redis://host:6379/0?name=x");
  EXPECT_EQ(parse_url("redis://[::1]/?name=x").host, "::1");
  EXPECT_EQ(parse_url("redis://[::1]:7?name=x").printable(), "redis://[::1]:7/0?name=x");
}

TEST(redis_url, has_other_schemes_and_names_sentinels) {
  EXPECT_EQ(parse_url("valkey://host?name=x").printable(), "redis://host:6379/0?name=x");
  EXPECT_EQ(parse_url("valkeys://host?name=x").printable(), "rediss://host:6379/0?name=x");
  EXPECT_EQ(parse_url("rediss+sentinel://:pw@a,[::1]:7/my%20db/2?name=x").printable(),
            "rediss+sentinel://a:26379,[::1]:7/my%20db/2?name=x");
}

TEST(redis_url, a_lone_word_before_the_host_is_the_password) {
  const auto parsed = parse_url("redis://secret@host?name=x");
  EXPECT_EQ(parsed.user + ':' + parsed.password, ":secret");
}

TEST(redis_url, takes_from_the_environment_only_what_it_lacks) {
  // NOLINTBEGIN(concurrency-mt-unsafe)
  setenv("WEIR_REDIS_USER", "user", 1);
  setenv("WEIR_REDIS_PASSWORD", "word", 1);
  const auto bare = parse_url("redis://host?name=x");
  const auto full = parse_url("redis://me:mine@host?name=x");
  const auto named = parse_url("redis://me@host?name=x");
  unsetenv("WEIR_REDIS_USER");
  unsetenv("WEIR_REDIS_PASSWORD");
  // NOLINTEND(concurrency-mt-unsafe)
  EXPECT_EQ(bare.user + ' ' + bare.password, "user word");
  EXPECT_EQ(full.user + ' ' + full.password, "me mine");
  EXPECT_EQ(named.user + ' ' + named.password, "me word");
}

TEST(redis_url, a_name_cannot_reach_other_keys) {
  EXPECT_EQ(parse_url("redis://host?name=a}:b{*%25").key("part"), "weir:{a%7D%3Ab%7B%2A%25}:part");
}

TEST(redis_url, a_bad_one_is_refused_with_its_cause_and_never_quoted) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"http://:secret@host?name=x", "must begin"},
      {"redis://:secret@host", "no name"},
      {"redis://:secret@host?name=", "no name"},
      {"redis://host?password=secret", "no name"},
      {"redis://host?name=x&password=secret", "no parameter"},
      {"redis://user:secret?name=x", "port"},
      {"redis://:secret@host:65536?name=x", "port"},
      {"redis://secret:@host?name=x", "no password"},
      {"redis+cluster://:secret@host?name=x", "must begin"},
      {"redis://:secret@a,b?name=x", "several hosts"},
      {"redis+sentinel://:secret@a,b?name=x", "primary's name"},
      {"redis+sentinel://:secret@a,,b/main?name=x", "host"},
      {"redis://user:1/2?name=secret@host", "ambiguous"},
      {"redis://:secret%@host?name=x", "hex digits"},
      {"redis://:secret%4@host?name=x", "hex digits"},
      {"redis://:secret@?name=x", "host"},
      {"redis://:secret@[::1?name=x", "IPv6"},
      {"redis://host/secret?name=x", "database"},
      {"redis://host?name=x#secret", "has a #"},
      {"redis://:secret@host?name=x\r", "line break"},
      {"redis://:secret@host?name=" + std::string(9000, 'x'), "longer"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT([&] { return parse_url(each.first); },
                ThrowsMessage<std::invalid_argument>(AllOf(HasSubstr(each.second), Not(HasSubstr("secret")))))
        << each.first;
  }
}

}  // namespace
