#include "http/outgoing.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <fmt/core.h>

#include "http/content_decoder.hpp"
#include "http/secrets.hpp"
#include "http/syntax.hpp"
#include "input/item.hpp"

namespace cli {
namespace {

/// For a smaller upload, asking first costs more than sending in vain.
constexpr std::int64_t largest_unannounced_upload = std::int64_t{1} << 20;

void add_form_part(curl_mime* form, const form_part& given) {
  curl_mimepart* part = allocated(curl_mime_addpart(form));
  check_curl(curl_mime_name(part, given.name.c_str()));
  if (given.is_from_file) {
    const source_file readable{given.value};  // libcurl would find out only in mid-request.
    check_curl(curl_mime_filedata(part, given.value.c_str()));
  } else {
    check_curl(curl_mime_data(part, given.value.data(), given.value.size()));
  }
  check_curl(curl_mime_filename(part, given.filename ? given.filename->c_str() : nullptr));
  if (given.type) check_curl(curl_mime_type(part, given.type->c_str()));
}

bool has_header(const curl_slist* list, std::string_view name) noexcept {
  while (list != nullptr && !is_header(list->data, name)) list = list->next;
  return list != nullptr;
}

bool any_user_header(const request_settings& settings, const request& asked, auto matches) {
  return std::ranges::any_of(settings.saved_headers, matches) || std::ranges::any_of(asked.headers, matches);
}

}  // namespace

outgoing::outgoing(const request_settings& settings, const request& asked, CURL* easy)
    : settings_(settings), asked_(asked) {
  for (const body_piece& piece : asked.data) {
    data_ += piece.from == body_piece::source::text ? piece.text : read_body_file(piece.text, piece.from);
  }
  if (!asked.form.empty()) form_.reset(allocated(curl_mime_init(easy)));
  for (const form_part& part : asked.form) add_form_part(form_.get(), part);
  if (asked.upload) upload_.emplace(*asked.upload);
}

void outgoing::apply_to(CURL* easy, const download* file) {
  const bool is_get =
      has_become_get_ || (settings_.method == "GET" && asked_.data.empty() && !form_ && !upload_);
  set_option(easy, CURLOPT_HTTPGET, 1L);
  set_option(easy, CURLOPT_CUSTOMREQUEST, is_get ? nullptr : settings_.method.c_str());
  if (!is_get) apply_body(easy);
  apply_headers(easy, file);
  apply_cookies(easy);
  if (asked_.login) {
    set_option(easy, CURLOPT_USERNAME, is_trusted_ ? asked_.login->user.c_str() : nullptr);
    set_option(easy, CURLOPT_PASSWORD, is_trusted_ ? asked_.login->password.c_str() : nullptr);
  }
  if (settings_.aws_sigv4) {
    set_option(easy, CURLOPT_AWS_SIGV4, is_trusted_ ? settings_.aws_sigv4->c_str() : nullptr);
  }
}

void outgoing::apply_body(CURL* easy) {
  if (!asked_.data.empty()) {
    set_option(easy, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(data_.size()));
    set_option(easy, CURLOPT_POSTFIELDS, data_.c_str());
  } else if (form_) {
    set_option(easy, CURLOPT_MIMEPOST, form_.get());
  } else if (upload_) {
    upload_->seek(0);
    set_option(easy, CURLOPT_UPLOAD, 1L);
    set_option(easy, CURLOPT_INFILESIZE_LARGE, curl_off_t{upload_->size()});
  } else if (settings_.method == "HEAD") {
    set_option(easy, CURLOPT_NOBODY, 1L);
  }
}

void outgoing::apply_headers(CURL* easy, const download* file) {
  headers_.reset();
  const auto add = [&](const std::string& line) {
    if (has_become_get_ && starts_with_in_any_case(line, "Content-")) return;
    curl_slist* head = allocated(curl_slist_append(headers_.get(), line.c_str()));
    if (!headers_) headers_.reset(head);
  };
  const auto add_default = [&](const std::string& line) {
    if (!has_header(headers_.get(), header_name(line))) add(line);
  };
  for (const auto* lines : {&settings_.saved_headers, &asked_.headers}) {
    for (const std::string& line : *lines) {
      if ((is_trusted_ || is_public_header(line)) && !is_merged_cookie(line)) add(line);
    }
  }
  for (const std::string& line : settings_.default_headers) add_default(line);
  static const std::string accept_encoding = fmt::format("Accept-Encoding: {}", known_codings);
  if (file != nullptr && file->can_go_on()) {
    add(fmt::format("Range: bytes={}-", file->size()));
    add("If-Range: " + file->validator());
  } else if (asks_for_compression(settings_, asked_)) {
    add_default(accept_encoding);
  }
  if (upload_ && upload_->size() <= largest_unannounced_upload) add_default("Expect:");
  set_option(easy, CURLOPT_HTTPHEADER, headers_.get());
}

// After a redirect, the user's cookies share one header with those that it has set.
bool outgoing::is_merged_cookie(std::string_view line) const noexcept {
  return was_redirected_ && is_header(line, "Cookie") && !header_value(line).empty();
}

void outgoing::apply_cookies(CURL* easy) const {
  std::string cookies;
  for (const auto* lines : {&settings_.saved_headers, &asked_.headers}) {
    for (const std::string& line : *lines) {
      if (is_merged_cookie(line)) cookies.append(cookies.empty() ? "" : "; ").append(header_value(line));
    }
  }
  set_option(easy, CURLOPT_COOKIE, is_trusted_ && !cookies.empty() ? cookies.c_str() : nullptr);
}

bool outgoing::adapt_to_redirect(long status) noexcept {
  was_redirected_ = true;
  const bool drops_post = (status == 301 || status == 302) && settings_.method == "POST";
  has_become_get_ = has_become_get_ || drops_post || (status == 303 && settings_.method != "HEAD");
  return has_become_get_;
}

bool outgoing::withhold_secrets(CURL* easy) {
  if (!has_become_get_) {
    secret_list found;
    find_body_secrets(data_, found);
    if (settings_.has_secret_in_body || !found.empty()) {
      throw item_error(
          "it was led to another origin, where the secret in the request's body must not follow");
    }
  }
  is_trusted_ = false;
  // libcurl files cookies under the name in a Host header, and keeps that name after the header has gone.
  if (any_user_header(settings_, asked_, [](const std::string& line) { return is_header(line, "Host"); })) {
    set_option(easy, CURLOPT_COOKIELIST, "ALL");
  }
  return asked_.login ||
         any_user_header(settings_, asked_, [](const std::string& line) { return !is_public_header(line); });
}

bool asks_for_range(const request_settings& settings, const request& asked) {
  return any_user_header(settings, asked, [](const std::string& line) {
    return (is_header(line, "Range") || is_header(line, "x-ms-range")) && !header_value(line).empty();
  });
}

bool names_gzip_file(const request& asked) noexcept {
  return is_gzip_name(path_of_url(asked.url)) || (asked.output && is_gzip_name(*asked.output));
}

bool asks_for_compression(const request_settings& settings, const request& asked) {
  return settings.method != "HEAD" && !names_gzip_file(asked) && !asks_for_range(settings, asked);
}

}  // namespace cli
