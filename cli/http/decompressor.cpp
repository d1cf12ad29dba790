#include "http/decompressor.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string>

#include <brotli/decode.h>
#include <zlib.h>
#include <zstd.h>

#include "http/curl_handles.hpp"
#include "input/item.hpp"

namespace cli {
namespace {

using unpack_buffer = std::array<char, std::size_t{32} << 10>;

[[noreturn]] void refuse_damaged(const std::string& coding) {
  throw item_error("the reply's " + coding + " data is damaged");
}

class zlib_decompressor final : public decompressor {
 public:
  explicit zlib_decompressor(bool is_gzip) noexcept : is_gzip_(is_gzip) {}
  zlib_decompressor(const zlib_decompressor&) = delete;
  zlib_decompressor& operator=(const zlib_decompressor&) = delete;
  ~zlib_decompressor() override { inflateEnd(&stream_); }

  void feed(std::string_view packed, const byte_sink& unpacked) override {
    while (!packed.empty()) {
      // Some servers add a newline after the data, and some archives end in zeros.
      if (is_complete_ && (packed.front() == '\0' || packed.front() == '\r' || packed.front() == '\n')) {
        packed.remove_prefix(1);
        continue;
      }
      if (is_complete_ || stream_.state == nullptr) begin_member(static_cast<unsigned char>(packed.front()));
      packed = inflate_member(packed, unpacked);
    }
  }

  bool is_complete() const noexcept override { return is_complete_; }

 private:
  void begin_member(unsigned char first_byte) {
    // "deflate" should come with zlib's header, but some servers send it bare.
    const bool has_header = is_gzip_ || (first_byte & 0x0FU) == Z_DEFLATED;
    constexpr int either_header = 32;
    inflateEnd(&stream_);
    if (inflateInit2(&stream_, has_header ? MAX_WBITS + either_header : -MAX_WBITS) != Z_OK) {
      throw std::bad_alloc{};
    }
    is_complete_ = false;
  }

  /// Returns what follows the member.
  std::string_view inflate_member(std::string_view packed, const byte_sink& unpacked) {
    stream_.next_in = reinterpret_cast<const Bytef*>(packed.data());
    stream_.avail_in = static_cast<uInt>(packed.size());
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(buffer_.data());
      stream_.avail_out = static_cast<uInt>(buffer_.size());
      const int code = inflate(&stream_, Z_NO_FLUSH);
      if (code != Z_OK && code != Z_STREAM_END && code != Z_BUF_ERROR) {
        refuse_damaged(is_gzip_ ? "gzip" : "deflate");
      }
      is_complete_ = code == Z_STREAM_END;
      unpacked({buffer_.data(), buffer_.size() - stream_.avail_out});
    } while (!is_complete_ && stream_.avail_out == 0);
    return packed.substr(packed.size() - stream_.avail_in);
  }

  bool is_gzip_;
  bool is_complete_ = false;
  z_stream stream_{};
  unpack_buffer buffer_{};
};

class brotli_decompressor final : public decompressor {
 public:
  void feed(std::string_view packed, const byte_sink& unpacked) override {
    const auto* in = reinterpret_cast<const std::uint8_t*>(packed.data());
    std::size_t in_left = packed.size();
    BrotliDecoderResult result = BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT;
    while (result == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT) {
      auto* out = reinterpret_cast<std::uint8_t*>(buffer_.data());
      std::size_t out_left = buffer_.size();
      result = BrotliDecoderDecompressStream(state_.get(), &in_left, &in, &out_left, &out, nullptr);
      unpacked({buffer_.data(), buffer_.size() - out_left});
    }
    if (result == BROTLI_DECODER_RESULT_ERROR || in_left != 0) refuse_damaged("br");
  }

  bool is_complete() const noexcept override { return BrotliDecoderIsFinished(state_.get()) != 0; }

 private:
  std::unique_ptr<BrotliDecoderState, decltype(&BrotliDecoderDestroyInstance)> state_{
      allocated(BrotliDecoderCreateInstance(nullptr, nullptr, nullptr)), BrotliDecoderDestroyInstance};
  unpack_buffer buffer_{};
};

class zstd_decompressor final : public decompressor {
 public:
  void feed(std::string_view packed, const byte_sink& unpacked) override {
    ZSTD_inBuffer in{packed.data(), packed.size(), 0};
    bool may_have_more = false;
    while (in.pos < in.size || may_have_more) {
      ZSTD_outBuffer out{buffer_.data(), buffer_.size(), 0};
      const std::size_t wanted = ZSTD_decompressStream(state_.get(), &out, &in);
      if (ZSTD_isError(wanted) != 0) refuse_damaged("zstd");
      is_complete_ = wanted == 0;
      may_have_more = !is_complete_ && out.pos == out.size;
      unpacked({buffer_.data(), out.pos});
    }
  }

  bool is_complete() const noexcept override { return is_complete_; }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state_{allocated(ZSTD_createDCtx()), ZSTD_freeDCtx};
  bool is_complete_ = false;
  unpack_buffer buffer_{};
};

}  // namespace

std::unique_ptr<decompressor> make_decompressor(std::string_view coding) {
  if (coding == "gzip" || coding == "x-gzip") return std::make_unique<zlib_decompressor>(true);
  if (coding == "deflate") return std::make_unique<zlib_decompressor>(false);
  if (coding == "br") return std::make_unique<brotli_decompressor>();
  if (coding == "zstd") return std::make_unique<zstd_decompressor>();
  return nullptr;
}

}  // namespace cli
