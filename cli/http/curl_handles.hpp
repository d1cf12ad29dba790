#pragma once

#include <memory>
#include <new>

#include <curl/curl.h>

#include "exit_code.hpp"

namespace cli {

template <auto Free>
struct curl_deleter {
  void operator()(auto* handle) const noexcept { Free(handle); }
};

using easy_handle = std::unique_ptr<CURL, curl_deleter<curl_easy_cleanup>>;
using multi_handle = std::unique_ptr<CURLM, curl_deleter<curl_multi_cleanup>>;
using share_handle = std::unique_ptr<CURLSH, curl_deleter<curl_share_cleanup>>;
using url_handle = std::unique_ptr<CURLU, curl_deleter<curl_url_cleanup>>;
using mime_handle = std::unique_ptr<curl_mime, curl_deleter<curl_mime_free>>;
using curl_list = std::unique_ptr<curl_slist, curl_deleter<curl_slist_free_all>>;
using curl_string = std::unique_ptr<char, curl_deleter<curl_free>>;

template <class Handle>
Handle* allocated(Handle* made) {
  if (made == nullptr) throw std::bad_alloc{};
  return made;
}

inline void check_curl(CURLcode code) {
  if (code == CURLE_OK) return;
  throw fatal_error(exit_code::cannot_go_on, std::string{"libcurl: "} + curl_easy_strerror(code));
}

void set_option(CURL* easy, CURLoption option, auto value) {
  check_curl(curl_easy_setopt(easy, option, value));
}

template <class Value>
Value info_of(CURL* easy, CURLINFO info) noexcept {
  Value value{};
  curl_easy_getinfo(easy, info, &value);
  return value;
}

}  // namespace cli
