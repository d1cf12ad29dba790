#include <weir/local_limit.hpp>

#include <memory>
#include <stdexcept>
#include <thread>
#include <utility>

#include "core/limit_service.hpp"
#include "local/limit_file.hpp"
#include "local/local_session.hpp"

namespace weir {
namespace detail::local {
namespace {

// The thread owns the session, since the queue may come to leave on that very thread.
class local_member final : public limit_member {
 public:
  explicit local_member(std::unique_ptr<local_session> joined)
      : session_(joined.get()), thread_([owned = std::move(joined)] { owned->run(); }) {}

  ~local_member() override {
    session_->close();
    thread_.get_id() == std::this_thread::get_id() ? thread_.detach() : thread_.join();
  }

  void nudge() noexcept override { session_->nudge(); }
  // What it holds is its own for as long as the process lives.
  [[nodiscard]] bool holds_lease() const override { return true; }

 private:
  local_session* session_;
  std::thread thread_;
};

class limit_in_file final : public limit_service {
 public:
  explicit limit_in_file(std::filesystem::path path) : path_(std::move(path)) {}

  [[nodiscard]] std::unique_ptr<limit_member> join(const queue_options& limits,
                                                   std::weak_ptr<limit_client> client) const override {
    return std::make_unique<local_member>(std::make_unique<local_session>(path_, limits, std::move(client)));
  }

 private:
  std::filesystem::path path_;
};

}  // namespace
}  // namespace detail::local

shared_limit local_limit(const std::filesystem::path& path) {
  if (path.empty()) throw std::invalid_argument("weir: the path of a shared limit must not be empty");
  const detail::local::limit_file checked{path};
  return shared_limit{std::make_shared<detail::local::limit_in_file>(std::filesystem::absolute(path))};
}

}  // namespace weir
