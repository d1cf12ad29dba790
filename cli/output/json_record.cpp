#include "output/json_record.hpp"

#include <openssl/evp.h>

#include <functional>
#include <string>

#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

namespace cli {
namespace {

using cutter = std::string_view (*)(std::string_view);

/// Visits the bytes in chunks that end where `cut` allows, and then what is left.
void for_each_chunk(const spool& bytes, cutter cut, const std::function<void(std::string_view)>& visit) {
  std::string held;
  bytes.for_each_piece([&](std::string_view piece) {
    held += piece;
    const std::string_view chunk = cut(held);
    visit(chunk);
    held.erase(0, chunk.size());
  });
  if (!held.empty()) visit(held);
}

std::string_view whole_triples(std::string_view bytes) { return bytes.substr(0, bytes.size() / 3 * 3); }

std::string in_base64(std::string_view bytes) {
  std::string encoded(((bytes.size() + 2) / 3 * 4) + 1, '\0');
  encoded.resize(static_cast<std::size_t>(::EVP_EncodeBlock(
      reinterpret_cast<unsigned char*>(encoded.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
      static_cast<int>(bytes.size()))));
  return encoded;
}

/// Throws unless it is UTF-8.
std::string in_json_escapes(std::string_view text) {
  const std::string quoted = nlohmann::json(text).dump();
  return quoted.substr(1, quoted.size() - 2);
}

bool is_utf8(const spool& bytes) try {
  for_each_chunk(bytes, whole_characters, in_json_escapes);
  return true;
} catch (const nlohmann::json::type_error&) {
  return false;
}

void write_bytes(const byte_sink& write, std::string_view name, const spool& bytes) {
  const bool is_text = is_utf8(bytes);
  write(fmt::format(R"("{}{}":")", name, is_text ? "" : "_base64"));
  for_each_chunk(bytes, is_text ? whole_characters : whole_triples,
                 [&](std::string_view chunk) { write(is_text ? in_json_escapes(chunk) : in_base64(chunk)); });
  write("\"");
}

std::string number_or_null(std::optional<int> number) { return number ? std::to_string(*number) : "null"; }

std::string start_of(const outcome& ended) {
  if (ended.last.number == 0) return "null";
  const std::chrono::milliseconds since_epoch = ended.started.time_since_epoch();
  return fmt::format(R"("{:%FT%T}.{:03}Z")", fmt::gmtime(std::time_t{since_epoch.count() / 1000}),
                     since_epoch.count() % 1000);
}

std::string error_of(const outcome& ended) {
  if (ended.status == ending::ok) return "null";
  return nlohmann::json(ended.error).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

void write_json_record(const byte_sink& write, work_kind kind, std::string_view item, const outcome& ended) {
  const attempt& last = ended.last;
  spool item_bytes;
  item_bytes.append(item);
  write("{");
  write_bytes(write, "item", item_bytes);
  write(fmt::format(R"(,"status":"{}","attempts":{},"started":{},"ms":{},"error":{},)", name_of(ended.status),
                    last.number, start_of(ended), ended.took.count(), error_of(ended)));
  if (kind == work_kind::http) {
    write(fmt::format(R"("http_status":{},)", number_or_null(last.http_status)));
    write_bytes(write, "body", last.out);
  } else {
    write(fmt::format(R"("exit":{},"signal":{},)", number_or_null(last.exit), number_or_null(last.signal)));
    write_bytes(write, "stdout", last.out);
    write(",");
    write_bytes(write, "stderr", last.err);
  }
  write(ended.is_truncated ? ",\"truncated\":true}\n" : "}\n");
}

std::string_view whole_characters(std::string_view bytes) {
  for (std::size_t back = 1; back <= std::min<std::size_t>(3, bytes.size()); ++back) {
    const auto byte = static_cast<unsigned char>(bytes[bytes.size() - back]);
    if (byte >= 0xC0) return bytes.substr(0, bytes.size() - back);
    if (byte < 0x80) break;
  }
  return bytes;
}

}  // namespace cli
