#pragma once

// Keeps one item from replacing the file or upload of another, or a file that the run itself uses.
//
// Within a run, the first item of the input to name a destination has it. A state also remembers who wrote
// each one, for later runs and other workers. There, an item that has failed holds nothing, so that a
// corrected URL can take its file.

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <asio/awaitable.hpp>
#include <weir/store.hpp>

#include "options.hpp"
#include "step.hpp"
#include "system/temporary_map.hpp"

namespace cli {

struct claimed_destination {
  destination place;
  std::string key;               // Equal for all spellings of one place.
  std::filesystem::path folder;  // Absolute. Empty for an upload.
};

class destination_register {
 public:
  /// Make it once the state is open.
  destination_register(const batch_options& options, step& work, int input_descriptor);

  /// Call for each item, in input order. On a clash, gives the item a fault.
  std::vector<claimed_destination> claim(item& input);

  /// Call before the item's first attempt. Throws `item_error` on a clash.
  asio::awaitable<void> claim_in_state(const weir::store& items, const item& input,
                                       const claimed_destination& wanted) const;

 private:
  struct own_file {
    dev_t device;
    ino_t inode;
    const char* role;
  };

  /// Empty for what any number of items may write, such as /dev/null. Throws `item_error`.
  [[nodiscard]] std::optional<claimed_destination> resolve(destination place) const;

  step* work_;
  std::filesystem::path working_folder_;
  std::vector<own_file> own_files_;
  std::string state_path_;  // Empty without a state file.
  temporary_map owners_;
};

}  // namespace cli
