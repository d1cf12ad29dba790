#include "http/curl_errors.hpp"

#include <system_error>

#include <fmt/core.h>

#include "http/curl_handles.hpp"

namespace cli {
namespace {

std::string explain_bad_certificate(std::string_view detail) {
  constexpr std::string_view lead = "SSL certificate problem: ";
  if (detail.starts_with(lead)) {
    return fmt::format("the server's certificate is not trusted: {}; see --cacert",
                       detail.substr(lead.size()));
  }
  if (detail.find("subject name") != std::string_view::npos) {
    return "the server's certificate is for another host";
  }
  return "the server's certificate is not trusted; see --cacert";
}

}  // namespace

std::string explain_curl_error(CURL* easy, CURLcode code, std::string_view detail) {
  if (const auto refusal = info_of<long>(easy, CURLINFO_HTTP_CONNECTCODE); refusal >= 300) {
    return fmt::format("the proxy answered HTTP {}", refusal);
  }
  // libcurl has no code of its own for a key that cannot be loaded.
  if (detail.starts_with("unable to set private key")) {
    throw fatal_error(exit_code::bad_usage,
                      "the private key does not match --cert, or needs its password: --cert FILE:PASSWORD");
  }
  if (detail.find("certificate required") != std::string_view::npos) {
    return "the server wants a client certificate; see --cert";
  }
  switch (code) {
    case CURLE_SSL_CACERT_BADFILE:
      throw fatal_error(exit_code::bad_usage,
                        fmt::format("cannot load the trusted certificates: {}", detail));
    case CURLE_SSL_CERTPROBLEM:
      throw fatal_error(exit_code::bad_usage, fmt::format("cannot use --cert: {}", detail));
    case CURLE_PEER_FAILED_VERIFICATION: return explain_bad_certificate(detail);
    case CURLE_URL_MALFORMAT: return "not a valid URL";
    case CURLE_UNSUPPORTED_PROTOCOL:
      return detail.starts_with("Protocol") ? "only http and https are allowed" : "the reply is not HTTP";
    case CURLE_COULDNT_RESOLVE_HOST: return "cannot resolve the host's name";
    case CURLE_COULDNT_RESOLVE_PROXY: return "cannot resolve the proxy's name";
    case CURLE_OPERATION_TIMEDOUT: return "cannot connect: timed out";
    case CURLE_COULDNT_CONNECT: {
      const auto cause = static_cast<int>(info_of<long>(easy, CURLINFO_OS_ERRNO));
      return cause == 0 ? "cannot connect" : "cannot connect: " + std::generic_category().message(cause);
    }
    case CURLE_SSL_CONNECT_ERROR: return "the TLS handshake failed";
    case CURLE_GOT_NOTHING: return "the connection closed without a reply";
    case CURLE_PARTIAL_FILE: return "the connection closed in mid-reply";
    default: return curl_easy_strerror(code);
  }
}

bool is_broken_connection(CURLcode code) noexcept {
  return code == CURLE_GOT_NOTHING || code == CURLE_PARTIAL_FILE || code == CURLE_RECV_ERROR ||
         code == CURLE_SEND_ERROR || code == CURLE_HTTP2 || code == CURLE_HTTP2_STREAM;
}

bool is_final_curl_error(CURLcode code) noexcept {
  return code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_URL_MALFORMAT ||
         code == CURLE_UNSUPPORTED_PROTOCOL;
}

}  // namespace cli
