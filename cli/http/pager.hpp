#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "http/page_signs.hpp"
#include "http/paging.hpp"
#include "http/reply.hpp"
#include "http/request.hpp"
#include "input/json_body.hpp"
#include "output/spool.hpp"

namespace cli {

/// Notices a sequence that has come round again, in constant memory: at once if the circle is short, and
/// otherwise within a few rounds.
class repeat_detector {
 public:
  /// Returns whether it has seen this before.
  [[nodiscard]] bool add(std::string_view text);

 private:
  std::vector<std::size_t> recent_;
  std::size_t landmark_ = 0;
  std::uint64_t count_ = 0;
};

/// Takes one item through its pages. Throws `item_error`.
class pager {
 public:
  using secret_test = std::function<bool(std::string_view)>;

  /// `flags` outlives it. `first` is the request as the templates gave it.
  pager(const paging& flags, request first);

  [[nodiscard]] const request& current() const noexcept { return current_; }

  /// Reads the page that `current` got, and moves on. With `--each`, replaces `body` by the records. Returns
  /// whether there is another page.
  [[nodiscard]] bool turn(const reply& got, spool& body);

  /// Where `current` is, for `go_to`. What it shares with the first request, and so any secret, is left out.
  [[nodiscard]] std::string position(const secret_test& has_secret) const;
  void go_to(std::string_view position);

 private:
  struct records {
    spool lines{};
    std::int64_t count = 0;
    std::size_t hash = 0;
  };

  [[nodiscard]] records records_of(const json_body& body) const;
  [[nodiscard]] std::optional<std::string> find_next(const reply& got, const json_body& body,
                                                     const records& found) const;
  [[nodiscard]] std::optional<std::string> next_link(const reply& got, const page_signs& signs) const;
  [[nodiscard]] std::optional<std::string> next_cursor(const json_body& body) const;
  [[nodiscard]] std::optional<std::string> next_count(const reply& got, const page_signs& signs,
                                                      const records& found) const;
  [[nodiscard]] std::optional<std::string> own_value() const;
  void move_to(std::string place);

  const paging& flags_;
  request first_;
  std::optional<std::string> first_body_;  // Set if the parameter goes there.
  request current_;
  /// A URL, or the parameter's value as JSON.
  std::string place_;
  std::int64_t pages_done_ = 0;
  repeat_detector places_;
  std::size_t last_records_hash_ = 0;
};

}  // namespace cli
