#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "http/connection_pool.hpp"
#include "http/curl_handles.hpp"
#include "http/transfer.hpp"

namespace cli {

/// Runs transfers through libcurl's multi interface, on a thread of its own, and enforces their time limits.
class curl_thread {
 public:
  /// Keeps a transfer alive, and resumes whoever waits for it.
  class operation {
   public:
    virtual ~operation() = default;
    [[nodiscard]] virtual transfer& work() noexcept = 0;
    [[nodiscard]] virtual const std::stop_token& stop() const noexcept = 0;
    virtual void complete() = 0;
  };
  using operations = std::vector<std::unique_ptr<operation>>;

  /// Both are called on the new thread.
  struct listener {
    std::function<void(operations)> on_ended;
    std::function<void(std::string)> on_notice;
  };

  /// `settings` outlives this.
  curl_thread(const request_settings& settings, time_limits limits, int jobs, listener events);
  /// Drops the operations that have not ended.
  ~curl_thread();

  void submit(std::unique_ptr<operation> next);

  /// By large transfers. Any thread may ask.
  [[nodiscard]] std::uint64_t bytes_moved() const noexcept { return bytes_moved_; }

 private:
  using duration = time_limits::duration;

  struct stop_handler {
    curl_thread* thread;
    void operator()() const;
  };

  /// A reusable handle, and the operation that is using it.
  struct slot {
    std::shared_ptr<connection_pool> pool;
    easy_handle easy;
    std::unique_ptr<operation> current;
    std::optional<std::stop_callback<stop_handler>> on_stop;
    // The times are those of `awake_time_`.
    duration started_at{};
    duration progressed_at{};
    std::uint64_t progress = 0;
  };

  void wake(std::unique_lock<std::mutex> lock);

  // On the thread.
  void run() noexcept;
  void advance_clock() noexcept;
  [[nodiscard]] bool take_submitted();
  void begin(std::unique_ptr<operation> next);
  void send_or_finish(slot& used, bool has_request);
  void collect_ended();
  void abort_stopped();
  void note_progress(slot& used) noexcept;
  void check_time_limits();
  void time_out(slot& used, std::string reason);
  void report_stall(const slot& used);
  void replace_pool_of(const slot& used);
  void wait_for_work();

  const request_settings& settings_;
  time_limits limits_;
  listener events_;
  multi_handle multi_;
  std::atomic<std::uint64_t> bytes_moved_{0};

  std::mutex mutex_;  // Guards this group.
  operations submitted_;
  bool has_stops_ = false;
  bool is_closing_ = false;
  bool needs_waking_ = false;

  // The thread's own.
  std::shared_ptr<connection_pool> pool_;  // For new transfers. Made when one needs it.
  std::vector<std::unique_ptr<slot>> slots_;
  std::vector<slot*> free_slots_;
  operations taken_;
  operations ended_;
  /// How long the thread has run, without the time for which the process was suspended.
  duration awake_time_{};
  std::chrono::steady_clock::time_point last_tick_ = std::chrono::steady_clock::now();
  duration next_check_{};
  duration next_notice_{};

  std::thread thread_;
};

}  // namespace cli
