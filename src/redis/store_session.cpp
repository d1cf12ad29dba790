#include "redis/store_session.hpp"

#include <array>
#include <chrono>
#include <utility>

namespace weir::detail::redis {
namespace {

// The script's KEYS. The first holds the format's version, so its name must stay as it is.
constexpr std::array store_keys{"store",           "store:1:items",  "store:1:ids",     "store:1:payloads",
                                "store:1:results", "store:1:order",  "store:1:backlog", "store:1:failed",
                                "store:1:workers", "store:1:claims", "store:1:replies", "store:1:values"};

constexpr std::string_view store_script =
#include "store.lua.inc"
    ;

}  // namespace

store_session::store_session(endpoint where)
    : link_(std::move(where)), lease_(to_ticks(link_.where().options.lease), [this] { report_loss(); }) {
  for (const char* part : store_keys) keys_.push_back(link_.where().server.key(part));
  link_.insist([&](connection& server) {
    if (!is_read_only()) return join(server);
    token_ = call(server, "read").at(1).text;
  });
}

// If this fails, the lease runs out by itself.
store_session::~store_session() {
  lease_.end();
  if (is_read_only() || is_broken_) return;
  try {
    link_.insist([&](connection& server) { call(server, "leave"); });
  } catch (const error&) {  // NOLINT(bugprone-empty-catch)
  }
}

std::vector<reply> store_session::send(const command& requests, const std::stop_token& closing) {
  ++serial_;
  is_in_doubt_ = false;
  is_broken_ = true;
  std::vector<reply> answers;
  const auto exchange = [&](connection& server) {
    answers = is_read_only() ? call(server, "read", requests) : deliver(server, requests);
  };
  if (!link_.persist(exchange, closing)) {
    throw link_.where().unavailable("was away when the store was closed");
  }
  is_broken_ = false;
  return answers;
}

std::vector<reply> store_session::deliver(connection& server, const command& requests) {
  if (is_in_doubt_ && !holds_lease()) {
    std::vector<reply> kept = call(server, "replay");
    if (kept.front().text == "replayed") return kept;
    is_in_doubt_ = false;
  }
  for (;;) {
    if (!holds_lease()) {
      join(server);
      serial_ = 1;
    }
    const lease::moment sent;
    is_in_doubt_ = true;
    std::vector<reply> answers = call(server, "work", requests);
    is_in_doubt_ = false;
    const std::string& status = answers.front().text;
    if (status == "expired" || (status == "done" && !lease_.renew(sent))) {
      lease_.end();
      report_loss();
    }
    if (status != "expired") return answers;
  }
}

// Each try is under a new name, so that no request, however late it arrives, revives a worker.
void store_session::join(connection& server) {
  lease_.end();
  report_loss();
  ++epoch_;
  serial_ = 0;
  const lease::moment sent;
  token_ = call(server, token_.empty() ? "join" : "rejoin").at(1).text;
  is_member_ = true;
  lease_.begin(sent);
  if (!holds_lease()) throw fault(fault::passing, "it answers too slowly for a lease this short");
}

std::vector<reply> store_session::call(connection& server, std::string_view mode, const command& requests) {
  const auto length = std::chrono::ceil<std::chrono::milliseconds>(to_ticks(link_.where().options.lease));
  command arguments{std::string(mode), token_, worker_in(epoch_), std::to_string(serial_),
                    std::to_string(length.count())};
  arguments.insert(arguments.end(), requests.begin(), requests.end());
  std::vector<reply> answers = server.run(store_script, keys_, arguments).elements;

  const std::string& status = answers.at(0).text;
  const endpoint& where = link_.where();
  if (status == "absent") throw where.unavailable("holds no state under that name");
  if (status == "newer") {
    throw where.unavailable("holds the state of a newer weir, which has been left untouched");
  }
  if (status == "vanished") {
    throw where.unavailable("has lost the state: it was flushed or evicted, or Redis restarted without it");
  }
  return answers;
}

std::string store_session::worker_in(stored::lease_epoch epoch) const {
  return name_ + '.' + std::to_string(epoch);
}

void store_session::watch_claims(std::function<void(stored::lease_epoch)> on_lost) {
  const std::scoped_lock lock{listener_mutex_};
  on_lost_ = std::move(on_lost);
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
