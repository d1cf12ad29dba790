#include "run.hpp"

#include <algorithm>
#include <cstdint>
#include <exception>
#include <stop_token>

#include <fmt/core.h>
#include <weir/task_queue.hpp>

#include "input/command_template.hpp"
#include "input/item_reader.hpp"
#include "output/report.hpp"
#include "process/child.hpp"
#include "process/guardian.hpp"
#include "process/launcher.hpp"
#include "system/interrupts.hpp"

namespace cli {
namespace {

struct item_range {
  struct iterator {
    using value_type = item;
    using difference_type = std::ptrdiff_t;

    const item& operator*() const noexcept { return *range->current; }
    iterator& operator++() {
      range->current = range->reader->next();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const noexcept { return !range->current; }

    item_range* range;
  };

  iterator begin() { return ++iterator{this}; }
  static std::default_sentinel_t end() noexcept { return {}; }

  item_reader* reader;
  std::optional<item> current{};
};

/// How many items may run at once, and how many may be begun but not yet printed.
struct capacity {
  std::int64_t jobs;
  std::int64_t window;
};

// Both are bounded by the descriptors that the process may open.
capacity plan_capacity(const run_options& options) {
  constexpr std::int64_t reserved = 16;
  constexpr std::int64_t for_each_unprinted = 2;  // Its output, if that is large.
  constexpr std::int64_t for_each_job = 5 + (2 * for_each_unprinted);
  constexpr std::int64_t most_held_for_order = 400;

  const std::int64_t available = raise_descriptor_limit(reserved + (options.jobs * for_each_job)) - reserved;
  const std::int64_t jobs = std::clamp<std::int64_t>(available / for_each_job, 1, options.jobs);
  if (jobs < options.jobs) {
    say(fmt::format("running {} at once, since the limit on open files (ulimit -n) allows no more", jobs));
  }
  const std::int64_t spare = (available - (jobs * for_each_job)) / for_each_unprinted;
  return {jobs,
          (2 * jobs) + (options.keep_order ? std::clamp<std::int64_t>(spare, 0, most_held_for_order) : 0)};
}

finished_item run_item(const item& input, const command_template& command, const launcher& processes,
                       const std::stop_token& stop) {
  finished_item finished{.text = input.text};
  try {
    child running = processes.start(command.expand(input), input.text);
    finished.ending = running.wait(finished.out, finished.err, stop);
  } catch (const item_error& refused) {
    finished.ending.fault = refused.what();
  }
  return finished;
}

}  // namespace

exit_code run(const run_options& options) {
  input_options source{.file = options.arg_file, .format = std::nullopt};
  if (options.null_separated) source.format = input_format::null_separated;
  template_set templates{source};
  const command_template command{options.command, options.allow_dash, templates};
  item_reader items{source, templates};
  item_range all_items{&items};
  const capacity room = plan_capacity(options);
  guardian groups{static_cast<std::size_t>(room.jobs)};  // It forks, so it comes before any thread.
  const launcher processes{groups, command.name_varies()};
  report progress;

  weir::task_queue queue{room.jobs};
  const auto start_nothing_more = [&] {
    queue.clear();
    items.interrupt();
  };
  const auto stop_everything = [&] {
    queue.cancel();
    items.interrupt();
  };
  const interrupts signals{start_nothing_more, stop_everything};

  const auto work = [&](const item& input, const std::stop_token& stop) {
    try {
      return run_item(input, command, processes, stop);
    } catch (...) {
      start_nothing_more();  // Here, before the slot goes to the next item.
      throw;
    }
  };
  auto results = queue.stream(all_items, work, {.ordered = options.keep_order, .window = room.window});
  while (auto next = results.next(weir::blocking)) {
    if (next->result) {
      if (!progress.print(*next->result)) stop_everything();
    } else if (const std::exception_ptr fatal = next->result.error().exception()) {
      progress.note_fatal(fatal);
    }
  }
  return progress.close(signals.received(), options.quiet);
}

}  // namespace cli
