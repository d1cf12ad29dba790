// Fetches pages through a blocking client, libcurl, three at a time. weir::http reads each reply, so the
// queue keeps to the server's quota and waits when it is refused. Link weir::weir and weir::http. Usage:
// blocking_client HOST PORT PATH...

#include <cstddef>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

#include <curl/curl.h>
#include <weir/http.hpp>
#include <weir/weir.hpp>

namespace {

std::size_t append_to(char* bytes, std::size_t /*one*/, std::size_t size, void* text) {
  static_cast<std::string*>(text)->append(bytes, size);
  return size;
}

weir::result<std::string> fetch(const std::string& url, weir::attempt& now) {
  const std::unique_ptr<CURL, void (*)(CURL*)> client{curl_easy_init(), curl_easy_cleanup};
  std::string body;
  curl_easy_setopt(client.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(client.get(), CURLOPT_TIMEOUT, 30L);
  curl_easy_setopt(client.get(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(client.get(), CURLOPT_WRITEFUNCTION, append_to);
  curl_easy_setopt(client.get(), CURLOPT_WRITEDATA, &body);
  const CURLcode code = curl_easy_perform(client.get());
  if (code != CURLE_OK) return weir::fail(curl_easy_strerror(code));

  long status = 0;
  curl_easy_getinfo(client.get(), CURLINFO_RESPONSE_CODE, &status);
  weir::http::reply got{.status = static_cast<int>(status), .body = body};
  for (curl_header* each = nullptr;
       (each = curl_easy_nextheader(client.get(), CURLH_HEADER, -1, each)) != nullptr;) {
    got.headers.push_back({each->name, each->value});
  }
  const weir::result<void> judged = weir::http::apply(weir::http::judge(got), now);
  if (!judged) return judged.error();
  return body;
}

}  // namespace

int main(int argc, char** argv) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  std::vector<std::string> urls;
  for (int at = 3; at < argc; ++at) urls.push_back(std::string{argv[1]} + ':' + argv[2] + argv[at]);
  weir::task_queue queue{{.limit = 3, .retry = {.retries = 2}}};
  const auto pages = queue.map(urls, fetch, weir::blocking);

  bool has_all = true;
  for (const weir::result<std::string>& page : pages) {
    std::cout << (page ? *page : "failed: " + page.error().message()) << '\n';
    has_all = has_all && page.has_value();
  }
  return has_all ? 0 : 1;
}
