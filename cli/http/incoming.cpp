#include "http/incoming.hpp"

#include <charconv>

#include <fmt/core.h>

#include "http/outgoing.hpp"
#include "http/reply.hpp"
#include "http/syntax.hpp"
#include "input/item.hpp"

namespace cli {
namespace {

constexpr std::uint64_t most_header_kibibytes = 256;
/// A redirect's body is read only so that its connection can be used again.
constexpr std::uint64_t most_redirect_body_bytes = std::uint64_t{1} << 20;

/// For a `Content-Range` such as `bytes 0-99/100`.
bool runs_to_the_end(std::string_view range, std::uint64_t from) {
  const std::string_view size_text = range.substr(range.rfind('/') + 1);
  std::uint64_t size = 0;
  std::from_chars(size_text.data(), size_text.data() + size_text.size(), size);
  return range == fmt::format("bytes {}-{}/{}", from, size - 1, size);
}

}  // namespace

std::string_view incoming::header(const char* name, std::size_t index) const noexcept {
  curl_header* found = nullptr;
  return curl_easy_header(easy_, name, index, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
}

bool incoming::is_redirected() const noexcept {
  return settings_.follows_redirects && has_all_headers_ && is_redirect(status()) &&
         !header("Location").empty();
}

void incoming::take_header_line(std::string_view line) {
  header_bytes_ += line.size();
  if (header_bytes_ > most_header_kibibytes << 10) {
    throw item_error(fmt::format("the reply's headers are above {} KiB", most_header_kibibytes));
  }
  if (line.starts_with("HTTP/")) {  // An interim reply, such as 100 Continue, may have come before.
    has_all_headers_ = false;
    header_text_.clear();
  }
  if (has_all_headers_) return;  // A trailer.
  has_all_headers_ = line == "\r\n" || line == "\n";
  header_text_ += line;
}

bool incoming::take_body(std::string_view bytes) {
  body_bytes_ += bytes.size();
  if (!decoder_ && is_redirected()) return body_bytes_ <= most_redirect_body_bytes;
  if (!decoder_ && misses_the_rest()) return false;
  try {
    if (!decoder_) begin_body();
    decoder_->feed(bytes);
    return true;
  } catch (const item_error&) {
    if (is_success(status())) throw;
    return false;  // The status says more than the trouble with its body would.
  }
}

bool incoming::misses_the_rest() const {
  if (!asks_for_rest_ || !has_all_headers_ || writer_) return false;
  if (status() != 206) return status() == 416;
  // Some servers ignore If-Range.
  const std::string_view stated = header(file_->validator().starts_with('"') ? "ETag" : "Last-Modified");
  return (!stated.empty() && stated != file_->validator()) || !content_encoding().empty() ||
         !runs_to_the_end(header("Content-Range"), file_->size());
}

// What tells a later request whether the file is still the same. Empty if this reply cannot be continued.
std::string_view incoming::validator() const {
  if (status() != 200 || settings_.method != "GET" || asks_for_range(settings_, asked_) ||
      !content_encoding().empty()) {
    return {};
  }
  if (const std::string_view tag = header("ETag"); !tag.empty()) return tag.starts_with('"') ? tag : "";
  // A file may change again within the second in which it was sent.
  const bool is_settled = header("Date") != header("Last-Modified");
  return is_settled ? header("Last-Modified") : "";
}

void incoming::begin_body() {
  const bool is_rest = asks_for_rest_ && status() == 206;
  const bool is_partial = !is_rest && status() == 206 && is_byte_range();
  if (is_partial) check_partial_content();
  download* const file = is_success(status()) ? file_ : nullptr;
  if (is_rest) {
    file_->copy_start(body_, settings_.bytes_judged);
  } else if (file != nullptr) {
    file->start_over(validator());
  }
  writer_.emplace(file, body_, settings_.max_body_size, settings_.bytes_judged);
  // A range counts the bytes as they are sent, and a part of a compressed stream cannot be unpacked.
  const std::string encoding = is_partial && asks_for_range(settings_, asked_) ? "" : content_encoding();
  decoder_.emplace(encoding, !encoding.empty() && is_success(status()) && is_gzip_file(),
                   [this](std::string_view decoded) { writer_->append(decoded); });
  const auto announced = info_of<curl_off_t>(easy_, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
  if (announced >= 0 && !decoder_->is_unpacking()) writer_->expect(static_cast<std::uint64_t>(announced));
}

// Some APIs answer 206 for a whole page of a list, and count its records in `Content-Range`.
bool incoming::is_byte_range() const noexcept {
  const std::string_view range = header("Content-Range");
  return range.empty() || starts_with_in_any_case(range, "bytes");
}

void incoming::check_partial_content() const {
  if (asks_for_range(settings_, asked_) || runs_to_the_end(header("Content-Range"), 0)) return;
  throw incomplete_reply("the server sent only a part of the body (HTTP 206), though no Range was asked for");
}

std::string incoming::content_encoding() const {
  std::string codings;
  for (std::size_t index = 0;; ++index) {
    const std::string_view value = header("Content-Encoding", index);
    if (value.empty()) return codings;
    codings.append(value).append(",");
  }
}

bool incoming::is_gzip_file() const {
  std::string_view disposition = header("Content-Disposition");
  if (disposition.ends_with('"')) disposition.remove_suffix(1);
  return names_gzip_file(asked_) ||
         is_gzip_name(path_of_url(info_of<const char*>(easy_, CURLINFO_EFFECTIVE_URL))) ||
         is_gzip_name(disposition) || is_gzip_type(header("Content-Type"));
}

// Otherwise the body ends where the connection closes, and a cut looks the same.
bool incoming::has_marked_end() const noexcept {
  return status() == 204 || info_of<long>(easy_, CURLINFO_HTTP_VERSION) >= CURL_HTTP_VERSION_2_0 ||
         !header("Content-Length").empty() || !header("Transfer-Encoding").empty();
}

void incoming::finish() {
  if (!has_all_headers_) throw incomplete_reply("the connection closed inside the reply's headers");
  if (settings_.method == "HEAD") {
    body_writer{file_, body_, 0, 0}.append(header_text_);
  } else {
    if (!decoder_) begin_body();
    if (body_bytes_ != 0 || !has_marked_end()) decoder_->finish();
  }
}

}  // namespace cli
