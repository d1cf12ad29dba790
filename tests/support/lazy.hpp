#pragma once

#include <coroutine>
#include <exception>
#include <utility>

/// A task type as other libraries have them: it starts when it is awaited, and owns its frame.
class lazy {
 public:
  struct promise_type {
    struct resume_caller : std::suspend_always {
      // NOLINTNEXTLINE(readability-convert-member-functions-to-static): the compiler calls it on the awaiter.
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> ended) noexcept {
        return ended.promise().caller;
      }
    };

    // NOLINTBEGIN(readability-convert-member-functions-to-static): the compiler calls them on the promise.
    lazy get_return_object() { return lazy{std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    resume_caller final_suspend() noexcept { return {}; }
    // NOLINTEND(readability-convert-member-functions-to-static)
    void return_value(int returned) { value = returned; }
    void unhandled_exception() { thrown = std::current_exception(); }

    std::coroutine_handle<> caller = std::noop_coroutine();
    std::exception_ptr thrown;
    int value = 0;
  };

  lazy(lazy&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  lazy& operator=(lazy&&) = delete;
  ~lazy() {
    if (frame_) frame_.destroy();
  }

  void start() const { frame_.resume(); }

  [[nodiscard]] bool await_ready() const noexcept { return frame_.done(); }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) noexcept {
    frame_.promise().caller = caller;
    return frame_;
  }
  [[nodiscard]] int await_resume() const {
    if (frame_.promise().thrown) std::rethrow_exception(frame_.promise().thrown);
    return frame_.promise().value;
  }

 private:
  explicit lazy(std::coroutine_handle<promise_type> frame) : frame_(frame) {}

  std::coroutine_handle<promise_type> frame_;
};
