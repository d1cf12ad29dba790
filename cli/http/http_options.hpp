#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cli {

/// As typed. At most one of the first four is set.
struct paging_options {
  bool follows_links = false;  // --paginate
  std::optional<std::string> cursor{};
  std::optional<std::string> page{};
  std::optional<std::string> offset{};
  std::optional<std::string> each{};
  std::optional<int> max_pages{};
};

/// As typed, with curl's meanings.
struct http_options {
  std::optional<std::string> url{};
  std::optional<std::string> method{};  // -X
  std::vector<std::string> headers{};   // -H
  std::optional<std::string> user{};    // -u
  std::vector<std::string> data{};      // -d
  std::optional<std::string> json{};
  std::vector<std::string> form{};      // -F
  std::optional<std::string> upload{};  // -T
  std::optional<std::string> output{};  // -o
  std::optional<std::string> cacert{};
  std::optional<std::string> cert{};
  std::optional<std::string> key{};
  std::optional<std::string> aws_sigv4{};
  std::optional<std::string> header_command{};
  paging_options paging{};
  bool is_verbose = false;
  bool follows_redirects = false;  // -L
  bool retries_all_methods = false;
  /// For these two, zero means no limit.
  std::optional<std::chrono::duration<double>> stall_timeout{};
  std::optional<std::uint64_t> max_filesize{};
};

}  // namespace cli
