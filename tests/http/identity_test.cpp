#include "http/command_identity.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include <gtest/gtest.h>

namespace {

// States that exist hold hashes of these very bytes.
TEST(command_identity, never_changes) {
  EXPECT_EQ(cli::command_identity({.url = "h/{}", .data = {"a=1", "b={}"}, .output = "o/{}"}),
            "method 4 POST\nurl 4 h/{}\ndata 3 a=1\ndata 4 b={}\noutput 4 o/{}\n");
  EXPECT_EQ(cli::command_identity({.method = "PATCH", .json = "[{}]"}), "method 5 PATCH\njson 4 [{}]\n");
  EXPECT_EQ(cli::command_identity({.form = {"f=@{}"}}), "method 4 POST\nform 5 f=@{}\n");
  EXPECT_EQ(cli::command_identity({.upload = "{}"}), "method 3 PUT\nupload 2 {}\n");
}

TEST(command_identity, leaves_out_headers_and_credentials) {
  EXPECT_EQ(
      cli::command_identity({.url = "https://me:secret@h/a@b", .headers = {"Key: 1"}, .user = "me:secret"}),
      cli::command_identity({.url = "https://h/a@b"}));
}

TEST(command_identity, follows_the_text_of_a_body_file) {
  const std::string path = testing::TempDir() + "weir-body-" + std::to_string(::getpid());
  const auto identity_with = [&](const char* text) {
    std::ofstream{path} << text;
    return cli::command_identity({.data = {"@" + path}});
  };
  EXPECT_NE(identity_with("a=1"), identity_with("a=2"));
  EXPECT_EQ(identity_with("a=1"), identity_with("a=1\r\n"));
  std::filesystem::remove(path);
}

}  // namespace
