#include "core/key_table.hpp"

namespace weir::detail {

using shelf = key_state::shelf;

key_state& key_table::use(std::string_view name) {
  auto found = keys_.find(name);
  if (found == keys_.end()) {
    auto made = std::make_unique<key_state>(name, rules_);
    const std::string_view own_name = made->name;
    found = keys_.emplace(own_name, std::move(made)).first;
  }
  key_state& key = *found->second;
  if (key.filed_on == shelf::idle) unfile(key);
  ++key.users;
  return key;
}

void key_table::refile(key_state& key, instant now) {
  if (key.users == 0) {
    unfile(key);
    const instant forgettable = key.limits.forgettable_at();
    if (forgettable <= now) return erase(key);
    key.timed_place = idle_.emplace_hint(idle_.end(), forgettable, &key);
    key.filed_on = shelf::idle;
    return;
  }

  const entry* first = key.waiting.front();
  const instant opens = first != nullptr && key.limits.fits(*first) ? key.limits.opens_at() : never;
  if (opens <= now && key.is_held_elsewhere) {
    unfile(key);
    ++held_elsewhere_;
    key.filed_on = shelf::elsewhere;
    return;
  }
  if (opens <= now && key.filed_on == shelf::open && key.open_place->first == turn_of(*first)) return;

  unfile(key);
  if (opens <= now) {
    key.open_place = open_.emplace_hint(open_.end(), turn_of(*first), &key);
    key.filed_on = shelf::open;
  } else if (opens != never) {
    key.timed_place = sleeping_.emplace_hint(sleeping_.end(), opens, &key);
    key.filed_on = shelf::sleeping;
  }
}

void key_table::advance(instant now) {
  for (key_state::by_time* timed : {&sleeping_, &idle_}) {
    while (!timed->empty() && timed->begin()->first <= now) refile(*timed->begin()->second, now);
  }
}

void key_table::unfile(key_state& key) noexcept {
  switch (key.filed_on) {
    case shelf::none: break;
    case shelf::open: open_.erase(key.open_place); break;
    case shelf::sleeping: sleeping_.erase(key.timed_place); break;
    case shelf::idle: idle_.erase(key.timed_place); break;
    case shelf::elsewhere: --held_elsewhere_; break;
  }
  key.filed_on = shelf::none;
}

void key_table::erase(const key_state& key) {
  keys_.erase(keys_.find(key.name));
  // A hash table keeps its buckets until it is told otherwise.
  if (keys_.bucket_count() > 1024 && keys_.size() < keys_.bucket_count() / 16) keys_.rehash(0);
}

}  // namespace weir::detail
