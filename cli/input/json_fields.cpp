#include "input/json_fields.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "input/text.hpp"

namespace cli {
namespace {

class field_collector final : public nlohmann::json::json_sax_t {
 public:
  explicit field_collector(std::span<const std::string> paths) : paths_(paths), found_(paths.size()) {}

  std::vector<field_value> take_fields() {
    std::vector<field_value> fields;
    for (std::size_t at = 0; at < paths_.size(); ++at) {
      if (!found_[at]) throw item_error("has no field " + paths_[at]);
      fields.push_back(std::move(*found_[at]));
    }
    return fields;
  }

  bool null() override { return scalar("null", value_type::null); }
  bool boolean(bool value) override { return scalar(value ? "true" : "false"); }
  // Only numbers with a minus come here.
  bool number_integer(number_integer_t value) override {
    return scalar(value == 0 ? "-0" : std::to_string(value));
  }
  bool number_unsigned(number_unsigned_t value) override { return scalar(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& digits) override { return scalar(digits); }
  bool string(string_t& value) override { return scalar(value, value_type::string); }
  bool binary(binary_t& /*value*/) override { return false; }

  bool start_object(std::size_t /*size*/) override { return open(false); }
  bool start_array(std::size_t /*size*/) override { return open(true); }
  bool end_object() override { return close("}"); }
  bool end_array() override { return close("]"); }

  bool key(string_t& name) override {
    enter_member(name);
    if (!copies_.empty()) copy(json_string(name) + ':');
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& fault) override {
    const bool is_encoding =
        std::string_view{fault.what()}.find("ill-formed UTF-8") != std::string_view::npos;
    throw item_error(fmt::format("is not {} at byte {}", is_encoding ? "UTF-8" : "valid JSON", position));
  }

 private:
  struct container {
    std::size_t path_size;
    std::size_t copies_before;
    bool is_array;
    std::size_t members = 0;
  };

  void copy(std::string_view json) {
    for (field_value* value : copies_) value->text += json;
  }

  void enter_member(std::string_view name) {
    container& parent = containers_.back();
    if (parent.members++ > 0) copy(",");
    path_.resize(parent.path_size);
    if (containers_.size() > 1) path_ += '.';
    path_ += name;
  }

  // Returns where the value goes, if it is wanted.
  field_value* begin_value() {
    if (containers_.empty()) return nullptr;
    if (containers_.back().is_array) enter_member(std::to_string(containers_.back().members));
    const auto wanted = std::ranges::find(paths_, path_);
    if (wanted == paths_.end()) return nullptr;
    std::optional<field_value>& slot = found_[static_cast<std::size_t>(wanted - paths_.begin())];
    if (slot) throw item_error(fmt::format("has the field {} twice", path_));
    return &slot.emplace(field_value{"", value_type::other_json});
  }

  bool scalar(std::string_view text, value_type type = value_type::other_json) {
    if (field_value* wanted = begin_value()) *wanted = {std::string{text}, type};
    if (!copies_.empty()) copy(type == value_type::string ? json_string(text) : text);
    return true;
  }

  bool open(bool is_array) {
    if (containers_.size() == deepest_json) {
      throw item_error(fmt::format("is nested deeper than the limit of {}", deepest_json));
    }
    field_value* wanted = begin_value();
    containers_.push_back({path_.size(), copies_.size(), is_array});
    if (wanted != nullptr) copies_.push_back(wanted);
    copy(is_array ? "[" : "{");
    return true;
  }

  bool close(std::string_view bracket) {
    copy(bracket);
    copies_.resize(containers_.back().copies_before);
    containers_.pop_back();
    return true;
  }

  std::span<const std::string> paths_;
  std::vector<std::optional<field_value>> found_;
  std::vector<container> containers_;
  std::vector<field_value*> copies_;  // The wanted objects and arrays that are open.
  std::string path_;
};

}  // namespace

std::vector<field_value> json_fields(std::string_view text, std::span<const std::string> paths) {
  field_collector collector{paths};
  nlohmann::json::sax_parse(text, &collector);
  return collector.take_fields();
}

}  // namespace cli
