#include "redis/store_session.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <iterator>
#include <utility>

namespace weir::detail::redis {
namespace {

// The script's KEYS, each with the format that brought it. The first holds the format, so its name must stay.
constexpr std::array store_keys{"store",           "store:1:items",    "store:1:ids",     "store:1:payloads",
                                "store:1:results", "store:1:order",    "store:1:backlog", "store:1:failed",
                                "store:1:workers", "store:1:claims",   "store:1:replies", "store:1:values",
                                "store:2:options", "store:2:progress", "store:2:history"};

// clang-format off
constexpr std::string_view store_script =
#include "store_open.lua.inc"
#include "store_items.lua.inc"
#include "store_requests.lua.inc"
#include "store_batch.lua.inc"
    ;
// clang-format on

std::vector<command> joined_into_batches(std::vector<command> entries) {
  std::vector<command> batches;
  std::size_t bytes = 0;
  for (command& entry : entries) {
    if (batches.empty() || batches.back().size() >= most_words_in_script || bytes >= most_bytes_in_script) {
      batches.emplace_back();
      bytes = 0;
    }
    for (const std::string& word : entry) bytes += word.size();
    std::ranges::move(entry, std::back_inserter(batches.back()));
  }
  return batches;
}

}  // namespace

store_session::store_session(endpoint where)
    : link_(std::move(where)), lease_(to_ticks(link_.where().options.lease), [this] { report_loss(); }) {
  for (const char* part : store_keys) keys_.push_back(link_.where().server.key(part));
  link_.await_ready([&](connection& server) {
    if (is_read_only()) {
      token_ = call(server, "read").at(2).text;
      return;
    }
    measure_round_trip(server);
    join(server);
  });
}

// If this fails, the lease runs out by itself.
store_session::~store_session() {
  try {
    if (!is_read_only() && !is_broken_) {
      link_.insist([&](connection& server) {
        if (has_unsynced_writes_) {
          deliver(server, {});
          await_replica(server);
        }
        lease_.end();
        call(server, "leave");
      });
    }
  } catch (const error&) {  // NOLINT(bugprone-empty-catch)
  }
  lease_.end();
}

std::vector<reply> store_session::send(const command& requests, const std::stop_token& closing) {
  std::vector<reply> answers;
  const auto exchange = [&](connection& server) {
    answers = is_read_only() ? call(server, "read", requests) : deliver(server, requests);
  };
  persist(exchange, closing);
  return answers;
}

void store_session::keep_for_recovery(const command& requests) {
  if (requests.empty()) return;
  log_.append(mark_, requests);
  has_unsynced_writes_ = true;
}

void store_session::sync(const std::stop_token& closing) {
  const auto wait = [&](connection& server) {
    if (answered_on_ != link_.connections_made()) deliver(server, {});
    await_replica(server);
  };
  if (has_unsynced_writes_) persist(wait, closing);
}

// Several times, so that a busy machine is not taken for a distant one.
void store_session::measure_round_trip(connection& server) {
  for (int pings = 0; pings < 4 && round_trip() > std::chrono::milliseconds{1}; ++pings) {
    const link::clock::time_point sent = link::clock::now();
    server.call({"PING"});
    round_trip_ = std::min(round_trip(), link::clock::now() - sent);
  }
}

void store_session::persist(const link::work& task, const std::stop_token& closing) {
  is_broken_ = true;
  if (!link_.persist(task, closing)) throw link_.where().unavailable("was away when the store was closed");
  is_broken_ = false;
}

// A replica that is too slow is not waited for, so that it cannot cost us the lease.
void store_session::await_replica(connection& server) {
  using namespace std::chrono_literals;
  if (const link::clock::time_point now = link::clock::now(); now >= replicas_known_until_) {
    has_replica_ = server.try_call({"INFO", "replication"}).text.find("state=online") != std::string::npos;
    replicas_known_until_ = now + 5s;
  }
  const ticks longest = std::min<ticks>(to_ticks(link_.where().options.lease) / 6, 500ms);
  if (has_replica_) server.try_call({"WAIT", "1", std::to_string(longest / 1ms)});
  has_unsynced_writes_ = false;
}

std::vector<reply> store_session::deliver(connection& server, const command& requests) {
  for (;;) {
    const bool repeats = !lost_.empty();
    std::optional<std::vector<reply>> answers = try_batch(server, repeats ? lost_.front() : requests);
    if (!answers) continue;
    ++serial_;
    if (!repeats) return *std::move(answers);
    keep_for_recovery(lost_.front());
    lost_.pop_front();
  }
}

// Gives nothing if it has only come a step closer, and the batch has had no effect.
std::optional<std::vector<reply>> store_session::try_batch(connection& server, const command& requests) {
  const bool is_leased = holds_lease();
  if (!is_leased && !is_in_doubt_) {
    join(server);
    return std::nullopt;
  }
  const lease::moment sent;
  is_in_doubt_ = true;
  std::vector<reply> answers = is_leased ? call(server, "work", requests) : call(server, "replay");
  is_in_doubt_ = false;
  const std::string& status = answers.front().text;
  if (status == "expired" || (status == "done" && !lease_.renew(sent))) end_lease();
  if (status != "done" && status != "replayed") return std::nullopt;
  return answers;
}

// Each try is under a new name, so that no request, however late it arrives, revives a worker.
void store_session::join(connection& server) {
  end_lease();
  ++epoch_;
  serial_ = 0;
  const lease::moment sent;
  const char* again = is_recovering_ ? "recover" : "rejoin";
  const std::vector<reply> answers = call(server, token_.empty() ? "join" : again);
  if (answers.front().text != "done") return;
  token_ = answers.at(2).text;
  run_ = answers.at(3).integer;
  serial_ = 1;
  is_recovering_ = false;
  is_member_ = true;
  lease_.begin(sent);
  if (!holds_lease()) throw fault(fault::passing, "it answers too slowly for a lease this short");
}

std::vector<reply> store_session::call(connection& server, std::string_view mode, const command& requests) {
  const auto length = std::chrono::ceil<std::chrono::milliseconds>(to_ticks(link_.where().options.lease));
  command arguments{std::string(mode),
                    token_,
                    worker_in(epoch_),
                    std::to_string(serial_),
                    std::to_string(length.count()),
                    std::to_string(mark_),
                    std::to_string(run_)};
  arguments.insert(arguments.end(), requests.begin(), requests.end());
  const link::clock::time_point sent = link::clock::now();
  std::vector<reply> answers = server.run(store_script, keys_, arguments).elements;
  round_trip_ = std::min(round_trip(), link::clock::now() - sent);
  if (std::exchange(answered_on_, link_.connections_made()) != link_.connections_made()) {
    replicas_known_until_ = {};
  }

  const std::string& status = answers.at(0).text;
  const endpoint& where = link_.where();
  if (status == "absent") throw where.unavailable("holds no state under that name");
  if (status == "newer") {
    throw where.unavailable("holds the state of a newer weir, which has been left untouched");
  }
  if (status == "older") {
    throw where.unavailable(
        "has workers of weir 1.0 on this state; stop them first, and let the lease of a killed one end");
  }
  if (status == "vanished") {
    throw where.unavailable("has lost the state: it was flushed or evicted, or Redis restarted without it");
  }
  if (status == "behind") {
    begin_recovery(answers.at(1).integer);
  } else if (answers.size() > 1 && !is_read_only()) {
    mark_ = answers[1].integer;
  }
  return answers;
}

void store_session::begin_recovery(std::int64_t mark_on_server) {
  std::optional<std::vector<command>> entries = log_.take_after(mark_on_server);
  if (!entries) {
    throw link_.where().unavailable(
        "has gone back to older data, further than this worker can restore; run the work again");
  }
  std::vector<command> batches = joined_into_batches(*std::move(entries));
  lost_.insert(lost_.begin(), std::make_move_iterator(batches.begin()),
               std::make_move_iterator(batches.end()));
  mark_ = mark_on_server;
  is_recovering_ = true;
  end_lease();
  link_.where().notice(
      "has gone back to older data, as after a restart or a failover; restoring what it lost");
}

std::string store_session::worker_in(stored::lease_epoch epoch) const {
  return name_ + '.' + std::to_string(epoch);
}

void store_session::watch_claims(std::function<void(stored::lease_epoch)> on_lost) {
  const std::scoped_lock lock{listener_mutex_};
  on_lost_ = std::move(on_lost);
}

void store_session::end_lease() {
  lease_.end();
  report_loss();
}

void store_session::report_loss() {
  if (!is_member_.exchange(false)) return;
  {
    const std::scoped_lock lock{listener_mutex_};
    if (on_lost_) on_lost_(epoch_);
  }
  link_.where().notice("no longer holds this worker's lease; stopping its items, which will run again");
}

}  // namespace weir::detail::redis
