#include "state/batch_state.hpp"

#include <utility>

#include <fmt/core.h>

#include "output/console.hpp"
#include "output/quoting.hpp"
#include "state/batch_label.hpp"
#include "state/digest.hpp"
#include "state/listing.hpp"
#include "state/location.hpp"

namespace cli {
namespace {

// Where one process at a time runs, each crash was followed by somebody's choice to run again.
weir::durable_options crash_policy(const batch_options& options) {
  return is_url(*options.state) ? weir::durable_options{} : weir::durable_options{.max_crashes = INT64_MAX};
}

// With the attempt's start, so that a worker that has lost the item cannot touch its successor's.
std::string name_of_piece(const item& input, const outcome& ended, std::size_t index) {
  return fmt::format("weir.output/{}/{}/{}", digest_of(id_of(input)),
                     ended.started.time_since_epoch().count(), index);
}

}  // namespace

std::string repeat_warning(std::string_view item) {
  return "was under way when its process died, and may run twice: " + shortened(item);
}

batch_state::batch_state(const batch_options& options, const weir::redis_options& redis,
                         weir::task_queue& queue)
    : store_(open_store(*options.state, redis)), queue_(store_, queue, crash_policy(options)) {
  affix_label(store_, options);
}

void batch_state::name_repeats() {
  console to;  // At once, not through the printer: they must be named before they run.
  for_each_record(store_, weir::item_state::pending, [&](const weir::record& each) {
    if (each.crashes == 0) return;
    to.say(repeat_warning(each.payload));
    named_.insert(each.id);
  });
}

asio::awaitable<void> batch_state::note_layout(input_format format, std::string header) {
  const std::optional<std::string> separator =
      std::string(1, format == input_format::null_separated ? '\0' : '\n');
  const std::optional<std::string> above = std::move(header);
  (co_await store_.put(separator_name, separator)).value();
  (co_await store_.put(header_name, above)).value();
}

asio::awaitable<void> batch_state::note(const item& input, const outcome& ended) {
  return store_.set_result(id_of(input), encode(ended, std::nullopt));
}

asio::awaitable<unprinted_output> batch_state::keep(const item& input, const outcome& ended) {
  const attempt& last = ended.last;
  if (std::max(last.out.size(), last.err.size()) <= most_output_stored) co_return unprinted_output{};
  const unprinted_output kept{last.out.pieces(), last.err.pieces()};
  std::string scratch;
  for (std::size_t at = 0; at < kept.out_pieces + kept.err_pieces; ++at) {
    std::optional<std::string> piece{at < kept.out_pieces ? last.out.piece(at, scratch)
                                                          : last.err.piece(at - kept.out_pieces, scratch)};
    (co_await store_.put(name_of_piece(input, ended, at), std::move(piece))).value();
  }
  co_return kept;
}

asio::awaitable<std::optional<unprinted_output>> batch_state::recover(const item& input, outcome& into) {
  if (!recovered_.insert(digest_of(id_of(input))).second) co_return std::nullopt;
  const auto found = co_await store_.find(id_of(input));
  std::optional<stored_outcome> stored = decode(found->value().result);
  if (!stored || !stored->unprinted) co_return std::nullopt;
  into = std::move(stored->ended);
  const unprinted_output kept = *stored->unprinted;
  if (!std::exchange(into.is_truncated, false)) co_return kept;

  into.last.out = {};
  into.last.err = {};
  for (std::size_t at = 0; at < kept.out_pieces + kept.err_pieces; ++at) {
    const auto piece = co_await store_.get(name_of_piece(input, into, at));
    if (!*piece) co_return std::nullopt;
    (at < kept.out_pieces ? into.last.out : into.last.err).append(**piece);
  }
  into.last.out.shelve();
  into.last.err.shelve();
  co_return kept;
}

asio::awaitable<void> batch_state::note_printed(const item& input, const outcome& ended,
                                                unprinted_output kept) {
  co_await note(input, ended);
  const std::optional<std::string> nothing;
  for (std::size_t at = 0; at < kept.out_pieces + kept.err_pieces; ++at) {
    (co_await store_.put(name_of_piece(input, ended, at), nothing)).value();
  }
}

}  // namespace cli
