#pragma once

#include <memory>
#include <utility>

namespace weir {

namespace detail {
class limit_service;
}

/// Names limits that hold across queues, in any number of processes. `local_limit` or `redis_limit` makes
/// one, and `queue_options::shared` takes it. Copies name the same limits; a default one names none.
class shared_limit {
 public:
  shared_limit() noexcept = default;
  explicit shared_limit(std::shared_ptr<detail::limit_service> service) noexcept
      : service_(std::move(service)) {}

  /// Whether it names any.
  explicit operator bool() const noexcept { return service_ != nullptr; }

 private:
  friend detail::limit_service;

  std::shared_ptr<detail::limit_service> service_;
};

}  // namespace weir
