#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// CLI11 is slow to compile, so only heading.cpp and flags.cpp include it.
namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace cli {

using word = const std::string&;

/// A flag that has been declared, and its rules.
class declared_flag {
 public:
  explicit declared_flag(CLI::Option* option) : option_(option) {}

  declared_flag needs(declared_flag other);
  declared_flag excludes(declared_flag other);
  /// Makes it a usage error to give the flag twice.
  declared_flag once();

 private:
  CLI::Option* option_;
};

/// Declares flags under one heading of `--help`. Values are read as plain text, since CLI11 takes 010 for
/// octal and splits [a,b].
class heading {
 public:
  heading(CLI::App& command, std::string title) : command_(&command), title_(std::move(title)) {}

  declared_flag flag(word names, word meaning, std::function<void()> set);
  declared_flag flag(word names, bool& is_set, word meaning);

  /// Calls `take` for each occurrence. A `std::invalid_argument` from it is a usage error.
  declared_flag value(word names, word kind, word meaning, std::function<void(word)> take);
  declared_flag value(word names, word kind, word meaning, std::optional<std::string>& last);
  declared_flag value(word names, word kind, word meaning, std::vector<std::string>& all);

 private:
  CLI::App* command_;
  std::string title_;
};

}  // namespace cli
