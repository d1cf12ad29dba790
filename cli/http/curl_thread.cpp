#include "http/curl_thread.hpp"

#include <csignal>
#include <limits>
#include <utility>

namespace cli {
namespace {

multi_handle make_multi_handle(long connections_in_use) {
  multi_handle multi{allocated(curl_multi_init())};
  // By default the cache follows the number of transfers under way, so a paced run would shed connections.
  constexpr long spare_connections = 16;
  curl_multi_setopt(multi.get(), CURLMOPT_MAXCONNECTS, connections_in_use + spare_connections);
  return multi;
}

}  // namespace

curl_thread::curl_thread(const request_settings& settings, int jobs, std::function<void(errands)> hand_back)
    : settings_(settings),
      hand_back_(std::move(hand_back)),
      multi_(make_multi_handle(settings.follows_redirects ? 2L * jobs : jobs)) {
  thread_ = std::thread{[this] { serve(); }};
}

curl_thread::~curl_thread() {
  std::unique_lock lock{mutex_};
  is_closing_ = true;
  wake(std::move(lock));
  thread_.join();
  for (const auto& each : lanes_) {
    if (!each->current) continue;
    curl_multi_remove_handle(multi_.get(), each->easy.get());
    each->current->work().end();
  }
}

void curl_thread::start(std::unique_ptr<errand> next) {
  std::unique_lock lock{mutex_};
  ordered_.push_back(std::move(next));
  wake(std::move(lock));
}

void curl_thread::stop_notice::operator()() const {
  std::unique_lock lock{thread->mutex_};
  thread->has_stops_ = true;
  thread->wake(std::move(lock));
}

// A busy thread finds its orders without a system call.
void curl_thread::wake(std::unique_lock<std::mutex> lock) {
  const bool is_needed = std::exchange(needs_waking_, false);
  lock.unlock();
  if (is_needed) curl_multi_wakeup(multi_.get());
}

void curl_thread::serve() noexcept {
  sigset_t
      signals;  // A write to a closed connection can raise SIGPIPE, and the others are for the event loop.
  sigfillset(&signals);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  while (take_orders()) {
    int running = 0;
    curl_multi_perform(multi_.get(), &running);
    collect_ended();
    if (!ended_.empty()) hand_back_(std::exchange(ended_, {}));
    wait_for_work();
  }
}

bool curl_thread::take_orders() {
  std::unique_lock lock{mutex_};
  if (is_closing_) return false;
  needs_waking_ = false;
  taken_.swap(ordered_);
  const bool has_stops = std::exchange(has_stops_, false);
  lock.unlock();

  for (auto& next : taken_) begin(std::move(next));
  taken_.clear();
  if (has_stops) abort_stopped();
  return true;
}

void curl_thread::begin(std::unique_ptr<errand> next) {
  if (vacant_.empty()) vacant_.push_back(lanes_.emplace_back(std::make_unique<lane>()).get());
  lane& used = *vacant_.back();
  try {
    if (!used.easy) {
      used.easy = transfer::make_handle(settings_);
      set_option(used.easy.get(), CURLOPT_PRIVATE, &used);
    }
  } catch (...) {
    next->work().note_fault(std::current_exception());
    ended_.push_back(std::move(next));
    return;
  }
  vacant_.pop_back();
  used.current = std::move(next);
  used.on_stop.emplace(used.current->stop(), stop_notice{this});
  send_or_finish(used, used.current->work().begin(used.easy.get()));
}

void curl_thread::send_or_finish(lane& used, bool has_request) {
  transfer& work = used.current->work();
  if (has_request && used.current->stop().stop_requested()) {
    work.note_stopped();
  } else if (has_request) {
    if (curl_multi_add_handle(multi_.get(), used.easy.get()) == CURLM_OK) return;
    work.note_fault(std::make_exception_ptr(std::bad_alloc{}));
  }
  work.end();
  if (work.may_have_worn_handle()) used.easy.reset();
  used.on_stop.reset();
  ended_.push_back(std::move(used.current));
  vacant_.push_back(&used);
}

void curl_thread::collect_ended() {
  int left = 0;
  while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &left)) {
    lane& used = *static_cast<lane*>(info_of<void*>(message->easy_handle, CURLINFO_PRIVATE));
    const CURLcode ended = message->data.result;
    curl_multi_remove_handle(multi_.get(), used.easy.get());
    send_or_finish(used, used.current->work().go_on(ended));
  }
}

void curl_thread::abort_stopped() {
  for (const auto& each : lanes_) {
    if (!each->current || !each->current->stop().stop_requested()) continue;
    curl_multi_remove_handle(multi_.get(), each->easy.get());
    each->current->work().note_stopped();
    send_or_finish(*each, false);
  }
}

void curl_thread::wait_for_work() {
  {
    const std::scoped_lock lock{mutex_};
    if (!ordered_.empty() || has_stops_ || is_closing_) return;
    needs_waking_ = true;
  }
  curl_multi_poll(multi_.get(), nullptr, 0, std::numeric_limits<int>::max(), nullptr);
}

}  // namespace cli
