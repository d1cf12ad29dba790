#pragma once

#include <array>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "options.hpp"
#include "output/printer.hpp"
#include "process/launcher.hpp"
#include "rules/rule_set.hpp"
#include "step.hpp"

namespace cli {

class download;

/// What all the commands of a run share.
struct run_setting {
  output_options output;
  rule_set rules;
  bool rules_read_output = false;
  printer* to = nullptr;
  launcher processes;
  bool needs_reaper = launcher::adopts_orphans();
};

/// Runs one command, for an item or for the items of `-n`.
class command_action final : public action {
 public:
  /// `item_text` goes into WEIR_ITEM, tags and notices. `file` takes the standard output of a success.
  command_action(run_setting& setting, std::string item_text, std::vector<std::string> arguments,
                 std::optional<std::string> file = std::nullopt)
      : setting_(&setting),
        item_text_(std::move(item_text)),
        arguments_(std::move(arguments)),
        file_(std::move(file)) {}

  [[nodiscard]] std::string describe() const override;
  [[nodiscard]] std::vector<destination> destinations() const override;
  asio::awaitable<weir::result<void>> perform(attempt& made, std::stop_token stop) override;

 private:
  asio::awaitable<weir::result<void>> run_command(attempt& made, download* saved, std::stop_token stop);
  asio::awaitable<void> collect(stream which, std::string_view bytes, attempt& made, download* saved);
  asio::awaitable<void> print_whole_lines(stream which, std::string_view bytes);
  spool& unfinished_line(stream which);

  run_setting* setting_;
  std::string item_text_;
  std::vector<std::string> arguments_;
  std::optional<std::string> file_;
  // For `--line-buffer`.
  std::array<spool, 2> unfinished_lines_;
  bool has_lost_lines_ = false;
};

}  // namespace cli
