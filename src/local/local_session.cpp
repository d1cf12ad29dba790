#include "local/local_session.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <thread>
#include <utility>
#include <vector>

#include "sharing/limits_in_words.hpp"

namespace weir::detail::local {
namespace {

using steady_clock = std::chrono::steady_clock;

constexpr std::size_t most_keys_in_request = 64;
// A death changes nothing in the file, so a waiting member looks for one this often.
constexpr ticks look_interval = std::chrono::milliseconds{25};
// The lock is held for microseconds, unless its holder is stopped.
constexpr ticks lock_patience = std::chrono::seconds{10};

}  // namespace

local_session::local_session(std::filesystem::path path, const queue_options& limits,
                             std::weak_ptr<limit_client> client)
    : path_(std::move(path)), limits_(limits_in_words(limits)), client_(std::move(client)), state_(limits) {
  join();
}

local_session::~local_session() {
  if (changes_ >= 0) ::close(changes_);
}

void local_session::join() {
  file_.emplace(path_);
  const file_lock locked = lock_file(false);
  member_ = file_->join(limits_);
  // If the user has too many of these, changes are seen at each `look_interval`.
  if (changes_ < 0) changes_ = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
  inotify_add_watch(changes_, path_.c_str(), IN_MODIFY);
}

// Somebody removed the file. Those who come later make a new one, so all must meet there.
void local_session::join_again() {
  std::vector<limit_change> past = state_.summary(file_->now());
  std::erase_if(past, [](const limit_change& each) { return each.member != 0; });
  join();
  const file_lock locked = lock_file(true);
  const limit_file::news found = file_->read();
  replay(found);
  if (found.changes.empty()) file_->replace_journal(past);
}

// Never a blocking call, which nothing could interrupt.
local_session::file_lock local_session::lock_file(bool is_patient) {
  const steady_clock::time_point deadline = steady_clock::now() + lock_patience;
  for (ticks wait = std::chrono::microseconds{20}; !file_->try_lock();
       wait = std::min(2 * wait, look_interval)) {
    if (steady_clock::now() > deadline && (!is_patient || is_closing())) {
      throw error(errc::unavailable, file_->message("is locked by a process that is stopped"));
    }
    std::this_thread::sleep_for(wait);
  }
  return {&*file_, [](limit_file* locked) { locked->unlock(); }};
}

void local_session::run() noexcept {
  try {
    for (listen(); !is_closing(); listen()) {
      if (const std::shared_ptr<limit_client> client = client_.lock()) serve(*client);
    }
    leave();
  } catch (const std::exception& failed) {
    if (const std::shared_ptr<limit_client> client = client_.lock()) client->give_up(failed.what());
  }
  while (!is_closing()) wake_.wait(-1, std::chrono::hours{1});
}

void local_session::close() noexcept {
  const std::scoped_lock lock{mutex_};
  is_closing_ = true;
  kept_for_leaving_ = client_.lock();
  wake_.notify();
}

bool local_session::is_closing() {
  const std::scoped_lock lock{mutex_};
  return is_closing_;
}

// Sleeps until there may be something to do.
void local_session::listen() {
  if (timers_.empty()) return wake_.wait(-1, std::chrono::hours{1});
  wake_.wait(changes_, std::min<ticks>(timers_.next() - steady_clock::now(), look_interval));
  std::array<char, 4096> events{};
  while (::read(changes_, events.data(), events.size()) > 0) continue;
}

void local_session::serve(limit_client& client) {
  const bool has_moved = file_->is_replaced();
  if (has_moved) join_again();
  if (!timers_.empty()) {
    const file_lock locked = lock_file(true);
    catch_up();
  }
  // The client is called outside the file's lock, since it may run user code.
  const std::optional<limit_request> request =
      client.make_request(timers_.take_due(steady_clock::now(), most_keys_in_request), has_moved);
  if (!request) return;
  const limit_state::answer given = decide(*request);
  for (const limit_request::holding& each : request->holdings) {
    if (!each.keeps_place) timers_.remove(each.key);
  }
  for (const limit_state::revisit& each : given.revisits) revisit(each.key, each.at);
  client.apply(given.decisions);
}

void local_session::catch_up() {
  replay(file_->read());
  for (const std::int64_t other : state_.members()) {
    if (other == member_ || file_->is_alive(other)) continue;
    const std::vector<limit_change> freed = state_.remove(other, file_->now());
    file_->append(freed);
    look_for_turns(freed);
  }
}

void local_session::replay(const limit_file::news& found) {
  if (found.is_summary) state_.clear();
  for (const limit_change& each : found.changes) state_.apply(each);
  look_for_turns(found.changes);
}

void local_session::look_for_turns(const std::vector<limit_change>& changes) {
  if (timers_.empty()) return;
  const instant now = file_->now();
  for (const limit_change& each : changes) revisit(each.key, state_.turn_of(member_, each.key, now));
}

void local_session::revisit(const std::string& key, instant at) {
  if (at != never) timers_.add(key, steady_clock::now() + std::min(at - file_->now(), century));
}

limit_state::answer local_session::decide(const limit_request& request) {
  const file_lock locked = lock_file(true);
  catch_up();
  limit_state::answer given = state_.decide(member_, request, file_->now());
  file_->append(given.changes);
  if (file_->is_due_for_summary()) file_->replace_journal(state_.summary(file_->now()));
  return given;
}

// The last request states the last calls and pauses. Closing the file gives back all else.
void local_session::leave() {
  if (kept_for_leaving_) decide(kept_for_leaving_->make_request({}, true).value());
}

}  // namespace weir::detail::local
