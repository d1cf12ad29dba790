#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "batch/item_context.hpp"
#include "output/printer.hpp"
#include "system/wakeup.hpp"

namespace cli {

/// Tells the user why weir slows down or waits: once, and not for every request that it concerns.
class notices {
 public:
  notices(const batch_options& options, const step& work, printer& to)
      : options_(&options), work_(&work), to_(&to) {}

  void note_attempt(const item_context& context, const weir::result<void>& made);

  /// How the other side failed, while the key is in an outage. Otherwise null.
  [[nodiscard]] const std::string* outage_of(const std::string& key) const;
  /// How long the key's quota stays spent, if that is long.
  [[nodiscard]] std::optional<seconds> quota_returns_in(const std::string& key) const;

 private:
  struct outage {
    std::string reason;
    clock::time_point began;
  };

  void note_spent_quotas(const item_context& context);
  void note_throttle(const item_context& context);
  void say(std::string message);

  const batch_options* options_;
  const step* work_;
  printer* to_;
  std::unordered_set<std::string> throttled_keys_;  // Only the first few.
  clock::time_point pause_ends_{};
  std::unordered_map<std::string, outage> outages_;  // By key.
  std::unordered_map<std::string, clock::time_point> spent_until_;
};

}  // namespace cli
