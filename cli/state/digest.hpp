#pragma once

#include <openssl/sha.h>

#include <array>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace cli {

/// SHA-256, in hexadecimal.
inline std::string digest_of(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  ::SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace cli
