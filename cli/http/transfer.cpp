#include "http/transfer.hpp"

#include <sys/socket.h>

#include <cerrno>
#include <chrono>
#include <utility>

#include <fmt/core.h>

#include "http/curl_errors.hpp"
#include "http/retry_after.hpp"
#include "http/syntax.hpp"
#include "input/item.hpp"

namespace cli {
namespace {

constexpr int most_redirects = 20;
constexpr int most_retired_connections = 2;
constexpr std::size_t most_header_kibibytes = 256;
constexpr long seconds_to_connect = 30;

}  // namespace

/// No exception may pass through libcurl.
struct transfer::callbacks {
  template <class Result>
  static Result guarded(void* self, Result on_fault, auto work) noexcept {
    transfer& current = *static_cast<transfer*>(self);
    try {
      return work(current);
    } catch (...) {
      current.fault_ = std::current_exception();
      return on_fault;
    }
  }

  static curl_socket_t open_socket(void* self, curlsocktype /*purpose*/, curl_sockaddr* peer) {
    return guarded(self, CURL_SOCKET_BAD, [&](transfer& /*current*/) {
      const int opened = ::socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
      if (opened < 0 && errno == EMFILE) fail_item_to("open a connection");
      return opened;
    });
  }

  // When a reused connection yields no reply, libcurl connects again and resends, whatever the method.
  // It also resends when a 417 has turned down its `Expect` header, which is safe.
  static int before_sending(void* self, char* /*peer*/, char* /*local*/, int /*peer_port*/,
                            int /*local_port*/) {
    transfer& current = *static_cast<transfer*>(self);
    const bool is_resend = std::exchange(current.has_been_sent_, true) && current.status() != 417;
    current.was_resent_ = current.was_resent_ || is_resend;
    current.reply_.may_have_arrived = true;
    const bool is_safe = !is_resend || current.settings_.may_repeat || current.reply_.was_accepted;
    return is_safe ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
  }

  static std::size_t read_upload(char* into, std::size_t /*one*/, std::size_t size, void* self) {
    return guarded(self, std::size_t{CURL_READFUNC_ABORT},
                   [&](transfer& current) { return current.outgoing_->upload().read({into, size}); });
  }

  static int seek_upload(void* self, curl_off_t position, int /*always_from_the_start*/) {
    static_cast<transfer*>(self)->outgoing_->upload().seek(position);
    return CURL_SEEKFUNC_OK;
  }

  static std::size_t count_header(char* /*line*/, std::size_t /*one*/, std::size_t size, void* self) {
    return guarded(self, std::size_t{CURL_WRITEFUNC_ERROR}, [&](transfer& current) {
      current.header_bytes_ += size;
      if (current.header_bytes_ <= most_header_kibibytes << 10) return size;
      throw item_error(fmt::format("the reply's headers are above {} KiB", most_header_kibibytes));
    });
  }

  static std::size_t write_body(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
    return guarded(self, std::size_t{CURL_WRITEFUNC_ERROR}, [&](transfer& current) {
      current.receive({bytes, size});
      return size;
    });
  }
};

easy_handle transfer::make_handle(const request_settings& settings) {
  easy_handle made{allocated(curl_easy_init())};
  CURL* easy = made.get();
  set_option(easy, CURLOPT_PROTOCOLS_STR, "http,https");
  set_option(easy, CURLOPT_DEFAULT_PROTOCOL, "http");
  set_option(easy, CURLOPT_USERAGENT, "weir/" WEIR_VERSION);
  set_option(easy, CURLOPT_ACCEPT_ENCODING, "");
  set_option(easy, CURLOPT_CONNECTTIMEOUT, seconds_to_connect);
  set_option(easy, CURLOPT_TCP_KEEPALIVE, 1L);
  set_option(easy, CURLOPT_NOSIGNAL, 1L);
  set_option(easy, CURLOPT_QUICK_EXIT, 1L);  // Or a stop would wait for a DNS lookup to end.
  set_option(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  if (settings.cacert) set_option(easy, CURLOPT_CAINFO, settings.cacert->c_str());
  if (info_of<const char*>(easy, CURLINFO_CAINFO) != nullptr || settings.cacert) {
    // While it has a folder of certificates too, libcurl parses the file again for each connection.
    set_option(easy, CURLOPT_CAPATH, nullptr);
  }
  if (!settings.may_repeat) {
    // An HTTP/2 server retires a connection by refusing the requests on their way. libcurl resends those, and
    // `before_sending` could not tell that from the resend that it must prevent.
    set_option(easy, CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    // Many servers close a connection after five idle seconds, and a request that crosses the close is lost.
    set_option(easy, CURLOPT_MAXAGE_CONN, 3L);
  }
  set_option(easy, CURLOPT_OPENSOCKETFUNCTION, &callbacks::open_socket);
  set_option(easy, CURLOPT_PREREQFUNCTION, &callbacks::before_sending);
  set_option(easy, CURLOPT_READFUNCTION, &callbacks::read_upload);
  set_option(easy, CURLOPT_HEADERFUNCTION, &callbacks::count_header);
  set_option(easy, CURLOPT_WRITEFUNCTION, &callbacks::write_body);
  set_option(easy, CURLOPT_SEEKFUNCTION, &callbacks::seek_upload);
  return made;
}

bool transfer::begin(CURL* easy) noexcept {
  easy_ = easy;
  return callbacks::guarded(this, false, [&](transfer& /*self*/) {
    for (const CURLoption option : {CURLOPT_OPENSOCKETDATA, CURLOPT_PREREQDATA, CURLOPT_READDATA,
                                    CURLOPT_SEEKDATA, CURLOPT_HEADERDATA, CURLOPT_WRITEDATA}) {
      set_option(easy, option, this);
    }
    set_option(easy, CURLOPT_ERRORBUFFER, detail_.data());
    outgoing_.emplace(settings_, asked_, easy);
    if (asked_.output) download_.emplace(*asked_.output);
    aim_at(asked_.url);
    return true;
  });
}

void transfer::aim_at(const std::string& url) {
  if (curl_easy_setopt(easy_, CURLOPT_URL, url.c_str()) != CURLE_OK) throw item_error("the URL is too long");
  // Waits to learn whether a connection can be shared. Without TLS that would take a whole reply.
  set_option(easy_, CURLOPT_PIPEWAIT, starts_with_in_any_case(url, "https:") ? 1L : 0L);
  outgoing_->apply_to(easy_);
  header_bytes_ = 0;
  has_been_sent_ = false;
}

void transfer::receive(std::string_view bytes) {
  if (is_redirected()) return;
  if (download_ && is_success(status())) {
    download_->append(bytes);
  } else {
    body_.append(bytes);
  }
}

std::string_view transfer::header(const char* name) const noexcept {
  curl_header* found = nullptr;
  return curl_easy_header(easy_, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
}

bool transfer::is_redirected() const noexcept {
  return settings_.follows_redirects && is_redirect(status()) && !header("Location").empty();
}

bool transfer::go_on(CURLcode ended) noexcept {
  return !fault_ && callbacks::guarded(this, false, [&](transfer& /*self*/) {
    if (ended == CURLE_OK && is_redirected()) return follow_redirect();
    if (has_met_retired_connection(ended) && ++retired_connections_ <= most_retired_connections) {
      aim_at(info_of<const char*>(easy_, CURLINFO_EFFECTIVE_URL));
      return true;
    }
    conclude(ended);
    return false;
  });
}

// libcurl resends what an HTTP/2 server refuses as it retires a connection, but now and then puts one more
// request on that connection, and fails it.
bool transfer::has_met_retired_connection(CURLcode ended) const noexcept {
  return ended == CURLE_HTTP2 && settings_.may_repeat && header_bytes_ == 0;
}

bool transfer::follow_redirect() {
  const auto* next = info_of<const char*>(easy_, CURLINFO_REDIRECT_URL);
  if (next == nullptr) throw item_error("redirected to what is not a valid URL");
  if (++redirects_ > most_redirects) throw item_error(fmt::format("more than {} redirects", most_redirects));
  reply_.was_accepted = outgoing_->adapt_to_redirect(status());
  if (!have_same_origin(info_of<const char*>(easy_, CURLINFO_EFFECTIVE_URL), next)) {
    reply_.lost_headers = outgoing_->withhold_secrets();
  }
  aim_at(next);
  return true;
}

void transfer::conclude(CURLcode ended) {
  const long code = status();
  if (code >= 200) reply_.status = static_cast<int>(code);
  // A refusal stands even if the connection then broke, as it does when an upload is turned down.
  if (code >= 400 || (code >= 300 && !is_redirected())) {
    const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
    const std::string date{header("Date")};
    reply_.retry_after = parse_retry_after(header("Retry-After"), date, now);
    reply_.content_type = header("Content-Type");
  } else if (ended != CURLE_OK || !reply_.status) {
    const bool has_no_reply = ended == CURLE_ABORTED_BY_CALLBACK || ended == CURLE_OK;
    reply_.error = explain_curl_error(easy_, has_no_reply ? CURLE_GOT_NOTHING : ended, detail_.data());
    reply_.is_error_final = is_final_curl_error(ended);
  } else if (download_) {
    download_->keep();
  }
}

void transfer::end() noexcept {
  curl_easy_setopt(easy_, CURLOPT_ERRORBUFFER, nullptr);
  outgoing_.reset();
  download_.reset();
}

reply transfer::take_reply() {
  try {
    if (fault_) std::rethrow_exception(fault_);
  } catch (const item_error& refused) {
    reply_.error = refused.what();
    reply_.is_error_final = true;
  }
  return std::move(reply_);
}

}  // namespace cli
