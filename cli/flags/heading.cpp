#include "flags/heading.hpp"

#include <stdexcept>

#include <CLI/CLI.hpp>

namespace cli {

declared_flag declared_flag::needs(declared_flag other) {
  return declared_flag{option_->needs(other.option_)};
}

declared_flag declared_flag::excludes(declared_flag other) {
  return declared_flag{option_->excludes(other.option_)};
}

declared_flag declared_flag::once() {
  return declared_flag{option_->each([option = option_](word /*given*/) {
    if (option->count() > 1) throw CLI::ValidationError("can be given only once");
  })};
}

declared_flag heading::flag(word names, word meaning, std::function<void()> set) {
  return declared_flag{command_->add_flag_callback(names, std::move(set), meaning)->group(title_)};
}

declared_flag heading::flag(word names, bool& is_set, word meaning) {
  return declared_flag{command_->add_flag(names, is_set, meaning)->group(title_)};
}

declared_flag heading::value(word names, word kind, word meaning, std::function<void(word)> take) {
  const auto checked = [take = std::move(take)](word given) {
    try {
      take(given);
    } catch (const std::invalid_argument& fault) {
      throw CLI::ValidationError(fault.what());
    }
  };
  CLI::Option* option = command_->add_option(names)->description(meaning)->type_name(kind)->group(title_);
  return declared_flag{option->take_all()->each(checked)};
}

declared_flag heading::value(word names, word kind, word meaning, std::optional<std::string>& last) {
  return value(names, kind, meaning, [&last](word given) { last = given; });
}

declared_flag heading::value(word names, word kind, word meaning, std::vector<std::string>& all) {
  return value(names, kind, meaning, [&all](word given) { all.push_back(given); });
}

}  // namespace cli
