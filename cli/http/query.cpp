#include "http/query.hpp"

#include <algorithm>

#include "http/syntax.hpp"
#include "http/urls.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

auto is_parameter_called(std::string_view name) {
  return [name](std::string_view parameter) { return percent_decoded(take_until(parameter, "=")) == name; };
}

}  // namespace

split_url::split_url(std::string_view url) {
  url = url.substr(0, url.find('#'));
  before_query = take_until(url, "?");
  while (!url.empty()) parameters.emplace_back(take_until(url, "&"));
}

std::string split_url::text() const {
  std::string url = before_query;
  for (const std::string& each : parameters)
    url.append(&each == &parameters.front() ? "?" : "&").append(each);
  return url;
}

std::optional<std::string> split_url::get(std::string_view name) const {
  const auto found = std::ranges::find_if(parameters, is_parameter_called(name));
  if (found == parameters.end()) return std::nullopt;
  std::string_view value = *found;
  take_until(value, "=");
  return percent_decoded(value);
}

void split_url::set(std::string_view name, std::string_view value) {
  std::erase_if(parameters, is_parameter_called(name));
  parameters.push_back(percent_encoded(name, "$") + '=' + percent_encoded(value));
}

}  // namespace cli
