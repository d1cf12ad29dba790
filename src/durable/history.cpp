#include "durable/history.hpp"

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

namespace weir::detail::inline WEIR_ABI {
namespace {

// A call is stored just before it is made, so it is taken to be this much later.
constexpr std::chrono::milliseconds call_delay{50};

void post_history(store_thread& store, stored::history_entry entry) {
  store.post(std::move(entry), [](const stored::history_entry& /*same*/, const result<void>& /*status*/) {});
}

}  // namespace

void history_recorder::on_call(std::string_view key, std::int64_t cost, ticks window) {
  const auto length = std::chrono::ceil<std::chrono::milliseconds>(window) + call_delay;
  post_history(*store_, {.length = length, .cost = cost, .key = std::string{key}});
}

void history_recorder::on_pause(std::string_view key, instant now, instant until) {
  if (!key.empty() && key != last_key_) {
    last_key_ = key;
    key_paused_until_ = {};
  }
  instant& recorded = key.empty() ? queue_paused_until_ : key_paused_until_;
  if (until <= recorded) return;
  recorded = until;
  const auto length = std::chrono::ceil<std::chrono::milliseconds>(until - now);
  post_history(*store_, {.length = length, .key = std::string{key}});
}

std::shared_ptr<history_recorder> keep_history(store_thread& store, const queue_port& port) {
  auto recorder = std::make_shared<history_recorder>(store);
  if (!port.listen(recorder)) return recorder;
  const store_thread::history entries = store.earlier_history();
  if (!entries) return recorder;
  const auto now = std::chrono::steady_clock::now();
  for (const stored::history_entry& each : *entries) {
    if (each.cost) {
      port.restore_call(std::max<ticks>(now - each.at - call_delay, ticks::zero()), each.key, *each.cost);
    } else if (each.at + each.length > now) {
      port.restore_pause(each.at + each.length - now, each.key);
    }
  }
  return recorder;
}

}  // namespace weir::detail::inline WEIR_ABI
