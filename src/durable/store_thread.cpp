#include "durable/store_thread.hpp"

#include <algorithm>
#include <chrono>
#include <exception>

namespace weir::detail::inline WEIR_ABI {
namespace {

constexpr std::size_t largest_batch = 250;  // Its answers, with their results, are in memory together.
constexpr std::chrono::milliseconds tick_interval{100};
constexpr std::chrono::milliseconds light_rest{1};

// Whether a store's thread may be waiting for this one, which therefore must not wait for it.
thread_local bool serves_a_store = false;

}  // namespace

std::shared_ptr<store_thread> store_thread::start(std::shared_ptr<stored::backend> opened) {
  auto self = std::make_shared<store_thread>(std::move(opened));
  self->thread_ = std::thread{[self] { self->work(); }};
  return {self.get(), [self](store_thread* /*same*/) { self->close(); }};
}

store_thread::store_thread(std::shared_ptr<stored::backend> opened)
    : is_shared(opened->is_shared()),
      is_read_only(opened->is_read_only()),
      backend_(std::move(opened)),
      history_(std::make_shared<const std::vector<stored::history_entry>>(backend_->take_history())) {
  backend_->watch_claims([this](stored::lease_epoch up_to) {
    serves_a_store = true;
    for (const auto& each : clients()) each->on_claims_lost(up_to);
  });
}

bool store_thread::enqueue(posted_request added, flush when) {
  std::unique_lock lock{mutex_};
  if (is_closed_) return false;
  posted_.push_back(std::move(added));
  if (resting_ == rest::none || (resting_ == rest::light && when == flush::soon)) return true;
  resting_ = rest::none;
  lock.unlock();
  woken_.notify_one();
  return true;
}

bool store_thread::is_calling() noexcept { return serves_a_store; }

void store_thread::attach(std::weak_ptr<client> added) {
  {
    const std::scoped_lock lock{mutex_};
    std::erase_if(clients_, [](const std::weak_ptr<client>& each) { return each.expired(); });
    clients_.push_back(std::move(added));
  }
  nudge();
}

void store_thread::nudge() {
  {
    const std::scoped_lock lock{mutex_};
    is_nudged_ = true;
    resting_ = rest::none;
  }
  woken_.notify_one();
}

bool store_thread::is_contested() {
  const std::scoped_lock lock{mutex_};
  return is_shared || clients_.size() > 1;
}

store_thread::history store_thread::earlier_history() {
  const std::scoped_lock lock{mutex_};
  history_kept_until_ = std::min(history_kept_until_, clock::now() + std::chrono::minutes{1});
  return history_;
}

void store_thread::close() noexcept {
  closing_.request_stop();
  nudge();
  if (serves_a_store) {
    thread_.detach();
  } else {
    thread_.join();
  }
}

void store_thread::work() {
  serves_a_store = true;
  for (bool was_busy = false;;) {
    plan();
    if (take_batch()) {
      execute_batch();
      was_busy = true;
    } else if (!sleep(std::exchange(was_busy, false) ? rest::light : rest::deep)) {
      break;
    }
  }
  backend_.reset();
}

void store_thread::plan() {
  const clock::time_point now = clock::now();
  const bool is_tick = now >= next_tick_;
  bool wants_ticks = false;
  for (const auto& each : clients()) wants_ticks |= each->plan(is_tick);
  if (is_tick || !wants_ticks) next_tick_ = clock::time_point::max();
  if (wants_ticks) next_tick_ = std::min(next_tick_, now + tick_interval);
}

// Returns whether there is anything to execute.
bool store_thread::take_batch() {
  {
    const std::scoped_lock lock{mutex_};
    for (; !posted_.empty() && batch_.size() < largest_batch; posted_.pop_front()) {
      batch_.push_back(std::move(posted_.front().request));
      callbacks_.push_back(std::move(posted_.front().done));
    }
  }
  return !batch_.empty() || (status_ && !closing_.stop_requested() && backend_->next_duty() <= clock::now());
}

void store_thread::execute_batch() {
  try {
    if (status_) backend_->execute(batch_, closing_.get_token());
  } catch (const std::exception& thrown) {
    status_ = access::make<failure>(cause_of(errc::unavailable, thrown.what()));
  }
  if (!status_) {
    for (const auto& each : clients()) each->on_broken(status_.error());
  }
  for (std::size_t i = 0; i < batch_.size(); ++i) callbacks_[i](batch_[i], status_);
  batch_.clear();
  callbacks_.clear();
}

// Returns false once it has closed the store to new requests.
bool store_thread::sleep(rest kind) {
  clock::time_point until = status_ ? std::min(next_tick_, backend_->next_duty()) : next_tick_;
  if (kind == rest::light) until = std::min(until, clock::now() + light_rest);

  std::unique_lock lock{mutex_};
  if (history_ && clock::now() > history_kept_until_) history_.reset();
  if (std::exchange(is_nudged_, false) || !posted_.empty()) return true;
  is_closed_ = closing_.stop_requested();
  if (is_closed_) return false;
  resting_ = kind;
  woken_.wait_until(lock, until, [&] { return resting_ == rest::none; });
  resting_ = rest::none;
  return true;
}

std::vector<std::shared_ptr<store_thread::client>> store_thread::clients() {
  std::vector<std::shared_ptr<client>> alive;
  const std::scoped_lock lock{mutex_};
  for (const std::weak_ptr<client>& each : clients_) {
    if (auto held = each.lock()) alive.push_back(std::move(held));
  }
  return alive;
}

}  // namespace weir::detail::inline WEIR_ABI
