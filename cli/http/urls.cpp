#include "http/urls.hpp"

#include <cstddef>

#include <fmt/core.h>

#include "http/curl_handles.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

class parsed_url {
 public:
  explicit parsed_url(const std::string& url) : is_valid_(set(url, CURLU_GUESS_SCHEME)) {}

  [[nodiscard]] bool is_valid() const noexcept { return is_valid_; }

  /// A relative URL is resolved against the present one.
  [[nodiscard]] bool set(const std::string& url, unsigned flags) {
    return curl_url_set(handle_.get(), CURLUPART_URL, url.c_str(), flags) == CURLUE_OK;
  }

  /// Empty if it has no such part.
  [[nodiscard]] std::string get(CURLUPart part, unsigned flags = 0) const {
    char* text = nullptr;
    if (curl_url_get(handle_.get(), part, &text, flags) != CURLUE_OK) return {};
    return curl_string{text}.get();
  }

  [[nodiscard]] std::string host() const { return ascii_lowercase(get(CURLUPART_HOST)); }
  [[nodiscard]] std::string origin() const {
    return fmt::format("{}://{}:{}", get(CURLUPART_SCHEME), host(), get(CURLUPART_PORT, CURLU_DEFAULT_PORT));
  }

 private:
  url_handle handle_{allocated(curl_url())};
  bool is_valid_;
};

}  // namespace

std::optional<std::string> resolve_location(const std::string& base, std::string_view location) {
  // Servers send spaces and UTF-8 unencoded, and browsers accept that.
  const std::string encoded = percent_encoded(location, "!#$%&'()*+,/:;=?@[]^|");
  parsed_url url{base};
  if (!url.is_valid() || !url.set(encoded, CURLU_NON_SUPPORT_SCHEME)) return std::nullopt;
  return url.get(CURLUPART_URL);
}

bool may_share_credentials(const std::string& from, const std::string& to) {
  const parsed_url before{from};
  const parsed_url after{to};
  if (!before.is_valid() || !after.is_valid()) return false;
  const std::string host = before.host();
  const bool is_upgrade =
      before.origin() == "http://" + host + ":80" && after.origin() == "https://" + host + ":443";
  return is_upgrade || before.origin() == after.origin();
}

bool is_change_of_address(long status, const std::string& from, const std::string& to) {
  const parsed_url before{from};
  const parsed_url after{to};
  const std::string old_path = before.get(CURLUPART_PATH);
  const std::string new_path = after.get(CURLUPART_PATH);
  if (old_path == new_path) return (status == 301 || status == 302) && before.origin() != after.origin();
  return status == 301 && (old_path + '/' == new_path || old_path == new_path + '/');
}

std::string host_of_url(const std::string& url) { return parsed_url{url}.host(); }

std::string normalized_url(const std::string& url) {
  const parsed_url parsed{url};
  if (!parsed.is_valid()) return url;
  const std::string query = parsed.get(CURLUPART_QUERY);
  return parsed.origin() + percent_encoded(percent_decoded(parsed.get(CURLUPART_PATH)), "/") +
         (query.empty() ? "" : "?" + query);
}

std::string percent_decoded(std::string_view text) {
  if (text.find('%') == std::string_view::npos) return std::string{text};
  int size = 0;
  const curl_string decoded{
      allocated(curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size))};
  return {decoded.get(), static_cast<std::size_t>(size)};
}

}  // namespace cli
