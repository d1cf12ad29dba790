#include "http/curl_thread.hpp"

#include <algorithm>
#include <clocale>
#include <cmath>
#include <csignal>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include "http/urls.hpp"
#include "output/live_line.hpp"

namespace cli {
namespace {

using namespace std::chrono_literals;

/// While transfers are under way, the thread wakes at least this often.
constexpr time_limits::duration check_interval = 100ms;
/// So a longer gap than this means that the process was suspended, as by Ctrl-Z.
constexpr time_limits::duration longest_tick = 250ms;
constexpr time_limits::duration stall_before_notice = 30s;
constexpr time_limits::duration time_between_notices = 5min;
constexpr std::uint64_t large_transfer = std::uint64_t{1} << 20;

multi_handle make_multi_handle(long connections_in_use) {
  multi_handle multi{allocated(curl_multi_init())};
  // By default the cache follows the number of transfers under way, so a paced run would shed connections.
  constexpr long spare_connections = 16;
  curl_multi_setopt(multi.get(), CURLMOPT_MAXCONNECTS, connections_in_use + spare_connections);
  return multi;
}

/// A write to a closed connection can raise SIGPIPE, and the other signals are for the event loop.
void block_all_signals() noexcept {
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

/// libcurl reads an international host name in the thread's locale, and items are UTF-8 in any.
void use_utf8_locale() noexcept {
  static auto* const utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  ::uselocale(utf8);
}

}  // namespace

curl_thread::curl_thread(const request_settings& settings, time_limits limits, int jobs, listener events)
    : settings_(settings),
      limits_(limits),
      events_(std::move(events)),
      multi_(make_multi_handle(settings.follows_redirects ? 2L * jobs : jobs)) {
  thread_ = std::thread{[this] { run(); }};
}

curl_thread::~curl_thread() {
  std::unique_lock lock{mutex_};
  is_closing_ = true;
  wake(std::move(lock));
  thread_.join();
  for (const auto& each : slots_) {
    if (!each->current) continue;
    curl_multi_remove_handle(multi_.get(), each->easy.get());
    each->current->work().end();
  }
}

void curl_thread::submit(std::unique_ptr<operation> next) {
  std::unique_lock lock{mutex_};
  submitted_.push_back(std::move(next));
  wake(std::move(lock));
}

void curl_thread::stop_handler::operator()() const {
  std::unique_lock lock{thread->mutex_};
  thread->has_stops_ = true;
  thread->wake(std::move(lock));
}

// A busy thread finds new work by itself, which saves a system call.
void curl_thread::wake(std::unique_lock<std::mutex> lock) {
  const bool is_needed = std::exchange(needs_waking_, false);
  lock.unlock();
  if (is_needed) curl_multi_wakeup(multi_.get());
}

void curl_thread::run() noexcept {
  block_all_signals();
  use_utf8_locale();
  while (take_submitted()) {
    int running = 0;
    curl_multi_perform(multi_.get(), &running);
    collect_ended();
    if (awake_time_ >= next_check_) check_time_limits();
    if (!ended_.empty()) events_.on_ended(std::exchange(ended_, {}));
    wait_for_work();
    advance_clock();
  }
}

void curl_thread::advance_clock() noexcept {
  const auto now = std::chrono::steady_clock::now();
  awake_time_ += std::min<duration>(now - std::exchange(last_tick_, now), longest_tick);
}

bool curl_thread::take_submitted() {
  std::unique_lock lock{mutex_};
  if (is_closing_) return false;
  needs_waking_ = false;
  taken_.swap(submitted_);
  const bool has_stops = std::exchange(has_stops_, false);
  lock.unlock();

  for (auto& next : taken_) begin(std::move(next));
  taken_.clear();
  if (has_stops) abort_stopped();
  return true;
}

void curl_thread::begin(std::unique_ptr<operation> next) {
  if (free_slots_.empty()) free_slots_.push_back(slots_.emplace_back(std::make_unique<slot>()).get());
  slot& used = *free_slots_.back();
  try {
    if (!pool_) pool_ = std::make_shared<connection_pool>();
    if (!used.easy) {
      easy_handle easy = transfer::make_handle(settings_);
      set_option(easy.get(), CURLOPT_PRIVATE, &used);
      pool_->attach(easy.get());
      used.pool = pool_;
      used.easy = std::move(easy);
    }
  } catch (...) {
    next->work().note_exception(std::current_exception());
    ended_.push_back(std::move(next));
    return;
  }
  free_slots_.pop_back();
  used.current = std::move(next);
  used.on_stop.emplace(used.current->stop(), stop_handler{this});
  used.started_at = used.progressed_at = awake_time_;
  used.progress = 0;
  next_check_ = std::min(next_check_, awake_time_ + limits_.total);
  send_or_finish(used, used.current->work().begin(used.easy.get()));
}

void curl_thread::send_or_finish(slot& used, bool has_request) {
  transfer& work = used.current->work();
  if (has_request && used.current->stop().stop_requested()) {
    work.note_stopped();
  } else if (has_request) {
    if (curl_multi_add_handle(multi_.get(), used.easy.get()) == CURLM_OK) return;
    work.note_exception(std::make_exception_ptr(std::bad_alloc{}));
  }
  note_progress(used);
  work.end();
  if (work.was_misdirected()) replace_pool_of(used);
  if (work.needs_new_handle() || used.pool != pool_) {
    used.easy.reset();
    used.pool.reset();
  }
  used.on_stop.reset();
  ended_.push_back(std::move(used.current));
  free_slots_.push_back(&used);
}

void curl_thread::collect_ended() {
  int left = 0;
  while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &left)) {
    slot& used = *static_cast<slot*>(info_of<void*>(message->easy_handle, CURLINFO_PRIVATE));
    const CURLcode result = message->data.result;
    curl_multi_remove_handle(multi_.get(), used.easy.get());
    send_or_finish(used, used.current->work().handle_result(result));
  }
}

void curl_thread::abort_stopped() {
  for (const auto& each : slots_) {
    if (!each->current || !each->current->stop().stop_requested()) continue;
    curl_multi_remove_handle(multi_.get(), each->easy.get());
    each->current->work().note_stopped();
    send_or_finish(*each, false);
  }
}

void curl_thread::note_progress(slot& used) noexcept {
  const std::uint64_t now = used.current->work().progress();
  const std::uint64_t before = std::exchange(used.progress, now);
  if (now != before) used.progressed_at = awake_time_;
  if (now > before && now >= large_transfer) bytes_moved_ += before < large_transfer ? now : now - before;
}

void curl_thread::check_time_limits() {
  next_check_ = awake_time_ + check_interval;
  for (const auto& each : slots_) {
    if (!each->current) continue;
    note_progress(*each);
    const duration stalled_for = awake_time_ - each->progressed_at;
    if (awake_time_ - each->started_at >= limits_.total) {
      time_out(*each, "timeout after " + spoken(limits_.total));
    } else if (stalled_for >= limits_.stall) {
      time_out(*each, fmt::format("no data for {} (--stall-timeout)", spoken(limits_.stall)));
    } else {
      if (stalled_for >= std::min(stall_before_notice, limits_.stall / 2)) report_stall(*each);
      next_check_ = std::min(next_check_, each->started_at + limits_.total);
    }
  }
}

void curl_thread::time_out(slot& used, std::string reason) {
  transfer& work = used.current->work();
  const std::uint64_t closed_before = used.pool->sockets_closed();
  curl_multi_remove_handle(multi_.get(), used.easy.get());
  // libcurl closes an HTTP/1.1 connection here, but would go on using an HTTP/2 one, which may be dead.
  if (work.has_been_sent() && used.pool->sockets_closed() == closed_before) replace_pool_of(used);
  work.note_timeout(std::move(reason));
  send_or_finish(used, false);
}

void curl_thread::report_stall(const slot& used) {
  if (awake_time_ < next_notice_) return;
  next_notice_ = awake_time_ + time_between_notices;
  std::string notice =
      fmt::format("still waiting: no data from {} for {}", host_of_url(used.current->work().url()),
                  spoken(awake_time_ - used.progressed_at));
  if (limits_.stall != duration::max()) notice += "; --stall-timeout gives up at " + spoken(limits_.stall);
  events_.on_notice(std::move(notice));
}

void curl_thread::replace_pool_of(const slot& used) {
  if (used.pool != pool_) return;
  pool_.reset();
  for (slot* each : free_slots_) {
    each->easy.reset();
    each->pool.reset();
  }
}

void curl_thread::wait_for_work() {
  {
    const std::scoped_lock lock{mutex_};
    if (!submitted_.empty() || has_stops_ || is_closing_) return;
    needs_waking_ = true;
  }
  const bool is_idle = free_slots_.size() == slots_.size();
  const auto until_check = static_cast<int>(std::ceil(std::max((next_check_ - awake_time_) / 1ms, 0.0)));
  curl_multi_poll(multi_.get(), nullptr, 0, is_idle ? std::numeric_limits<int>::max() : until_check, nullptr);
}

}  // namespace cli
