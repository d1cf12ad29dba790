#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace weir::detail::redis {

/// Why a command has no answer. It may or may not have been carried out. Never holds a password.
class fault : public std::runtime_error {
 public:
  enum kind : std::uint8_t {
    /// Trying again may help, as after a cut or a timeout.
    passing,
    /// The server is there, and will serve soon: it is loading its data, or a failover is under way.
    not_ready,
    lasting,
  };

  fault(kind which, const std::string& message) : std::runtime_error(message), kind_(which) {}

  [[nodiscard]] bool is_passing() const noexcept { return kind_ != lasting; }
  [[nodiscard]] bool is_not_ready() const noexcept { return kind_ == not_ready; }

 private:
  kind kind_;
};

}  // namespace weir::detail::redis
