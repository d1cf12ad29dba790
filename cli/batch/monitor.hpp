#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include <weir/task_queue.hpp>

#include "batch/queue_watch.hpp"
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
  monitor(const batch_options& options, const step& work, const tally& counts, const queue_watch& watch,
          const item_reader& reader, printer& to);

  /// About ten times a second.
  void tick(const weir::task_queue& queue, bool is_winding_down);

  void note_quotas(const std::vector<weir::quota>& quotas);
  /// Call once the repeat has been counted. Names the first few.
  void note_repeat(const item& input);
  /// Takes the record of an item that an earlier run did, to see whether `>` has wiped its output.
  void note_earlier_output(std::string_view record);

  /// Removes the live line, and sums up.
  void close(bool has_met_fatal_error);

 private:
  struct sample {
    clock::time_point at;
    std::uint64_t ended;
  };

  void explain_wait(const weir::task_queue& tasks);
  void show_progress(std::string held_by);
  [[nodiscard]] std::string held_by_text() const;
  [[nodiscard]] std::optional<std::uint64_t> total() const;
  [[nodiscard]] double pace();

  const batch_options* options_;
  const step* work_;
  const tally* counts_;
  const queue_watch* watch_;
  printer* to_;
  clock::time_point began_ = clock::now();
  bool is_closed_ = false;

  bool overwrites_output_ = overwrites_a_file(STDOUT_FILENO);
  bool is_output_missing_ = false;
  std::uint64_t truncated_outputs_ = 0;

  std::optional<weir::quota> quota_;  // The tightest of the latest reply that had any.
  bool has_explained_quota_ = false;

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
