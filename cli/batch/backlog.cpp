#include "batch/backlog.hpp"

#include <utility>

#include <nlohmann/json.hpp>

namespace cli {
namespace {

// CBOR takes any bytes as a string, and gives them back.
std::string packed(const item_context& context) {
  const item& input = context.input;
  nlohmann::json fields = nlohmann::json::array();
  for (const field_value& each : input.fields) fields.push_back({each.text, each.type});
  const auto or_null = [](const std::optional<std::string>& text) {
    return text ? nlohmann::json(*text) : nlohmann::json();
  };
  std::string bytes;
  nlohmann::json::to_cbor({input.text, input.identity, std::move(fields), input.fault, or_null(input.value),
                           input.type, input.is_url, context.cost, or_null(context.repeat_of)},
                          bytes);
  return bytes;
}

item_context unpacked(const std::string& bytes) {
  const nlohmann::json parts = nlohmann::json::from_cbor(bytes);
  item_context context{};
  item& input = context.input;
  parts[0].get_to(input.text);
  parts[1].get_to(input.identity);
  for (const nlohmann::json& each : parts[2]) {
    input.fields.push_back({each[0].get<std::string>(), each[1].get<value_type>()});
  }
  parts[3].get_to(input.fault);
  if (!parts[4].is_null()) input.value = parts[4].get<std::string>();
  parts[5].get_to(input.type);
  parts[6].get_to(input.is_url);
  parts[7].get_to(context.cost);
  if (!parts[8].is_null()) context.repeat_of = parts[8].get<std::string>();
  return context;
}

}  // namespace

void backlog::note_entered(const std::string& key) {
  if (!key.empty()) ++keys_[key].inside;
}

void backlog::note_left(const std::string& key) {
  const auto found = keys_.find(key);
  if (found != keys_.end() && --found->second.inside == 0 && found->second.stored == 0) keys_.erase(found);
}

void backlog::push(const item_context& context) {
  const std::string bytes = packed(context);
  items_.run("INSERT INTO items VALUES (?, ?, ?)", context.key,
             static_cast<std::int64_t>(context.input.number), bytes);
  ++keys_[context.key].stored;
  bytes_ += bytes.size();
}

item_context backlog::pop(const std::string& key) {
  auto oldest = items_.query("SELECT number, item FROM items WHERE key = ? ORDER BY number LIMIT 1", key);
  oldest.next();
  const std::int64_t number = oldest.integer(0);
  const std::string bytes = oldest.bytes(1);
  items_.run("DELETE FROM items WHERE key = ? AND number = ?", key, number);
  --keys_[key].stored;
  bytes_ -= bytes.size();

  item_context context = unpacked(bytes);
  context.input.number = static_cast<std::uint64_t>(number);
  context.key = key;
  return context;
}

backlog::key_counts backlog::counts_of(const std::string& key) const {
  const auto found = keys_.find(key);
  return found == keys_.end() ? key_counts{} : found->second;
}

}  // namespace cli
