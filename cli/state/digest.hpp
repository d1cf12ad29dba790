#pragma once

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "exit_code.hpp"

namespace cli {

inline std::array<unsigned char, SHA256_DIGEST_LENGTH> sha256_of(std::string_view bytes) {
  // Looking it up takes longer than a short digest.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, algorithm, nullptr) != 1) {
    throw fatal_error(exit_code::cannot_go_on, "OpenSSL cannot compute SHA-256");
  }
  return digest;
}

/// SHA-256, in hexadecimal.
inline std::string digest_of(std::string_view bytes) {
  return fmt::format("{:02x}", fmt::join(sha256_of(bytes), ""));
}

/// At most 201 bytes that stand for `bytes`. Short ones stay as they are, so that sorted keys stay sorted.
inline std::string short_key(std::string_view bytes) {
  return bytes.size() <= 200 ? '=' + std::string{bytes} : '#' + digest_of(bytes);
}

}  // namespace cli
