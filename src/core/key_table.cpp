#include "core/key_table.hpp"

#include <new>
#include <utility>

namespace weir::detail {

key_state::key_state(std::string_view key, const limiter_rules& rules) : name(key), limits(rules) {
  index maker;
  node = maker.extract(maker.emplace(turn{}, this));
}

key_state& key_table::use(std::string_view name) {
  auto found = keys_.find(name);
  if (found == keys_.end()) {
    auto made = std::make_unique<key_state>(name, rules_of(name));
    packed_.unpack(name, made->limits);
    const std::string_view own_name = made->name;
    found = keys_.emplace(own_name, std::move(made)).first;
  }
  key_state& key = *found->second;
  if (key.status == key_status::idle) unfile(key);
  ++key.users;
  return key;
}

void key_table::refile(key_state& key, instant now) noexcept {
  if (key.users == 0) return retire(key, now);

  const entry* first = key.waiting.front();
  if (first == nullptr) return unfile(key);
  if (key.limits.rejection(*first, now)) return file(key, key_status::rejecting, {});
  const bool may_start = key.awaited_retry == nullptr && key.limits.fits(*first);
  const instant opens = may_start ? key.limits.opens_at(*first) : never;
  if (opens == never) return unfile(key);
  if (opens > now) return file(key, key_status::sleeping, {opens.count(), 0});
  if (key.is_held_elsewhere) return file(key, key_status::held_elsewhere, {});
  file(key, key_status::open, key.waiting.front_turn());
}

void key_table::retire(key_state& key, instant now) noexcept {
  const instant forgettable = key.limits.forgettable_at();
  const bool has_own_rules = &key.limits.rules() != &rules_;
  if (forgettable > now && (has_own_rules || !packed_.try_pack(key.name, key.limits, now))) {
    const instant packable = key.limits.plain_at();
    return file(key, key_status::idle, {(packable > now ? packable : forgettable).count(), 0});
  }
  unfile(key);
  keys_.erase(keys_.find(key.name));
  // A hash table keeps its buckets until it is told otherwise.
  if (keys_.bucket_count() > 1024 && keys_.size() < keys_.bucket_count() / 16) {
    try {
      keys_.rehash(0);
    } catch (const std::bad_alloc&) {
      return;
    }
  }
}

void key_table::advance(instant now) {
  for (key_state::index* timed : {&sleeping_, &idle_}) {
    while (!timed->empty() && timed->begin()->first.rank <= now.count()) refile(*timed->begin()->second, now);
  }
  if (packed_.size() != 0) packed_.forget(now, rules_.longest_window());
}

void key_table::set_slack(ticks slack) noexcept {
  if (std::exchange(rules_.slack, slack) == slack) return;
  for (auto& [name, own] : own_rules_) own.slack = slack;
}

void key_table::set_limits(key_state& key, const key_limits& limits) {
  if (!limits.limit && limits.rates.empty() && limits.cost_rates.empty()) {
    key.limits.set_rules(rules_);
    own_rules_.erase(key.name);
    return;
  }
  limiter_rules own = rules_;
  if (limits.limit) own.limit = *limits.limit;
  if (!limits.rates.empty()) own.rates = limits.rates;
  if (!limits.cost_rates.empty()) own.cost_rates = limits.cost_rates;
  key.limits.set_rules(own_rules_.insert_or_assign(key.name, std::move(own)).first->second);
}

const limiter_rules& key_table::rules_of(std::string_view name) const noexcept {
  const auto found = own_rules_.find(name);
  return found != own_rules_.end() ? found->second : rules_;
}

key_state::index& key_table::index_for(key_status status) noexcept {
  switch (status) {
    case key_status::open: return open_;
    case key_status::sleeping: return sleeping_;
    case key_status::rejecting: return rejecting_;
    case key_status::held_elsewhere: return held_elsewhere_;
    default: return idle_;
  }
}

void key_table::file(key_state& key, key_status status, turn place) noexcept {
  if (key.status == status && key.place->first == place) return;
  unfile(key);
  key_state::index& filed = index_for(status);
  key.node.key() = place;
  key.place = filed.insert(filed.end(), std::move(key.node));
  key.status = status;
}

void key_table::unfile(key_state& key) noexcept {
  if (key.status == key_status::unfiled) return;
  key.node = index_for(std::exchange(key.status, key_status::unfiled)).extract(key.place);
}

}  // namespace weir::detail
