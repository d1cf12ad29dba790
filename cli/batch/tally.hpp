#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <weir/record.hpp>

#include "options.hpp"
#include "output/failure_groups.hpp"
#include "output/outcome.hpp"

namespace cli {

struct tally {
  std::uint64_t read = 0;
  bool has_read_all = false;
  bool was_halted = false;
  bool has_retryable_failure = false;
  std::uint64_t running = 0;
  std::uint64_t throttles = 0;

  std::uint64_t succeeded = 0;
  std::uint64_t failed = 0;
  std::uint64_t interrupted = 0;
  std::uint64_t repeats = 0;  // Items that the input has already had.
  /// By an earlier run or another worker.
  std::uint64_t already_done = 0;
  std::uint64_t already_failed = 0;
  std::uint64_t done_earlier = 0;  // Among `already_done`.

  failure_groups failures;

  void count(const outcome& ended) noexcept;
  void count_skipped(const weir::record& found) noexcept;

  [[nodiscard]] std::uint64_t ended() const noexcept {
    return succeeded + failed + repeats + already_done + already_failed;
  }
  [[nodiscard]] bool is_all_done() const noexcept {
    return has_read_all && succeeded + repeats + already_done == read;
  }

  [[nodiscard]] std::string summary(seconds took, std::optional<std::uint64_t> total) const;

  /// What to do about the items that have not succeeded.
  [[nodiscard]] std::string advice(const batch_options& options, bool overwrites_output) const;
};

/// For a resumed run whose `>` has emptied the file of the earlier ones. The state has only the beginning of
/// `truncated` outputs.
std::string missing_output_warning(const batch_options& options, std::uint64_t truncated);

}  // namespace cli
