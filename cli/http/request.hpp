#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cli {

struct client_certificate {
  std::string file;
  std::string password{};
  std::optional<std::string> key_file{};
};

/// What all requests of a run have in common.
struct request_settings {
  std::string method;
  /// Whether a request that may have arrived can be sent again.
  bool may_repeat = true;
  bool follows_redirects = false;
  /// Whether the body has a field such as `password`.
  bool has_secret_in_body = false;
  std::optional<std::string> certificate_file{};
  std::optional<std::string> certificate_folder{};
  std::optional<client_certificate> certificate{};
  std::optional<std::string> aws_sigv4{};
  bool is_verbose = false;
  /// Whether a download that breaks off may leave its part on disk, for a later run.
  bool leaves_parts = false;
  /// How much of a download is also kept in the spool, to be judged.
  std::uint64_t bytes_judged = 0;
  /// From `-H @file`.
  std::vector<std::string> saved_headers{};
  /// weir's own. Each is sent unless the user names the same header.
  std::vector<std::string> default_headers{};
  /// Set if `-o` names a descriptor that weir inherited, as `/dev/fd/3` does.
  std::optional<int> output_descriptor{};
  /// Zero for no limit. Unset for the default, which depends on the body.
  std::optional<std::uint64_t> max_body_size{};
};

/// Limits on one attempt. Time during which weir is suspended does not count.
struct time_limits {
  using duration = std::chrono::duration<double>;

  duration total = duration::max();
  /// For a stretch in which no byte is sent or received.
  duration stall = duration::max();
};

/// A part of the body of `-d` or `--json`.
struct body_piece {
  enum class source : std::uint8_t { text, file, file_as_one_line };

  source from;
  std::string text;  // Or the file's path.
};

struct form_part {
  std::string name;
  std::string value;  // Or the file's path.
  bool is_from_file = false;
  std::optional<std::string> filename{};
  std::optional<std::string> type{};
};

struct credentials {
  std::string user;
  std::string password;
};

/// The templates, filled from one item. At most one of `data`, `form` and `upload` is set.
struct request {
  std::string url;
  std::vector<std::string> headers{};  // As curl spells them.
  std::optional<credentials> login{};
  std::vector<body_piece> data{};
  std::vector<form_part> form{};
  std::optional<std::string> upload{};
  /// Whether the URL names the uploaded file itself, and not an endpoint that takes any number of them.
  bool url_names_upload = false;
  std::optional<std::string> output{};
  /// False for a later page at another origin, which gets no secret.
  bool is_trusted = true;
};

}  // namespace cli
