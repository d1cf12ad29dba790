#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>
#include <vector>

#include <weir/detail/asio.hpp>
#include <weir/result.hpp>

#include "durable/backend.hpp"

namespace weir::detail::inline WEIR_ABI {

/// The one thread that talks to a backend. Whatever is posted while it is busy makes up its next batch.
/// Once a batch has failed, all later ones fail likewise.
class store_thread : public std::enable_shared_from_this<store_thread> {
 public:
  /// Called under none of the store's locks.
  class client {
   public:
    /// Comes before each batch and each sleep. Returns whether it wants ticks, about ten a second.
    virtual bool plan(bool is_tick) = 0;
    virtual void on_claims_lost(stored::lease_epoch up_to) = 0;
    virtual void on_broken(const failure& cause) = 0;

   protected:
    ~client() = default;
  };

  /// What can wait is left, for a millisecond at most, to share the commit of something that cannot.
  enum class flush : std::uint8_t { soon, now };

  /// Gives a handle. When the last copy of that goes, the thread does what was posted and closes the backend.
  static std::shared_ptr<store_thread> start(std::shared_ptr<stored::backend> opened);

  explicit store_thread(std::shared_ptr<stored::backend> opened);

  /// Has `done(request&, const result<void>&)` called on the thread, under no lock. It must own whatever the
  /// request views. Returns false, and does nothing, once the store is closed.
  template <class Request, class Done>
  bool post(Request request, Done done, flush when = flush::now) {
    auto typed = [done = std::move(done)](stored::request& answered, const result<void>& status) {
      done(std::get<Request>(answered), status);
    };
    return enqueue({std::move(request), std::move(typed)}, when);
  }

  /// Whether some store may be waiting for the calling thread, as it does for a task's stop callbacks.
  [[nodiscard]] static bool is_calling() noexcept;

  void attach(std::weak_ptr<client> added);
  /// Has the clients plan.
  void nudge();
  /// Whether anyone but one client may change the items.
  [[nodiscard]] bool is_contested();

  using history = std::shared_ptr<const std::vector<stored::history_entry>>;
  /// As the store had it when it was opened. It may be large, so it is null from a minute after the first
  /// call.
  [[nodiscard]] history earlier_history();

  // For any thread, but only while it holds a handle. A client may also use these in `plan`.
  [[nodiscard]] stored::backend::clock::duration round_trip() const noexcept {
    return backend_->round_trip();
  }
  [[nodiscard]] bool holds_claims(stored::lease_epoch epoch) const noexcept {
    return backend_->holds_claims(epoch);
  }

  const bool is_shared;
  const bool is_read_only;

 private:
  using clock = stored::backend::clock;
  using callback = std::function<void(stored::request&, const result<void>&)>;

  struct posted_request {
    stored::request request;
    callback done;
  };

  enum class rest : std::uint8_t { none, light, deep };

  bool enqueue(posted_request added, flush when);
  void close() noexcept;
  void work();
  void plan();
  bool take_batch();
  void execute_batch();
  bool sleep(rest kind);
  std::vector<std::shared_ptr<client>> clients();

  // The thread's own.
  std::shared_ptr<stored::backend> backend_;
  result<void> status_;
  std::vector<stored::request> batch_;
  std::vector<callback> callbacks_;
  clock::time_point next_tick_ = clock::time_point::max();

  std::stop_source closing_;
  std::thread thread_;
  std::condition_variable woken_;

  std::mutex mutex_;  // Guards what follows.
  std::deque<posted_request> posted_;
  std::vector<std::weak_ptr<client>> clients_;
  history history_;
  clock::time_point history_kept_until_ = clock::time_point::max();
  rest resting_ = rest::none;
  bool is_nudged_ = false;
  bool is_closed_ = false;
};

}  // namespace weir::detail::inline WEIR_ABI
