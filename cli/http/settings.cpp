#include "http/settings.hpp"

#include <cstdlib>
#include <filesystem>
#include <initializer_list>
#include <vector>

#include <fmt/core.h>
#include <weir/http.hpp>

#include "exit_code.hpp"
#include "http/curl_handles.hpp"
#include "http/secrets.hpp"
#include "http/source_file.hpp"
#include "http/syntax.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

[[noreturn]] void refuse_usage(const std::string& message) {
  throw fatal_error(exit_code::bad_usage, message);
}

std::optional<std::string_view> flag_of_body(const http_options& options) {
  std::vector<std::string_view> flags;
  if (!options.data.empty()) flags.emplace_back("-d");
  if (options.json) flags.emplace_back("--json");
  if (!options.form.empty()) flags.emplace_back("-F");
  if (options.upload) flags.emplace_back("-T");
  if (flags.size() > 1) {
    refuse_usage(fmt::format("{} and {} each give the body; use one", flags[0], flags[1]));
  }
  return flags.empty() ? std::nullopt : std::optional{flags[0]};
}

std::string checked_certificates(std::string_view source, const std::string& path) {
  std::error_code absent;
  if (std::filesystem::is_other(path, absent)) {
    refuse_usage(fmt::format("{}, the file of {}, is not a regular file", path, source));
  }
  if (read_option_file(source, path).find("CERTIFICATE-----") == std::string::npos) {
    refuse_usage(fmt::format("{}, the file of {}, has no certificate in PEM format", path, source));
  }
  return path;
}

std::optional<std::string> from_environment(const char* variable) {
  const char* value = ::secure_getenv(variable);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

void choose_certificates(const http_options& options, request_settings& settings) {
  settings.certificate_file =
      options.cacert ? checked_certificates("--cacert", *options.cacert) : from_environment("CURL_CA_BUNDLE");
  if (settings.certificate_file) return;
  settings.certificate_file = from_environment("SSL_CERT_FILE");
  settings.certificate_folder = from_environment("SSL_CERT_DIR");
}

client_certificate client_certificate_of(const http_options& options) {
  std::string_view password = *options.cert;
  const std::string file{take_until(password, ":")};
  client_certificate chosen{checked_certificates("--cert", file), std::string{password}, options.key};
  const std::string key_file = options.key.value_or(file);
  const std::string_view flag = options.key ? "--key" : "--cert";
  if (read_option_file(flag, key_file).find("PRIVATE KEY-----") == std::string::npos) {
    refuse_usage(fmt::format("{} has no private key in PEM format; name one with --key", key_file));
  }
  return chosen;
}

}  // namespace

std::string method_of(const http_options& options) {
  if (options.method) return *options.method;
  if (options.upload) return "PUT";
  return options.json || !options.data.empty() || !options.form.empty() ? "POST" : "GET";
}

request_settings settings_of(const http_options& options) {
  request_settings settings{.method = method_of(options),
                            .follows_redirects = options.follows_redirects,
                            .has_secret_in_body = !secrets_in_typed_body(options).empty(),
                            .aws_sigv4 = options.aws_sigv4,
                            .is_verbose = options.is_verbose,
                            .max_body_size = options.max_filesize};
  choose_certificates(options, settings);
  if (options.cert) settings.certificate = client_certificate_of(options);
  if (!is_http_token(settings.method)) {
    refuse_usage("-X takes one method, such as DELETE, and no placeholder");
  }
  const std::string method = ascii_lowercase(settings.method);
  const auto body = flag_of_body(options);
  if (body && method == "head") {
    refuse_usage(fmt::format("-X HEAD has no body, so it cannot go with {}", *body));
  }

  settings.may_repeat = weir::http::is_idempotent(method) || options.retries_all_methods;
  if (options.json) settings.default_headers = {"Content-Type: application/json", "Accept: application/json"};
  // Some servers answer 411 without it.
  if (!body && (method == "post" || method == "patch" || method == "put")) {
    settings.default_headers = {"Content-Length: 0"};
  }
  return settings;
}

void check_url(const text_template& url) {
  const std::string& start = url.texts().front();
  const std::string scheme = ascii_lowercase(start.substr(0, start_of_authority(start)));
  if (!scheme.empty() && scheme != "http://" && scheme != "https://") {
    refuse_usage("the URL must begin with http:// or https://");
  }
  if (url.starts_with_placeholder()) return;
  // A digit suits a host, a port and a path alike.
  const std::string sample = url.expand_with([](std::size_t /*at*/, std::string& result) { result += '1'; });
  const url_handle parsed{allocated(curl_url())};
  const CURLUcode fault = curl_url_set(parsed.get(), CURLUPART_URL, sample.c_str(), CURLU_GUESS_SCHEME);
  if (sample.find(' ') != std::string::npos) refuse_usage("the URL has a space; write %20 for it");
  if (fault != CURLUE_OK && fault != CURLUE_BAD_IPV6) {
    refuse_usage(fmt::format("the URL is not valid: {}", curl_url_strerror(fault)));
  }
}

}  // namespace cli
