#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include <weir/stats.hpp>

#include "batch/tally.hpp"
#include "input/item_reader.hpp"
#include "output/live_line.hpp"
#include "output/printer.hpp"
#include "step.hpp"
#include "system/wakeup.hpp"

namespace cli {

/// Tells a person how the run is going, and what it waits for.
class monitor {
 public:
  monitor(const batch_options& options, const tally& counts, const item_reader& reader, printer& to);

  /// About ten times a second.
  void tick(const weir::queue_stats& queue, bool is_winding_down);

  void note_throttle(const attempt& refused, std::string_view key);
  /// Call once the repeat has been counted. Names the first few.
  void note_repeat(const step& work, const item& input);
  /// Takes the record of an item that an earlier run did, to see whether `>` has wiped its output.
  void note_earlier_output(std::string_view record);

  /// Removes the live line, and sums up.
  void close(bool has_met_fatal_error);

 private:
  struct sample {
    clock::time_point at;
    std::uint64_t ended;
  };

  void explain_wait(const weir::queue_stats& queue);
  void show_progress(std::string held_by);
  [[nodiscard]] std::string held_by_text(weir::hold cause) const;
  [[nodiscard]] std::optional<std::uint64_t> total() const;
  [[nodiscard]] double pace();

  const batch_options* options_;
  const tally* counts_;
  printer* to_;
  clock::time_point began_ = clock::now();
  bool is_closed_ = false;

  bool overwrites_output_ = overwrites_a_file(STDOUT_FILENO);
  bool is_output_missing_ = false;
  std::uint64_t truncated_outputs_ = 0;

  clock::time_point pause_ends_{};
  std::string paused_key_;

  std::uint64_t ended_when_seen_ = 0;
  clock::time_point stalled_since_ = began_;
  clock::time_point next_explanation_{};

  bool has_colour_;
  std::deque<sample> samples_;
  std::atomic<bool> is_drawing_{false};
  std::atomic<std::uint64_t> items_in_file_{0};
  std::jthread counter_;
};

}  // namespace cli
