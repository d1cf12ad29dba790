#include "process/run_step.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "exit_code.hpp"
#include "http/download.hpp"
#include "input/command_template.hpp"
#include "input/path_template.hpp"
#include "process/command_action.hpp"

namespace cli {
namespace {

std::optional<path_template> parse_output_path(const std::optional<std::string>& text,
                                               template_set& templates) {
  if (text.value_or("-") == "-") return std::nullopt;
  const std::optional<int> number = descriptor_named_by(*text);
  if (number == STDOUT_FILENO) return std::nullopt;
  if (number) {
    throw fatal_error(exit_code::bad_usage, "-o names a file; for a descriptor, redirect weir's output");
  }
  path_template path{*text, templates};
  std::error_code absent;
  if (text->ends_with('/') || (!path.has_placeholder() && std::filesystem::is_directory(*text, absent))) {
    throw fatal_error(exit_code::bad_usage, "-o names a file, not a folder; try -o 'FOLDER/{/}'");
  }
  return path;
}

bool reads_a_field(const rule_option& rule) { return rule.condition.starts_with('.'); }

std::size_t bytes_in_exec(const std::vector<std::string>& words) {
  std::size_t bytes = 0;
  for (const std::string& word : words) bytes += size_in_exec(word);
  return bytes;
}

class run_step final : public step {
 public:
  run_step(const run_options& run, const batch_options& options, template_set& templates, printer& to)
      : command_(run.command, run.allows_dash, templates),
        output_(parse_output_path(run.output, templates)),
        setting_{options.output,
                 {options.rules, work_kind::run},
                 std::ranges::any_of(options.rules, reads_a_field),
                 &to,
                 {options.limits.jobs, command_.name_varies()}} {}

  [[nodiscard]] std::unique_ptr<action> prepare(const item& input) override {
    std::optional<std::string> file = output_ ? std::optional{output_->expand(input)} : std::nullopt;
    return std::make_unique<command_action>(setting_, input.text, command_.expand(input), std::move(file));
  }

  [[nodiscard]] double room_for(const item& input) const override {
    const split_command words = command_.split(input);
    const auto is_too_long = [](const std::string& word) { return word.size() >= longest_argument; };
    const std::size_t fixed = bytes_in_exec(words.before) + bytes_in_exec(words.after);
    const std::size_t room = setting_.processes.room_for_arguments();
    // An item that no command can take must not make others fail.
    if (room <= fixed || std::ranges::any_of(words.own, is_too_long)) return 1;
    return static_cast<double>(bytes_in_exec(words.own)) / static_cast<double>(room - fixed);
  }

  [[nodiscard]] std::unique_ptr<action> prepare_group(std::span<const item* const> items) override {
    split_command first = command_.split(*items.front());
    std::vector<std::string> arguments = std::move(first.before);
    std::string texts;
    for (const item* each : items) {
      std::ranges::move(command_.split(*each).own, std::back_inserter(arguments));
      texts.append(each == items.front() ? "" : "\n").append(each->text);
    }
    std::ranges::move(first.after, std::back_inserter(arguments));
    return std::make_unique<command_action>(setting_, std::move(texts), std::move(arguments));
  }

  [[nodiscard]] bool has_destinations() const override { return output_.has_value(); }

 private:
  static constexpr std::size_t longest_argument = std::size_t{128} << 10;  // Linux's MAX_ARG_STRLEN.

  command_template command_;
  std::optional<path_template> output_;
  run_setting setting_;
};

}  // namespace

std::unique_ptr<step> make_run_step(const batch_options& options, template_set& templates, printer& to) {
  return std::make_unique<run_step>(std::get<run_options>(options.work), options, templates, to);
}

}  // namespace cli
