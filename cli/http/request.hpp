#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cli {

/// What all requests of a run have in common.
struct request_settings {
  std::string method;
  /// Whether a request that may have arrived can be sent again.
  bool may_repeat = true;
  bool follows_redirects = false;
  std::optional<std::string> cacert{};
  /// From `-H @file`.
  std::vector<std::string> saved_headers{};
  /// weir's own. Each is sent unless the user names the same header.
  std::vector<std::string> default_headers{};
};

/// A stretch of the body of `-d` or `--json`.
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
  std::optional<std::string> output{};
};

}  // namespace cli
