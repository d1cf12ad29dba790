#include "http/transfer.hpp"

#include <sys/socket.h>

#include <cerrno>
#include <cstddef>

#include <fmt/core.h>

#include "http/curl_errors.hpp"
#include "http/syntax.hpp"
#include "http/urls.hpp"
#include "http/verbose.hpp"
#include "input/item.hpp"

namespace cli {
namespace {

constexpr int most_redirects = 20;
constexpr int most_retired_connections = 2;
constexpr long seconds_to_connect = 30;

void set_trusted_certificates(CURL* easy, const request_settings& settings) {
  if (settings.certificate_file) set_option(easy, CURLOPT_CAINFO, settings.certificate_file->c_str());
  if (settings.certificate_folder) {
    set_option(easy, CURLOPT_CAPATH, settings.certificate_folder->c_str());
  } else if (settings.certificate_file || info_of<const char*>(easy, CURLINFO_CAINFO) != nullptr) {
    // While it has a folder of certificates too, libcurl parses the file again for each connection.
    set_option(easy, CURLOPT_CAPATH, nullptr);
  }
}

void set_client_certificate(CURL* easy, const client_certificate& given) {
  set_option(easy, CURLOPT_SSLCERT, given.file.c_str());
  set_option(easy, CURLOPT_KEYPASSWD, given.password.c_str());  // Even if empty, or OpenSSL would prompt.
  if (given.key_file) set_option(easy, CURLOPT_SSLKEY, given.key_file->c_str());
}

}  // namespace

struct transfer::callbacks {
  /// No exception may pass through libcurl.
  template <class Result>
  static Result guarded(void* self, Result on_exception, auto work) noexcept {
    transfer& current = *static_cast<transfer*>(self);
    try {
      return work(current);
    } catch (...) {
      current.exception_ = std::current_exception();
      return on_exception;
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
    const bool is_resend = std::exchange(current.has_been_sent_, true) && current.incoming_->status() != 417;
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

  static std::size_t write_header(char* line, std::size_t /*one*/, std::size_t size, void* self) {
    return guarded(self, std::size_t{CURL_WRITEFUNC_ERROR}, [&](transfer& current) {
      current.incoming_->take_header_line({line, size});
      return size;
    });
  }

  static int log_exchange(CURL* /*easy*/, curl_infotype kind, char* text, std::size_t size, void* self) {
    if (kind != CURLINFO_HEADER_OUT && kind != CURLINFO_HEADER_IN) return 0;
    return guarded(self, 0, [&](transfer& current) {
      add_to_exchange(kind == CURLINFO_HEADER_OUT ? '>' : '<', {text, size}, current.reply_.exchange);
      return 0;
    });
  }

  static std::size_t write_body(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
    return guarded(self, std::size_t{CURL_WRITEFUNC_ERROR}, [&](transfer& current) {
      return current.incoming_->take_body({bytes, size}) ? size : std::size_t{CURL_WRITEFUNC_ERROR};
    });
  }
};

easy_handle transfer::make_handle(const request_settings& settings) {
  easy_handle made{allocated(curl_easy_init())};
  CURL* easy = made.get();
  set_option(easy, CURLOPT_PROTOCOLS_STR, "http,https");
  set_option(easy, CURLOPT_DEFAULT_PROTOCOL, "http");
  set_option(easy, CURLOPT_USERAGENT, "weir/" WEIR_VERSION);
  set_option(easy, CURLOPT_CONNECTTIMEOUT, seconds_to_connect);
  set_option(easy, CURLOPT_TCP_KEEPALIVE, 1L);
  set_option(easy, CURLOPT_NOSIGNAL, 1L);
  set_option(easy, CURLOPT_QUICK_EXIT, 1L);  // Or a stop would wait for a DNS lookup to end.
  set_option(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  if (settings.follows_redirects) set_option(easy, CURLOPT_COOKIEFILE, "");  // Turns cookies on.
  set_trusted_certificates(easy, settings);
  if (settings.certificate) set_client_certificate(easy, *settings.certificate);
  set_option(easy, CURLOPT_DEBUGFUNCTION, &callbacks::log_exchange);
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
  set_option(easy, CURLOPT_HEADERFUNCTION, &callbacks::write_header);
  set_option(easy, CURLOPT_WRITEFUNCTION, &callbacks::write_body);
  set_option(easy, CURLOPT_SEEKFUNCTION, &callbacks::seek_upload);
  return made;
}

bool transfer::begin(CURL* easy) noexcept {
  easy_ = easy;
  return callbacks::guarded(this, false, [&](transfer& /*self*/) {
    for (const CURLoption option :
         {CURLOPT_OPENSOCKETDATA, CURLOPT_PREREQDATA, CURLOPT_READDATA, CURLOPT_SEEKDATA, CURLOPT_HEADERDATA,
          CURLOPT_WRITEDATA, CURLOPT_DEBUGDATA}) {
      set_option(easy, option, this);
    }
    set_option(easy, CURLOPT_ERRORBUFFER, detail_.data());
    if (settings_.is_verbose) set_option(easy, CURLOPT_VERBOSE, 1L);
    if (settings_.follows_redirects) set_option(easy, CURLOPT_COOKIELIST, "ALL");  // Forgets the last item's.
    outgoing_.emplace(settings_, asked_, easy);
    if (!asked_.is_trusted) reply_.lacked_secrets = outgoing_->withhold_secrets(easy);
    if (asked_.output && !download_) open_download();
    prepare_request(asked_.url);
    return true;
  });
}

void transfer::open_download() {
  if (settings_.output_descriptor) {
    download_.emplace(*settings_.output_descriptor);
  } else {
    download_.emplace(*asked_.output,
                      settings_.leaves_parts ? std::optional<std::string_view>{asked_.url} : std::nullopt);
  }
}

void transfer::prepare_request(std::string url) {
  earlier_progress_ = progress();
  url_ = std::move(url);
  if (curl_easy_setopt(easy_, CURLOPT_URL, url_.c_str()) != CURLE_OK) throw item_error("the URL is too long");
  // Waits to learn whether a connection can be shared. Without TLS that would take a whole reply.
  set_option(easy_, CURLOPT_PIPEWAIT, starts_with_in_any_case(url_, "https:") ? 1L : 0L);
  download* const file = download_ ? &*download_ : nullptr;
  outgoing_->apply_to(easy_, file);
  incoming_.emplace(settings_, asked_, easy_, file, body_);
  has_been_sent_ = false;
}

bool transfer::handle_result(CURLcode result) noexcept {
  return !exception_ && callbacks::guarded(this, false, [&](transfer& /*self*/) {
    if (incoming_->is_redirected()) {
      follow_redirect();
      return true;
    }
    if (incoming_->misses_the_rest()) {
      download_->start_over({});
      prepare_request(url_);
      return true;
    }
    if (has_met_retired_connection(result) && ++retired_connections_ <= most_retired_connections) {
      prepare_request(url_);
      return true;
    }
    conclude(result);
    return false;
  });
}

// libcurl resends what an HTTP/2 server refuses as it retires a connection, but now and then puts one more
// request on that connection, and fails it.
bool transfer::has_met_retired_connection(CURLcode result) const noexcept {
  return result == CURLE_HTTP2 && settings_.may_repeat && incoming_->bytes_received() == 0;
}

void transfer::follow_redirect() {
  const std::string base = info_of<const char*>(easy_, CURLINFO_EFFECTIVE_URL);
  std::optional<std::string> next = resolve_location(base, incoming_->header("Location"));
  if (!next) throw item_error("redirected to what is not a valid URL");
  if (++redirects_ > most_redirects) throw item_error(fmt::format("more than {} redirects", most_redirects));
  if (settings_.method == "POST" && !reply_.was_accepted &&
      is_change_of_address(incoming_->status(), base, *next)) {
    reply_.may_have_arrived = false;
    throw item_error(
        "the URL has moved, and following it would turn the POST into a GET; check its scheme, host and last "
        "slash");
  }
  reply_.was_accepted = outgoing_->adapt_to_redirect(incoming_->status());
  reply_.may_have_arrived =
      reply_.was_accepted;  // Any other redirect asks for the request to be made elsewhere.
  if (!may_share_credentials(base, *next)) reply_.lacked_secrets = outgoing_->withhold_secrets(easy_);
  reply_.redirected_to = *next;
  prepare_request(std::move(*next));
}

void transfer::conclude(CURLcode result) {
  const long status = incoming_->status();
  if (status >= 200) reply_.status = static_cast<int>(status);
  const bool is_cut_redirect =
      settings_.follows_redirects && is_redirect(status) && !incoming_->has_all_headers();
  // A refusal stands even if the connection then broke, as it does when an upload is turned down.
  if (status >= 300 && !is_cut_redirect) {
    reply_.header_lines = incoming_->take_header_lines();
  } else if (result != CURLE_OK || !reply_.status) {
    const bool has_no_reply = result == CURLE_ABORTED_BY_CALLBACK || result == CURLE_OK;
    const CURLcode fault = has_no_reply ? CURLE_GOT_NOTHING : result;
    reply_.error = explain_curl_error(easy_, fault, detail_.data());
    reply_.is_error_final = is_final_curl_error(result);
    if (is_broken_connection(fault)) reply_.connection = connection_fault::broken;
    if (!has_been_sent_ && result != CURLE_URL_MALFORMAT && result != CURLE_UNSUPPORTED_PROTOCOL) {
      reply_.connection = connection_fault::not_made;
    }
    // libcurl found a reused connection closed, and could not open another.
    if (result == CURLE_COULDNT_CONNECT) reply_.connection = connection_fault::not_made;
  } else {
    incoming_->finish();
    reply_.header_lines = incoming_->take_header_lines();
    if (download_ && is_success_(reply_)) download_->keep();
  }
}

void transfer::note_timeout(std::string reason) {
  reply_.error = std::move(reason);
  reply_.timed_out = true;
  if (!has_been_sent_) reply_.connection = connection_fault::not_made;
}

std::uint64_t transfer::progress() const noexcept {
  if (!incoming_) return 0;
  const auto sent = static_cast<std::uint64_t>(info_of<curl_off_t>(easy_, CURLINFO_SIZE_UPLOAD_T));
  return earlier_progress_ + sent + incoming_->bytes_received();
}

void transfer::end() noexcept {
  curl_easy_setopt(easy_, CURLOPT_ERRORBUFFER, nullptr);
  if (settings_.is_verbose) curl_easy_setopt(easy_, CURLOPT_VERBOSE, 0L);
  incoming_.reset();
  outgoing_.reset();
  if (!download_) return;
  // A part is of no use if its file has gone, or was whole and is no success, or was refused as too large.
  const int status = reply_.status.value_or(0);
  const bool is_useless =
      exception_ || status == 404 || status == 410 || (is_success(status) && reply_.error.empty());
  if (is_useless) download_->drop_part();
  if (!download_->can_go_on() || download_->is_part_on_disk()) download_.reset();
}

reply transfer::take_reply() {
  try {
    if (exception_) std::rethrow_exception(exception_);
  } catch (const item_error& refused) {
    reply_.error = refused.what();
    reply_.is_error_final = true;
  } catch (const incomplete_reply& cut) {
    reply_.error = cut.what();
  }
  return std::move(reply_);
}

}  // namespace cli
