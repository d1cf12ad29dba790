#include "state/batch_state.hpp"

#include <utility>

#include "output/console.hpp"
#include "output/quoting.hpp"
#include "state/batch_label.hpp"
#include "state/listing.hpp"
#include "state/location.hpp"

namespace cli {

std::string repeat_warning(std::string_view item) {
  return "was under way when its process died, and may run twice: " + shortened(item);
}

batch_state::batch_state(const batch_options& options, const weir::redis_options& redis,
                         weir::task_queue& tasks)
    : is_shared(is_url(*options.state)),
      store(open_store(*options.state, redis)),
      // With a file, each crash was followed by somebody's choice to run again.
      queue(store, tasks,
            is_shared ? weir::durable_options{} : weir::durable_options{.max_crashes = INT64_MAX}),
      keeper(store,
             is_shared ? std::optional{std::chrono::ceil<clock::duration>(redis.lease)} : std::nullopt) {
  affix_label(store, options);
  if (is_shared) return;
  console to;  // At once, not through the printer: they must be named before they run.
  for_each_record(store, weir::item_state::pending, [&](const weir::record& each) {
    if (each.crashes != 0) to.say(repeat_warning(each.payload));
  });
}

asio::awaitable<void> batch_state::note_layout(input_format format, std::string header) const {
  const std::optional<std::string> separator =
      std::string(1, format == input_format::null_separated ? '\0' : '\n');
  const std::optional<std::string> above = std::move(header);
  (co_await store.put(separator_name, separator)).value();
  (co_await store.put(header_name, above)).value();
}

asio::awaitable<void> batch_state::note(const item& input, const outcome& ended) const {
  // Our claim has ended, so another worker may have run the item since.
  const auto left =
      ended.status == ending::interrupted ? weir::item_state::pending : weir::item_state::failed;
  co_await store.set_result(id_of(input), encode(ended, std::nullopt), left);
}

}  // namespace cli
