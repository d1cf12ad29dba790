#include "http/content_decoder.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "http/reply.hpp"
#include "http/syntax.hpp"
#include "input/item.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

constexpr std::size_t most_layers = 5;
constexpr std::string_view gzip_magic = "\x1F\x8B";
constexpr std::size_t most_bytes_held = std::size_t{1} << 20;

}  // namespace

content_decoder::content_decoder(std::string_view content_encoding, bool is_gzip_file, byte_sink decoded)
    : decoded_(std::move(decoded)) {
  while (!content_encoding.empty()) {
    const std::string coding = ascii_lowercase(trimmed(take_until(content_encoding, ",")));
    std::unique_ptr<decompressor> layer = make_decompressor(coding);
    if (!layer) continue;
    if (layers_.size() == most_layers) throw item_error("the reply is compressed more than five times over");
    if (layers_.empty() && is_gzip_file && coding.ends_with("gzip")) last_layer_ = last_layer::undecided;
    layers_.insert(layers_.begin(), std::move(layer));
  }
}

void content_decoder::feed_layer(std::size_t index, std::string_view bytes) {
  if (bytes.empty()) return;
  if (index == layers_.size()) return decoded_(bytes);
  if (index + 1 == layers_.size() && last_layer_ != last_layer::removed) return feed_gzip_file(bytes);
  layers_[index]->feed(bytes, [this, index](std::string_view unpacked) { feed_layer(index + 1, unpacked); });
}

// A server that really has compressed the gzip file again shows it by a second gzip header inside the first.
void content_decoder::feed_gzip_file(std::string_view bytes) {
  if (last_layer_ == last_layer::kept) {
    decoded_(bytes);
  } else {
    held_packed_ += bytes;
  }
  layers_.back()->feed(bytes, [this](std::string_view unpacked) {
    if (last_layer_ == last_layer::removed) return decoded_(unpacked);
    if (last_layer_ == last_layer::kept) return;
    held_unpacked_ += unpacked;
    if (held_unpacked_.size() < gzip_magic.size()) return;
    decide(held_unpacked_.starts_with(gzip_magic) ? last_layer::removed : last_layer::kept);
  });
  if (held_packed_.size() > most_bytes_held) decide(last_layer::kept);
}

void content_decoder::decide(last_layer decision) {
  last_layer_ = decision;
  decoded_(decision == last_layer::kept ? held_packed_ : held_unpacked_);
  held_packed_.clear();
  held_unpacked_.clear();
}

void content_decoder::finish() {
  if (!std::ranges::all_of(layers_, [](const auto& layer) { return layer->is_complete(); })) {
    throw incomplete_reply("the reply's compressed data was cut short");
  }
  if (last_layer_ == last_layer::undecided) decide(last_layer::kept);
}

bool is_gzip_name(std::string_view name) noexcept {
  constexpr std::array extensions{".gz", ".tgz", ".gzip", ".svgz"};
  return std::ranges::any_of(extensions, [&](const char* each) { return ends_with_in_any_case(name, each); });
}

bool is_gzip_type(std::string_view content_type) {
  const std::string type = ascii_lowercase(trimmed(take_until(content_type, ";")));
  return type.find("gzip") != std::string::npos || type.ends_with("tgz") || type.ends_with("tar-gz") ||
         type.ends_with("compressed-tar") || type.ends_with("gtar-compressed");
}

}  // namespace cli
