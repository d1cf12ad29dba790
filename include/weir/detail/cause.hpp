#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <optional>
#include <string>
#include <utility>

#include <weir/detail/units.hpp>
#include <weir/error.hpp>

namespace weir::detail {

/// What a `failure` says.
struct cause {
  errc code;
  std::string message{};  // Empty for the code's own text.
  std::exception_ptr exception{};
  bool permanent = false;
  bool asks_for_pause = false;
  std::optional<duration> retry_after{};
  bool is_outage = false;
};

/// Shares a cause, or is null where there is no failure. Every task and every result holds one, which is
/// why it is not a `shared_ptr`, of twice the size.
class cause_ptr {
 public:
  cause_ptr(std::nullptr_t /*none*/ = nullptr) noexcept {}
  explicit cause_ptr(cause made) : shared_(new counted{std::move(made)}) {}
  cause_ptr(const cause_ptr& other) noexcept : shared_(other.shared_) {
    if (shared_ != nullptr) shared_->owners.fetch_add(1, std::memory_order_relaxed);
  }
  cause_ptr(cause_ptr&& other) noexcept : shared_(std::exchange(other.shared_, nullptr)) {}
  cause_ptr& operator=(cause_ptr other) noexcept {
    std::swap(shared_, other.shared_);
    return *this;
  }
  ~cause_ptr() {
    if (shared_ != nullptr) release(shared_);
  }

  explicit operator bool() const noexcept { return shared_ != nullptr; }
  const cause& operator*() const noexcept { return shared_->value; }
  const cause* operator->() const noexcept { return &shared_->value; }

 private:
  struct counted {
    cause value;
    std::atomic<std::size_t> owners{1};
  };

  static void release(counted* shared) noexcept;

  counted* shared_ = nullptr;
};

/// Shares one cause among all that ask for this code.
cause_ptr cause_of(errc code) noexcept;
cause_ptr cause_of(errc code, std::string message);
cause_ptr cause_of_current_exception() noexcept;

}  // namespace weir::detail
