#include "input/url_parts.hpp"

#include <algorithm>
#include <memory>
#include <new>

#include <curl/curl.h>

#include "input/item.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

class url_reader {
 public:
  explicit url_reader(const std::string& url) {
    if (!handle_) throw std::bad_alloc{};
    const CURLUcode code = curl_url_set(handle_.get(), CURLUPART_URL, url.c_str(), CURLU_GUESS_SCHEME);
    if (code != CURLUE_OK) throw item_error(std::string{"it is not a URL: "} + curl_url_strerror(code));
  }

  /// Empty if it has no such part, or if that would have a control character once decoded.
  [[nodiscard]] std::string get(CURLUPart part, unsigned flags = 0) const {
    char* text = nullptr;
    if (curl_url_get(handle_.get(), part, &text, flags) != CURLUE_OK) return {};
    return std::unique_ptr<char, void (*)(void*)>{text, curl_free}.get();
  }

 private:
  std::unique_ptr<CURLU, void (*)(CURLU*)> handle_{curl_url(), curl_url_cleanup};
};

}  // namespace

std::string host_part(const std::string& url) {
  const url_reader parts{url};
  const std::string port = parts.get(CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
  return ascii_lowercase(parts.get(CURLUPART_HOST)) + (port.empty() ? "" : ":" + port);
}

std::string path_part(const std::string& url) {
  const url_reader parts{url};
  std::string path = parts.get(CURLUPART_PATH, CURLU_URLDECODE);
  if (path.empty() || !is_utf8(path)) path = parts.get(CURLUPART_PATH);
  path.erase(0, std::min(path.find_first_not_of('/'), path.size()));
  return path.empty() || path.ends_with('/') ? path + "index.html" : path;
}

}  // namespace cli
