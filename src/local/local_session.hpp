#pragma once

// Acts for one queue under a local limit, on a thread of its own.
//
// When the queue has news or its turn has come, the session locks the file, applies the others' changes,
// decides the queue's request, and appends what that changed. While the queue waits, the session reads each
// change as it is written, and looks for members that have died.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/limit_service.hpp"
#include "local/limit_file.hpp"
#include "local/limit_state.hpp"
#include "sharing/timer_queue.hpp"
#include "sharing/wake_event.hpp"

namespace weir::detail::local {

class local_session {
 public:
  /// Joins, and throws as `limit_service::join` does.
  local_session(std::filesystem::path path, const queue_options& limits, std::weak_ptr<limit_client> client);
  local_session(const local_session&) = delete;
  local_session& operator=(const local_session&) = delete;
  ~local_session();

  /// Serves until `close`, and then leaves.
  void run() noexcept;

  // For any thread. After `close`, the session may be gone.
  void nudge() noexcept { wake_.notify(); }
  void close() noexcept;

 private:
  using file_lock = std::unique_ptr<limit_file, void (*)(limit_file*)>;

  void join();
  void join_again();
  [[nodiscard]] file_lock lock_file(bool is_patient);
  [[nodiscard]] bool is_closing();
  void listen();
  void serve(limit_client& client);
  void catch_up();  // Under the file's lock.
  void replay(const limit_file::news& found);
  void look_for_turns(const std::vector<limit_change>& changes);
  limit_state::answer decide(const limit_request& request);
  void revisit(const std::string& key, instant at);
  void leave();

  const std::filesystem::path path_;
  const std::string limits_;  // In words, which are what members compare.
  const std::weak_ptr<limit_client> client_;
  std::optional<limit_file> file_;
  std::int64_t member_ = 0;
  limit_state state_;
  timer_queue timers_;
  wake_event wake_;
  int changes_ = -1;  // An inotify descriptor.

  std::mutex mutex_;  // Guards the next two.
  bool is_closing_ = false;
  std::shared_ptr<limit_client> kept_for_leaving_;
};

}  // namespace weir::detail::local
