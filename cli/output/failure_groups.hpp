#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

/// Failures by reason. Reasons that differ only in their ids and long numbers count as one.
class failure_groups {
 public:
  void add(std::string_view reason, std::string_view item_name);

  /// A line for each of the largest groups, with its count and its first failure.
  [[nodiscard]] std::vector<std::string> lines() const;

 private:
  struct group {
    std::uint64_t count = 0;
    std::string reason;
    std::string example;
  };

  std::map<std::string, group> groups_;
  std::uint64_t total_ = 0;
};

}  // namespace cli
