#pragma once

#include <functional>
#include <memory>
#include <string_view>

namespace cli {

using byte_sink = std::function<void(std::string_view)>;

/// Unpacks one content coding as it arrives. libcurl could do this, but it takes a stream that was cut short
/// for a whole one, and fails on a second gzip member.
class decompressor {
 public:
  virtual ~decompressor() = default;

  /// Throws `item_error` if the data is damaged.
  virtual void feed(std::string_view packed, const byte_sink& unpacked) = 0;

  /// Whether the stream may end here.
  [[nodiscard]] virtual bool is_complete() const noexcept = 0;
};

/// The value of `Accept-Encoding` that names them all.
inline constexpr std::string_view known_codings = "gzip, deflate, br, zstd";

/// `coding` is in lower case. Returns null if it is not known.
[[nodiscard]] std::unique_ptr<decompressor> make_decompressor(std::string_view coding);

}  // namespace cli
