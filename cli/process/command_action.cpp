#include "process/command_action.hpp"

#include <sys/wait.h>

#include <chrono>
#include <cstddef>
#include <cstring>

#include <fmt/core.h>
#include <asio/co_spawn.hpp>
#include <asio/detached.hpp>

#include "exit_code.hpp"
#include "http/download.hpp"
#include "input/json_body.hpp"
#include "output/item_output.hpp"
#include "output/quoting.hpp"
#include "process/child.hpp"

namespace cli {
namespace {

std::string how_it_ended(const attempt& made) {
  if (made.exit) return fmt::format("exit {}", *made.exit);
  const char* name = ::sigabbrev_np(*made.signal);
  return fmt::format("killed by signal {}{}", *made.signal,
                     name != nullptr ? fmt::format(" (SIG{})", name) : "");
}

asio::awaitable<void> keep_reaping(const launcher& processes) {
  wakeup timer{co_await asio::this_coro::executor};
  for (;;) {
    co_await timer.wait(clock::now() + std::chrono::milliseconds{50});
    processes.reap_orphans();
  }
}

}  // namespace

std::string command_action::describe() const {
  std::string line;
  for (const std::string& argument : arguments_) {
    line.append(line.empty() ? "" : " ").append(shell_quoted(argument));
  }
  return file_ ? line + " > " + shell_quoted(*file_) : line;
}

std::vector<destination> command_action::destinations() const {
  if (!file_) return {};
  return {{.is_file = true, .name = *file_}};
}

asio::awaitable<weir::result<void>> command_action::perform(attempt& made, std::stop_token stop) {
  std::optional<download> saved;
  if (file_) saved.emplace(*file_, std::nullopt);
  weir::result<void> ran = co_await run_command(made, saved ? &*saved : nullptr, std::move(stop));
  if (saved) made.out = {};
  if (saved && ran) saved->keep();
  co_return ran;
}

asio::awaitable<weir::result<void>> command_action::run_command(attempt& made, download* saved,
                                                                std::stop_token stop) {
  const asio::any_io_executor loop = co_await asio::this_coro::executor;
  if (std::exchange(setting_->needs_reaper, false)) {
    asio::co_spawn(loop, keep_reaping(setting_->processes), asio::detached);
  }
  child running{loop, setting_->processes.start(arguments_, item_text_, made.number)};
  made.was_streamed = setting_->output.is_line_buffered;
  const child::output_sink sink = [&](stream which, std::string_view bytes) {
    return collect(which, bytes, made, saved);
  };
  const child::exit_report ended = co_await running.wait(sink, stop);

  for (const stream which : {stream::out, stream::err}) {
    if (!unfinished_line(which).empty()) co_await print_whole_lines(which, "\n");
  }
  if (has_lost_lines_) throw fatal_error(exit_code::cannot_go_on, "output was lost");
  if (ended.left_processes) {
    setting_->to->say(shortened(item_text_) + ": stopped background processes that kept its output open");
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

asio::awaitable<void> command_action::collect(stream which, std::string_view bytes, attempt& made,
                                              download* saved) {
  if (saved != nullptr && which == stream::out) {
    saved->append(bytes);
    if (setting_->rules_read_output && made.out.size() <= largest_json_body) made.out.append(bytes);
    co_return;
  }
  spool& kept = which == stream::out ? made.out : made.err;
  const bool is_streamed = setting_->output.is_line_buffered;
  if (!is_streamed || kept.size() <= most_output_stored) kept.append(bytes);
  if (is_streamed) co_await print_whole_lines(which, bytes);
}

asio::awaitable<void> command_action::print_whole_lines(stream which, std::string_view bytes) {
  spool& waiting = unfinished_line(which);
  const std::size_t printable = bytes.rfind('\n') + 1;
  if (printable != 0) {
    waiting.append(bytes.substr(0, printable));
    const spool lines = std::exchange(waiting, {});
    const auto tag = setting_->output.is_tagged ? std::optional<std::string_view>{item_text_} : std::nullopt;
    const printer::writing write = [&](console& to) { write_lines(to, which, lines, tag); };
    if (!co_await setting_->to->print(write)) has_lost_lines_ = true;
  }
  waiting.append(bytes.substr(printable));
}

spool& command_action::unfinished_line(stream which) {
  return unfinished_lines_.at(static_cast<std::size_t>(which));
}

}  // namespace cli
