#include "process/run_step.hpp"

#include <sys/wait.h>

#include <array>
#include <cstring>
#include <utility>

#include <fmt/core.h>
#include <asio/co_spawn.hpp>
#include <asio/detached.hpp>

#include "input/command_template.hpp"
#include "output/item_output.hpp"
#include "output/quoting.hpp"
#include "process/child.hpp"
#include "process/launcher.hpp"
#include "rules/rule_set.hpp"

namespace cli {
namespace {

std::string how_it_ended(const attempt& made) {
  if (made.exit) return fmt::format("exit {}", *made.exit);
  const char* name = ::sigabbrev_np(*made.signal);
  return fmt::format("killed by signal {}{}", *made.signal,
                     name != nullptr ? fmt::format(" (SIG{})", name) : "");
}

struct run_setting {
  output_options output;
  rule_set rules;
  printer* to;
  launcher processes;
  bool needs_reaper = launcher::adopts_orphans();
};

asio::awaitable<void> keep_reaping(const launcher& processes) {
  wakeup timer{co_await asio::this_coro::executor};
  for (;;) {
    co_await timer.wait(clock::now() + std::chrono::milliseconds{50});
    processes.reap_orphans();
  }
}

class command_action final : public action {
 public:
  command_action(run_setting& setting, const item& input, std::vector<std::string> arguments)
      : setting_(&setting), input_(&input), arguments_(std::move(arguments)) {}

  [[nodiscard]] std::string describe() const override {
    std::string line;
    for (const std::string& argument : arguments_) {
      line.append(line.empty() ? "" : " ").append(shell_quoted(argument));
    }
    return line;
  }

  asio::awaitable<weir::result<void>> perform(attempt& made, std::stop_token stop) override {
    const asio::any_io_executor loop = co_await asio::this_coro::executor;
    if (std::exchange(setting_->needs_reaper, false)) {
      asio::co_spawn(loop, keep_reaping(setting_->processes), asio::detached);
    }
    child running{loop, setting_->processes.start(arguments_, input_->text, made.number)};
    made.was_streamed = setting_->output.is_line_buffered;
    const child::output_sink sink = [&](stream which, std::string_view bytes) {
      return collect(which, bytes, which == stream::out ? made.out : made.err);
    };
    const child::exit_report ended = co_await running.wait(sink, stop);

    for (const stream which : {stream::out, stream::err}) {
      if (!unfinished_line(which).empty()) co_await print_whole_lines(which, "\n");
    }
    if (has_lost_lines_) throw fatal_error(exit_code::cannot_go_on, "output was lost");
    if (ended.left_processes) {
      setting_->to->say(shortened(input_->text) + ": stopped background processes that kept its output open");
    }
    if (WIFEXITED(ended.wait_status)) made.exit = WEXITSTATUS(ended.wait_status);
    if (WIFSIGNALED(ended.wait_status)) made.signal = WTERMSIG(ended.wait_status);
    if (ended.wanted_terminal) {
      co_return weir::fail_permanently(
          "it tried to use the terminal, as for a password; give it a way that needs no prompt");
    }
    // A command that answers TERM with exit 0 has still not done its work.
    if (ended.was_stopped) co_return weir::fail(how_it_ended(made));
    if (const std::optional<rule_match> matched = setting_->rules.match(made.exit, made.out, made.err)) {
      co_return apply_rule(*matched, how_it_ended(made), made);
    }
    if (made.exit != 0) co_return weir::fail(how_it_ended(made));
    co_return weir::result<void>{};
  }

 private:
  asio::awaitable<void> collect(stream which, std::string_view bytes, spool& kept) {
    const bool is_streamed = setting_->output.is_line_buffered;
    if (!is_streamed || kept.size() <= most_output_stored) kept.append(bytes);
    if (is_streamed) co_await print_whole_lines(which, bytes);
  }

  asio::awaitable<void> print_whole_lines(stream which, std::string_view bytes) {
    spool& waiting = unfinished_line(which);
    const std::size_t printable = bytes.rfind('\n') + 1;
    if (printable != 0) {
      waiting.append(bytes.substr(0, printable));
      const spool lines = std::exchange(waiting, {});
      const auto tag =
          setting_->output.is_tagged ? std::optional<std::string_view>{input_->text} : std::nullopt;
      const printer::writing write = [&](console& to) { write_lines(to, which, lines, tag); };
      if (!co_await setting_->to->print(write)) has_lost_lines_ = true;
    }
    waiting.append(bytes.substr(printable));
  }

  spool& unfinished_line(stream which) { return unfinished_lines_.at(static_cast<std::size_t>(which)); }

  run_setting* setting_;
  const item* input_;
  std::vector<std::string> arguments_;
  // For `--line-buffer`.
  std::array<spool, 2> unfinished_lines_;
  bool has_lost_lines_ = false;
};

class run_step final : public step {
 public:
  run_step(const run_options& run, const batch_options& options, template_set& templates, printer& to)
      : command_(run.command, run.allows_dash, templates),
        setting_{options.output,
                 {options.rules, work_kind::run},
                 &to,
                 {options.limits.jobs, command_.name_varies()}} {}

  [[nodiscard]] std::unique_ptr<action> prepare(const item& input) override {
    return std::make_unique<command_action>(setting_, input, command_.expand(input));
  }

  [[nodiscard]] bool has_destinations() const override { return false; }

 private:
  command_template command_;
  run_setting setting_;
};

}  // namespace

std::unique_ptr<step> make_run_step(const batch_options& options, template_set& templates, printer& to) {
  return std::make_unique<run_step>(std::get<run_options>(options.work), options, templates, to);
}

}  // namespace cli
