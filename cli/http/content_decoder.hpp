#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "http/decompressor.hpp"

namespace cli {

/// Undoes a reply's `Content-Encoding`. Names that it does not know, such as a mistaken `UTF-8`, are ignored.
class content_decoder {
 public:
  /// Servers often label a `.tar.gz` as gzip-encoded. So if `is_gzip_file`, the last layer of gzip is checked
  /// but left on. Throws `item_error`.
  content_decoder(std::string_view content_encoding, bool is_gzip_file, byte_sink decoded);

  /// Throws `item_error` for damaged data.
  void feed(std::string_view bytes) { feed_layer(0, bytes); }

  /// Throws `incomplete_reply` if the data ended early.
  void finish();

  [[nodiscard]] bool is_unpacking() const noexcept { return !layers_.empty(); }

 private:
  enum class last_layer : std::uint8_t { removed, kept, undecided };

  void feed_layer(std::size_t index, std::string_view bytes);
  void feed_gzip_file(std::string_view bytes);
  void decide(last_layer decision);

  byte_sink decoded_;
  std::vector<std::unique_ptr<decompressor>> layers_;  // The outermost first.
  last_layer last_layer_ = last_layer::removed;
  // While undecided, what went into the last layer and what came out.
  std::string held_packed_;
  std::string held_unpacked_;
};

/// Whether a file's name says that it is gzip.
[[nodiscard]] bool is_gzip_name(std::string_view name) noexcept;
[[nodiscard]] bool is_gzip_type(std::string_view content_type);

}  // namespace cli
