#include <weir/failure.hpp>

#include <array>
#include <stdexcept>

#include <weir/result.hpp>

namespace weir {
namespace detail {
namespace {

/// What `failure::rethrow` throws, so that a task which lets it escape fails just as if it had returned it.
struct thrown_failure : error {
  thrown_failure(cause_ptr thrown, const std::string& message)
      : error(thrown->code, message), reason(std::move(thrown)) {}

  cause_ptr reason;
};

}  // namespace

void cause_ptr::release(counted* shared) noexcept {
  if (shared->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete shared;
}

cause_ptr cause_of(errc code) noexcept {
  // Never destroyed, since tasks may fail while the program exits.
  static const auto* const bare = [] {
    auto* all = new std::array<cause_ptr, static_cast<std::size_t>(errc::unavailable)>;
    for (int number = 1; cause_ptr & each : *all) each = cause_ptr{cause{static_cast<errc>(number++)}};
    return all;
  }();
  return (*bare)[static_cast<std::size_t>(code) - 1];
}

cause_ptr cause_of(errc code, std::string message) { return cause_ptr(cause{code, std::move(message)}); }

cause_ptr cause_of_current_exception() noexcept {
  const std::exception_ptr thrown = std::current_exception();
  try {
    throw;
  } catch (const failure& failed) {
    return access::cause_in(failed);
  } catch (const thrown_failure& passed_on) {
    cause copy = *passed_on.reason;
    copy.exception = thrown;
    return cause_ptr(std::move(copy));
  } catch (const error& passed_on) {
    return cause_ptr(cause{static_cast<errc>(passed_on.code().value()), passed_on.what(), thrown});
  } catch (const std::exception& standard) {
    return cause_ptr(cause{errc::task_failed, standard.what(), thrown});
  } catch (...) {
    return cause_ptr(
        cause{errc::task_failed, "the task threw something other than a std::exception", thrown});
  }
}

void throw_misuse(const char* what) { throw std::logic_error(what); }

}  // namespace detail

std::string failure::message() const { return cause_->message.empty() ? code().message() : cause_->message; }

void failure::rethrow() const {
  if (cause_->exception) std::rethrow_exception(cause_->exception);
  throw detail::thrown_failure(cause_, message());
}

failure fail(std::string message) {
  return detail::access::make<failure>(detail::cause_of(errc::task_failed, std::move(message)));
}

failure fail_permanently(std::string message) {
  return detail::access::make<failure>(detail::cause_ptr(
      detail::cause{.code = errc::task_failed, .message = std::move(message), .permanent = true}));
}

failure fail_permanently(std::string message, detail::duration pause) {
  return detail::access::make<failure>(detail::cause_ptr(detail::cause{.code = errc::task_failed,
                                                                       .message = std::move(message),
                                                                       .permanent = true,
                                                                       .asks_for_pause = true,
                                                                       .retry_after = pause}));
}

failure throttled(std::optional<detail::duration> retry_after) {
  return detail::access::make<failure>(detail::cause_ptr(
      detail::cause{.code = errc::throttled, .asks_for_pause = true, .retry_after = retry_after}));
}

failure outage(std::string message) {
  return detail::access::make<failure>(detail::cause_ptr(
      detail::cause{.code = errc::unavailable, .message = std::move(message), .is_outage = true}));
}

}  // namespace weir
