#include "input/json_syntax.hpp"

#include <fmt/core.h>

#include "input/item.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

// It recurses, to a depth of at most `deepest_json`. Each step returns false where the text goes wrong.
class json_checker {
 public:
  json_checker(std::string_view text, json_dialect dialect) : text_(text), dialect_(dialect) {}

  bool check() {
    if (!skip_value(0)) return false;
    skip_spaces();
    return is_at_end();
  }

  [[nodiscard]] bool is_at_end() const noexcept { return at_ == text_.size(); }
  [[nodiscard]] bool is_too_deep() const noexcept { return is_too_deep_; }
  [[nodiscard]] std::size_t offset() const noexcept { return at_; }

 private:
  [[nodiscard]] char peek() const noexcept { return is_at_end() ? '\0' : text_[at_]; }

  bool skip(char byte) {
    if (peek() != byte) return false;
    ++at_;
    return true;
  }

  bool skip_one_of(std::string_view bytes) { return is_one_of(peek(), bytes) && skip(peek()); }

  bool skip_word(std::string_view word) {
    if (!text_.substr(at_).starts_with(word)) return false;
    at_ += word.size();
    return true;
  }

  void skip_spaces() {
    while (is_json_space(peek())) ++at_;
  }

  bool skip_punctuation(char byte) {
    skip_spaces();
    return skip(byte);
  }

  bool skip_value(std::size_t depth) {
    skip_spaces();
    switch (peek()) {
      case '"': return skip_string();
      case '{': return skip_container('}', depth);
      case '[': return skip_container(']', depth);
      case 't': return skip_word("true");
      case 'f': return skip_word("false");
      case 'n': return skip_word("null");
      default: return skip_number();
    }
  }

  bool skip_container(char closing, std::size_t depth) {
    is_too_deep_ = depth == deepest_json;
    if (is_too_deep_) return false;
    ++at_;
    if (skip_punctuation(closing)) return true;
    do {
      if (closing == '}' && !(skip_string() && skip_punctuation(':'))) return false;
      if (!skip_value(depth + 1)) return false;
    } while (skip_punctuation(','));
    return skip(closing);
  }

  bool skip_string() {
    if (!skip_punctuation('"')) return false;
    for (char byte = peek(); byte != '"'; byte = peek()) {
      if (static_cast<unsigned char>(byte) < ' ') return false;
      ++at_;
      if (byte == '\\' && !skip_escape()) return false;
    }
    return skip('"');
  }

  bool skip_escape() {
    if (!skip('u')) return skip_one_of("\"\\/bfnrt");
    for (int digit = 0; digit < 4; ++digit) {
      if (!skip_one_of("0123456789abcdefABCDEF")) return false;
    }
    return true;
  }

  bool skip_number() {
    if (dialect_ == json_dialect::python && !is_ascii_digit(peek()) &&
        (skip_word("NaN") || skip_word("Infinity") || skip_word("-Infinity"))) {
      return true;
    }
    skip('-');
    if (!skip('0') && !skip_digits()) return false;
    if (skip('.') && !skip_digits()) return false;
    if (!skip('e') && !skip('E')) return true;
    skip_one_of("+-");
    return skip_digits();
  }

  bool skip_digits() {
    const std::size_t start = at_;
    while (is_ascii_digit(peek())) ++at_;
    return at_ > start;
  }

  std::string_view text_;
  json_dialect dialect_;
  std::size_t at_ = 0;
  bool is_too_deep_ = false;
};

}  // namespace

void require_json(std::string_view text, json_dialect dialect) {
  json_checker checker{text, dialect};
  if (checker.check()) return;
  throw item_error(checker.is_too_deep() ? fmt::format("is nested deeper than the limit of {}", deepest_json)
                                         : fmt::format("is not valid JSON at byte {}", checker.offset() + 1));
}

json_syntax check_json(std::string_view text, json_dialect dialect) {
  json_checker checker{text, dialect};
  if (checker.check()) return json_syntax::valid;
  return checker.is_at_end() ? json_syntax::unfinished : json_syntax::invalid;
}

}  // namespace cli
