#include <weir/error.hpp>

namespace weir {
namespace {

class category final : public std::error_category {
 public:
  [[nodiscard]] const char* name() const noexcept override { return "weir"; }

  [[nodiscard]] std::string message(int code) const override {
    switch (static_cast<errc>(code)) {
      case errc::task_failed: return "the task failed";
      case errc::invalid_task: return "the task is invalid";
      case errc::closed: return "the queue is closed";
      case errc::queue_full: return "the queue is full";
      case errc::cancelled: return "cancelled";
      case errc::timed_out: return "timed out";
      case errc::throttled: return "throttled by the other side";
      case errc::would_deadlock: return "the wait would deadlock";
      case errc::unavailable: return "the other side, a store or a shared limit is unavailable";
    }
    return "unknown error";
  }
};

}  // namespace

std::error_code make_error_code(errc code) noexcept {
  // Never destroyed: a queue in a static variable may still fail tasks while the program exits.
  static const category* const instance = new category;
  return {static_cast<int>(code), *instance};
}

error::error(errc code) : error(code, make_error_code(code).message()) {}

error::error(errc code, const std::string& message) : std::system_error(code), message_(message) {}

const char* error::what() const noexcept { return message_.what(); }

}  // namespace weir
