#pragma once

#include <zlib.h>

#include <cstdint>
#include <string_view>

namespace cli {

/// CRC-32.
class checksum {
 public:
  void add(std::string_view bytes) noexcept {
    if (!bytes.empty()) {
      value_ = ::crc32_z(value_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    }
  }
  [[nodiscard]] std::uint32_t value() const noexcept { return static_cast<std::uint32_t>(value_); }

 private:
  uLong value_ = 0;
};

}  // namespace cli
