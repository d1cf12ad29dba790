#include "output/failure_groups.hpp"

#include <algorithm>
#include <cstddef>
#include <tuple>

#include <fmt/core.h>

#include "output/quoting.hpp"

namespace cli {
namespace {

// The words of a reason, without those that have a digit. A status or an exit code stays.
std::string kind_of_failure(std::string_view reason) {
  std::string kind;
  std::string_view before;
  while (!reason.empty()) {
    const std::string_view word = reason.substr(0, reason.find(' '));
    const bool is_code = before == "HTTP" || before == "exit" || before == "signal";
    if (is_code || word.find_first_of("0123456789") == std::string_view::npos) kind.append(word) += ' ';
    reason.remove_prefix(std::min(word.size() + 1, reason.size()));
    before = word;
  }
  return kind;
}

}  // namespace

void failure_groups::add(std::string_view reason, std::string_view item_name) {
  constexpr std::size_t most_groups = 1000;
  ++total_;
  std::string own_words{reason};
  // A server often quotes the item that it refuses.
  const std::size_t quoted = own_words.find(item_name, own_words.find(": "));
  if (quoted != std::string::npos && kind_of_failure(item_name).size() > 1) {
    own_words.erase(quoted, item_name.size());
  }
  const std::string kind = kind_of_failure(own_words);
  if (groups_.size() == most_groups && !groups_.contains(kind)) return;
  group& found = groups_[kind];
  if (found.count++ == 0) found = {1, std::string{reason}, std::string{item_name}};
}

std::vector<std::string> failure_groups::lines() const {
  constexpr std::size_t most_lines = 10;
  std::vector<const group*> largest;
  largest.reserve(groups_.size());
  for (const auto& [kind, each] : groups_) largest.push_back(&each);
  std::ranges::sort(largest, [](const group* left, const group* right) {
    return std::tie(right->count, left->reason) < std::tie(left->count, right->reason);
  });
  largest.resize(std::min(largest.size(), most_lines));

  std::vector<std::string> all;
  const std::size_t width = std::to_string(total_).size();
  std::uint64_t others = total_;
  for (const group* each : largest) {
    all.push_back(
        escaped(fmt::format("  {:>{}}  {} (such as {})", each->count, width, each->reason, each->example)));
    others -= each->count;
  }
  if (others != 0) all.push_back(fmt::format("  {:>{}}  for other reasons", others, width));
  return all;
}

}  // namespace cli
