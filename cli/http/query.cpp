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
  before_query = url.substr(0, url.find('?'));
  for (url.remove_prefix(before_query.size()); !url.empty(); url.remove_prefix(parameters.back().size())) {
    url.remove_prefix(1);
    parameters.emplace_back(url.substr(0, url.find('&')));
  }
}

std::string split_url::text() const {
  std::string url = before_query;
  for (const std::string& each : parameters) {
    url.append(&each == &parameters.front() ? "?" : "&").append(each);
  }
  return url;
}

std::optional<std::string_view> split_url::find(std::string_view name) const {
  const auto found = std::ranges::find_if(parameters, is_parameter_called(name));
  return found == parameters.end() ? std::nullopt : std::optional<std::string_view>{*found};
}

std::optional<std::string> split_url::get(std::string_view name) const {
  std::optional<std::string_view> parameter = find(name);
  if (!parameter) return std::nullopt;
  take_until(*parameter, "=");
  return percent_decoded(*parameter);
}

void split_url::set(std::string_view name, std::string_view value) {
  std::erase_if(parameters, is_parameter_called(name));
  parameters.push_back(percent_encoded(name, "$") + '=' + percent_encoded(value));
}

}  // namespace cli
