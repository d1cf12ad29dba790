#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <vector>

#include "http/curl_handles.hpp"
#include "http/transfer.hpp"

namespace cli {

/// Runs transfers through libcurl's multi interface, on a thread of its own.
class curl_thread {
 public:
  /// Keeps a transfer alive, and resumes whoever waits for it.
  class errand {
   public:
    virtual ~errand() = default;
    [[nodiscard]] virtual transfer& work() noexcept = 0;
    [[nodiscard]] virtual const std::stop_token& stop() const noexcept = 0;
    virtual void complete() = 0;
  };
  using errands = std::vector<std::unique_ptr<errand>>;

  /// `hand_back` is called on the new thread, with errands that have ended. `settings` outlives this.
  curl_thread(const request_settings& settings, int jobs, std::function<void(errands)> hand_back);
  /// Drops the errands that have not ended.
  ~curl_thread();

  void start(std::unique_ptr<errand> next);

 private:
  struct stop_notice {
    curl_thread* thread;
    void operator()() const;
  };

  /// A handle, and the errand that is using it.
  struct lane {
    easy_handle easy;
    std::unique_ptr<errand> current;
    std::optional<std::stop_callback<stop_notice>> on_stop;
  };

  void wake(std::unique_lock<std::mutex> lock);

  // On the thread.
  void serve() noexcept;
  [[nodiscard]] bool take_orders();
  void begin(std::unique_ptr<errand> next);
  void send_or_finish(lane& used, bool has_request);
  void collect_ended();
  void abort_stopped();
  void wait_for_work();

  const request_settings& settings_;
  std::function<void(errands)> hand_back_;
  multi_handle multi_;

  std::mutex mutex_;  // Guards this group.
  errands ordered_;
  bool has_stops_ = false;
  bool is_closing_ = false;
  bool needs_waking_ = false;

  // The thread's own.
  std::vector<std::unique_ptr<lane>> lanes_;
  std::vector<lane*> vacant_;
  errands taken_;
  errands ended_;

  std::thread thread_;
};

}  // namespace cli
