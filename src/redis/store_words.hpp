#pragma once

// The arguments and the reply of the store's script are flat lists. These write and read them.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <weir/record.hpp>

#include "redis/store_session.hpp"

namespace weir::detail::redis {

class request_writer {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (append(values), ...);
  }

  [[nodiscard]] bool is_full() const noexcept {
    return words.size() >= most_words_in_script || bytes_ >= most_bytes_in_script;
  }

  command words;

 private:
  template <class Value>
  void append(const Value& value) {
    if constexpr (std::is_convertible_v<Value, std::string_view>) {
      bytes_ += words.emplace_back(value).size();
    } else if constexpr (std::is_scalar_v<Value>) {
      words.push_back(std::to_string(static_cast<std::int64_t>(value)));
    } else {
      append(value.has_value());
      if (value) append(*value);
    }
  }

  std::size_t bytes_ = 0;
};

class answer_reader {
 public:
  explicit answer_reader(std::vector<reply> answers) noexcept : answers_(std::move(answers)) {}

  std::int64_t integer() { return next().integer; }
  bool flag() { return integer() != 0; }
  std::string text() { return std::move(next().text); }

  std::optional<std::int64_t> optional_integer() {
    return skip_nil() ? std::nullopt : std::optional{integer()};
  }
  std::optional<std::string> optional_text() { return skip_nil() ? std::nullopt : std::optional{text()}; }

  record item() {
    record read{.id = text()};
    read.payload = optional_text().value_or(read.id);
    read.state = static_cast<item_state>(integer());
    read.result = text();
    read.error = text();
    read.crashes = integer();
    read.is_from_earlier_run = flag();
    read.progress = text();
    return read;
  }

 private:
  reply& next() { return answers_.at(at_++); }

  bool skip_nil() {
    const bool is_nil = answers_.at(at_).type == reply::kind::nil;
    if (is_nil) ++at_;
    return is_nil;
  }

  std::vector<reply> answers_;
  std::size_t at_ = 2;  // After the status and the mark.
};

}  // namespace weir::detail::redis
