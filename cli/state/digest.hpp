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

/// At most 201 bytes that stand for `bytes`. Short ones stay as they are, so that sorted keys stay sorted.
inline std::string short_key(std::string_view bytes) {
  return bytes.size() <= 200 ? '=' + std::string{bytes} : '#' + digest_of(bytes);
}

}  // namespace cli
