#include "http/json_line.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "input/text.hpp"

namespace cli {
namespace {

/// Checks JSON's grammar while it drops white space, piece by piece. It is lenient about the spelling of
/// numbers and escapes, as servers are: dropping white space cannot change those.
class json_compactor {
 public:
  /// Appends to `kept`. Returns false once the text cannot be JSON.
  [[nodiscard]] bool feed(std::string_view piece, std::string& kept) {
    for (const char byte : piece) {
      const bool is_dropped = !is_in_string_ && is_space(byte);
      if (!(is_in_string_ ? take_in_string(byte) : take(byte))) return false;
      if (!is_dropped) kept += byte;
    }
    return true;
  }

  [[nodiscard]] bool is_complete() const noexcept { return next_ == expect::end; }

 private:
  enum class expect : std::uint8_t { document, value, key, colon, comma, end };

  static constexpr std::size_t deepest_nesting = 100'000;
  static constexpr std::size_t longest_word = std::string_view{"-Infinity"}.size();

  static bool is_space(char byte) noexcept {
    return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
  }

  bool take_in_string(char byte) noexcept {
    if (byte == '"' && !is_escaped_) is_in_string_ = false;
    is_escaped_ = byte == '\\' && !is_escaped_;
    return byte != '\n';
  }

  bool take(char byte) {
    if (is_ascii_alphanumeric(byte) || byte == '-' || byte == '+' || byte == '.') {
      if (word_.size() <= longest_word) word_ += byte;
      return next_ == expect::value;
    }
    if (!word_.empty() && !end_word()) return false;
    return is_space(byte) || take_punctuation(byte);
  }

  bool end_word() {
    const bool is_number = is_ascii_digit(word_[word_.size() > 1 && word_[0] == '-' ? 1 : 0]);
    const bool is_valid = is_number || word_ == "true" || word_ == "false" || word_ == "null" ||
                          word_ == "NaN" || word_ == "Infinity" || word_ == "-Infinity";
    word_.clear();
    next_ = expect::comma;
    return is_valid;
  }

  bool take_punctuation(char byte) {
    const expect expected = next_;
    const bool is_empty = is_just_opened_;
    is_just_opened_ = byte == '{' || byte == '[';
    switch (byte) {
      case '{':
      case '[':
        closers_ += byte == '{' ? '}' : ']';
        next_ = byte == '{' ? expect::key : expect::value;
        return (expected == expect::value || expected == expect::document) &&
               closers_.size() <= deepest_nesting;
      case '}':
      case ']':
        if (!closers_.ends_with(byte)) return false;
        closers_.pop_back();
        next_ = closers_.empty() ? expect::end : expect::comma;
        return expected == expect::comma || is_empty;
      case '"':
        is_in_string_ = true;
        next_ = expected == expect::key ? expect::colon : expect::comma;
        return expected == expect::key || expected == expect::value;
      case ':': next_ = expect::value; return expected == expect::colon;
      case ',':
        next_ = closers_.ends_with('}') ? expect::key : expect::value;
        return expected == expect::comma;
      default: return false;
    }
  }

  expect next_ = expect::document;
  std::string closers_;  // One for each open object or array.
  std::string word_;     // The start of the number or literal that is being read.
  bool is_just_opened_ = false;
  bool is_in_string_ = false;
  bool is_escaped_ = false;
};

bool has_several_lines(const spool& body) {
  std::string scratch;
  std::uint64_t offset = 0;
  for (std::size_t index = 0; index < body.pieces(); ++index) {
    const std::string_view piece = body.piece(index, scratch);
    if (const std::size_t at = piece.find('\n'); at != std::string_view::npos) {
      return offset + at + 1 < body.size();
    }
    offset += piece.size();
  }
  return false;
}

}  // namespace

std::optional<spool> json_on_one_line(const spool& body) {
  if (!has_several_lines(body)) return std::nullopt;
  json_compactor compactor;
  spool line;
  std::string scratch;
  std::string kept;
  for (std::size_t index = 0; index < body.pieces(); ++index) {
    std::string_view piece = body.piece(index, scratch);
    if (index == 0 && piece.starts_with(byte_order_mark)) piece.remove_prefix(byte_order_mark.size());
    kept.clear();
    if (!compactor.feed(piece, kept)) return std::nullopt;
    line.append(kept);
  }
  if (!compactor.is_complete()) return std::nullopt;
  return line;
}

}  // namespace cli
