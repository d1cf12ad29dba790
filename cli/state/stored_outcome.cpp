#include "state/stored_outcome.hpp"

#include <algorithm>
#include <utility>

#include <nlohmann/json.hpp>

#include "output/json_record.hpp"

namespace cli {
namespace {

using nlohmann::json;

// Gives whether the record has it exactly.
bool store_output(json& record, const char* key, const spool& bytes, const secret_mask* mask) {
  if (bytes.empty()) return true;
  // More is masked than is stored, so that the cut cannot leave half a secret.
  std::string head = bytes.head(2 * most_output_stored);
  const std::string unmasked = mask != nullptr ? std::exchange(head, (*mask)(head)) : head;
  const bool was_masked = unmasked != head;
  std::string_view kept = head;
  if (bytes.size() > most_output_stored) {
    kept = whole_characters(kept.substr(0, most_output_stored));
    record["truncated"] = true;
  }
  record[key] = json::binary({kept.begin(), kept.end()});
  return !was_masked && bytes.size() <= most_output_stored;
}

spool stored_output(const json& record, const char* key) {
  spool bytes;
  if (!record.contains(key)) return bytes;
  const json::binary_t& stored = record[key].get_binary();
  bytes.append({reinterpret_cast<const char*>(stored.data()), stored.size()});
  return bytes;
}

std::optional<int> stored_number(const json& record, const char* key) {
  return record.contains(key) ? std::optional{record[key].get<int>()} : std::nullopt;
}

}  // namespace

std::string encode(const outcome& ended, const record_notes& notes, const secret_mask& mask) {
  const std::optional<unprinted_output>& unprinted = notes.unprinted;
  const attempt& last = ended.last;
  json record = json::object();
  record["status"] = name_of(ended.status);
  record["attempts"] = last.number;
  record["started"] = ended.started.time_since_epoch().count();
  record["ms"] = ended.took.count();
  if (!ended.error.empty()) record["error"] = ended.error;
  if (last.exit) record["exit"] = *last.exit;
  if (last.signal) record["signal"] = *last.signal;
  if (last.http_status) record["http_status"] = *last.http_status;
  const bool is_only_copy = unprinted && unprinted->out_pieces + unprinted->err_pieces == 0;
  const bool is_exact = store_output(record, "out", last.out, is_only_copy ? nullptr : &mask);
  if (notes.has_rows && is_exact) record["rows"] = true;
  if (ended.is_rendered) record["rendered"] = true;
  if (ended.page != 0) record["page"] = ended.page;
  if (ended.retries + ended.throttles != 0) record["repeats"] = {ended.retries, ended.throttles};
  store_output(record, "err", last.err, is_only_copy ? nullptr : &mask);
  if (notes.checkpoint != 0) record["checkpoint"] = notes.checkpoint;
  if (unprinted) record["unprinted"] = {unprinted->out_pieces, unprinted->err_pieces, unprinted->owner};
  std::string bytes;
  json::to_cbor(record, bytes);
  return bytes;
}

bool may_be_unprinted(std::string_view bytes) noexcept {
  return bytes.find("unprinted") != std::string_view::npos;
}

std::optional<stored_outcome> decode(std::string_view bytes) try {
  const json record = json::from_cbor(bytes);
  const auto* status = std::ranges::find(ending_names, record.at("status").get<std::string>());
  if (status == ending_names.end()) return std::nullopt;

  stored_outcome stored;
  outcome& ended = stored.ended;
  ended.status = static_cast<ending>(status - ending_names.begin());
  ended.error = record.value("error", "");
  ended.started += std::chrono::milliseconds{record.at("started").get<std::int64_t>()};
  ended.took = std::chrono::milliseconds{record.at("ms").get<std::int64_t>()};
  ended.is_truncated = record.contains("truncated");
  ended.last = {.number = record.at("attempts").get<std::int64_t>(),
                .out = stored_output(record, "out"),
                .err = stored_output(record, "err"),
                .exit = stored_number(record, "exit"),
                .signal = stored_number(record, "signal"),
                .http_status = stored_number(record, "http_status")};
  ended.is_rendered = record.contains("rendered");
  ended.page = record.value("page", std::int64_t{0});
  // Version 1 does not tell the two apart.
  const json repeats = record.value("repeats", json{std::max<std::int64_t>(ended.last.number - 1, 0), 0});
  repeats.at(0).get_to(ended.retries);
  repeats.at(1).get_to(ended.throttles);
  stored.notes.has_rows = record.contains("rows");
  stored.notes.checkpoint = record.value("checkpoint", std::int64_t{0});
  if (const auto pieces = record.find("unprinted"); pieces != record.end()) {
    stored.notes.unprinted = {pieces->at(0).get<std::size_t>(), pieces->at(1).get<std::size_t>(),
                              pieces->at(2).get<std::uint32_t>()};
  }
  return stored;
} catch (const json::exception&) {
  return std::nullopt;
}

}  // namespace cli
