// A JSON library would reject a whole row for half an emoji or a huge number in a field that nobody uses. So
// this file walks the syntax itself, and has the library decode only the strings that are wanted.

#include "input/json_fields.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "input/input_errors.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

// It recurses, to a depth of at most `deepest_json`.
class json_walker {
 public:
  json_walker(std::string_view text, std::span<const std::string> paths)
      : text_(text), paths_(paths), found_(paths.size()) {}

  std::vector<std::optional<field_value>> walk() {
    read_value(0);
    skip_spaces();
    if (!is_at_end()) fail();
    return std::move(found_);
  }

  [[nodiscard]] bool is_at_end() const noexcept { return at_ == text_.size(); }

 private:
  [[noreturn]] void fail() const { throw item_error(fmt::format("is not valid JSON at byte {}", at_ + 1)); }
  [[nodiscard]] char peek() const noexcept { return is_at_end() ? '\0' : text_[at_]; }

  bool skip_one_of(std::string_view bytes) {
    if (!is_one_of(peek(), bytes)) return false;
    ++at_;
    return true;
  }

  void skip_spaces() {
    while (peek() <= ' ' && skip_one_of(json_spaces)) {
    }
  }

  // Skips spaces, and then the punctuation if it is there.
  bool accept(char punctuation) {
    skip_spaces();
    if (peek() != punctuation) return false;
    copy(text_.substr(at_++, 1));
    return true;
  }

  void copy(std::string_view json) {
    for (field_value* value : copies_) value->text += json;
  }

  // Where the value at the current path goes, if it is wanted.
  field_value* wanted_value() {
    const auto wanted = std::ranges::find(paths_, path_);
    if (wanted == paths_.end()) return nullptr;
    std::optional<field_value>& slot = found_[static_cast<std::size_t>(wanted - paths_.begin())];
    if (slot) throw item_error(fmt::format("has the field {} twice", path_));
    return &slot.emplace(field_value{"", value_type::other_json});
  }

  void read_value(std::size_t depth) {
    skip_spaces();
    field_value* wanted = depth == 0 ? nullptr : wanted_value();
    if (peek() == '"') {
      const std::string_view quoted = read_string();
      if (wanted != nullptr) *wanted = {json_string_text(quoted), value_type::string};
      return;
    }
    if (wanted != nullptr) copies_.push_back(wanted);
    if (peek() == '{' || peek() == '[') {
      read_container(depth);
    } else {
      copy(read_word());
    }
    if (wanted == nullptr) return;
    copies_.pop_back();
    if (wanted->text == "null") wanted->type = value_type::null;
  }

  void read_container(std::size_t depth) {
    if (depth == deepest_json) {
      throw item_error(fmt::format("is nested deeper than the limit of {}", deepest_json));
    }
    const bool is_array = peek() == '[';
    const char closing = is_array ? ']' : '}';
    accept(peek());
    if (accept(closing)) return;
    if (depth > 0) path_ += '.';
    const std::size_t parent_size = path_.size();
    std::size_t index = 0;
    do {
      path_.resize(parent_size);
      path_ += is_array ? std::to_string(index++) : read_key();
      read_value(depth + 1);
    } while (accept(','));
    if (!accept(closing)) fail();
  }

  std::string read_key() {
    skip_spaces();
    const std::string_view quoted = read_string();
    if (!accept(':')) fail();
    if (quoted.find('\\') == std::string_view::npos) return std::string{quoted.substr(1, quoted.size() - 2)};
    const nlohmann::json key = nlohmann::json::parse(quoted, nullptr, false);
    return key.is_string() ? key.get<std::string>() : std::string{quoted};
  }

  std::string_view read_string() {
    const std::size_t start = at_;
    if (!skip_one_of("\"")) fail();
    for (char byte = peek(); byte != '"'; byte = peek()) {
      if (static_cast<unsigned char>(byte) < ' ') fail();
      ++at_;
      if (byte == '\\') skip_escape();
    }
    const std::string_view quoted = text_.substr(start, ++at_ - start);
    if (!copies_.empty()) copy(json_string(json_string_text(quoted)));
    return quoted;
  }

  void skip_escape() {
    if (skip_one_of("\"\\/bfnrt")) return;
    if (!skip_one_of("u")) fail();
    for (int digit = 0; digit < 4; ++digit) {
      if (!skip_one_of("0123456789abcdefABCDEF")) fail();
    }
  }

  // A number, true, false or null.
  std::string_view read_word() {
    const std::size_t start = at_;
    for (const std::string_view word : {"true", "false", "null"}) {
      if (!text_.substr(at_).starts_with(word)) continue;
      at_ += word.size();
      return word;
    }
    // Python writes these, though JSON has no such numbers. They do no harm beside the wanted values.
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (paths_.empty() || !copies_.empty() || !text_.substr(at_).starts_with(word)) continue;
      at_ += word.size();
      return word;
    }
    skip_one_of("-");
    if (!skip_one_of("0")) skip_digits();
    if (skip_one_of(".")) skip_digits();
    if (skip_one_of("eE")) {
      skip_one_of("+-");
      skip_digits();
    }
    return text_.substr(start, at_ - start);
  }

  void skip_digits() {
    if (!is_ascii_digit(peek())) fail();
    while (is_ascii_digit(peek())) ++at_;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::span<const std::string> paths_;
  std::vector<std::optional<field_value>> found_;
  std::vector<field_value*> copies_;  // The wanted values that are being read.
  std::string path_;
};

}  // namespace

std::vector<std::optional<field_value>> json_fields(std::string_view text,
                                                    std::span<const std::string> paths) {
  return json_walker{text, paths}.walk();
}

std::string json_string_text(std::string_view quoted) {
  if (!is_utf8(quoted)) throw item_error(std::string{not_utf8});
  if (quoted.find('\\') == std::string_view::npos) return std::string{quoted.substr(1, quoted.size() - 2)};
  const nlohmann::json decoded = nlohmann::json::parse(quoted, nullptr, false);
  if (!decoded.is_string()) throw item_error(R"(has a \u escape that is only half of a character)");
  return decoded.get<std::string>();
}

json_syntax check_json(std::string_view text) {
  json_walker walker{text, {}};
  try {
    walker.walk();
    return json_syntax::valid;
  } catch (const item_error&) {
    return walker.is_at_end() ? json_syntax::unfinished : json_syntax::invalid;
  }
}

}  // namespace cli
