#pragma once

// `--results` with a state: keeps each item's output in the file exactly once.
//
// During a run the file only grows. Each write is a segment, which goes into the state's journal before its
// item or page is recorded as done. So after a kill, whatever lies beyond the journal's end belongs to
// nothing that is done, and is cut off. The segments' checksums tell the file from any other.
//
// A segment may be replaced by a later one, as when a failed row succeeds. At the end of a run the file is
// written anew if it has such segments, or if `-k` wants another order. The new file and its journal are made
// beside the old ones, and the file is renamed. After a kill there, the journal that fits the file is in
// force.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include <asio/awaitable.hpp>
#include <weir/store.hpp>

#include "input/item.hpp"
#include "options.hpp"
#include "output/output_file.hpp"
#include "output/spool.hpp"
#include "state/results_journal.hpp"
#include "state/results_order.hpp"

namespace cli {

/// Throws `fatal_error` if the file cannot be used, and `weir::error` if the store fails.
class results_file {
 public:
  /// Checks that the file is the state's, repairs what a crash left, and makes it standard output.
  results_file(const batch_options& options, const weir::store& items);

  /// Whether earlier runs have put results in a file.
  [[nodiscard]] static bool is_kept_by(const weir::store& items);

  /// Whether the file needs this header. Throws if it has another one.
  bool needs_header(std::string_view header);

  /// Call for each item, in input order.
  void note_read(const item& input);

  /// The item's last bytes, if its output is complete in the file though a kill kept it from being recorded
  /// as done.
  std::optional<spool> take_finished(const item& input);

  /// Call once the bytes are written. Their offset counts from the first byte that this run wrote.
  asio::awaitable<void> add(segment written);

  /// After the last write.
  void finish();

 private:
  /// What `weir.results` holds.
  struct status {
    int journal = 0;
    std::string phase = "closed";  // Or "open" during a run, or "replacing" while the file is renamed.
    std::string boot{};
    std::string name_digest{};
    std::string format_digest{};
  };

  /// What the journal says, as far as the file bears it out.
  struct contents {
    std::int64_t end = 0;
    std::uint64_t finished_items = 0;
    bool has_successes = false;
    bool is_whole = true;
  };

  [[nodiscard]] contents read_journal();
  void check(const contents& found, const status& stored) const;
  void copy_journal_up_to(std::int64_t end);
  void rewrite();
  void store_status(const char* phase);

  weir::store store_;
  output_file file_;
  bool keeps_order_;
  status status_;
  results_journal journal_;
  results_order order_;
  std::int64_t size_at_start_ = 0;
  bool may_need_rewrite_ = false;
  segment header_;
  std::unordered_map<std::string, segment> finished_;  // By key.
};

}  // namespace cli
