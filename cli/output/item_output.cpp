#include "output/item_output.hpp"

#include <algorithm>
#include <string>

#include <fmt/core.h>

#include "output/json_record.hpp"
#include "output/quoting.hpp"

namespace cli {

bool is_silent(const output_style& style, const outcome& ended) noexcept {
  const attempt& last = ended.last;
  return ended.status == ending::ok && !style.is_json &&
         (last.was_streamed || (last.out.empty() && last.err.empty()));
}

void write_outcome(console& to, const output_style& style, std::string_view item, std::string_view name,
                   const outcome& ended) {
  if (to.has_lost_output()) return;
  const attempt& last = ended.last;
  const bool is_ok = ended.status == ending::ok;
  if (style.is_json && !ended.is_rendered) {
    to.end_cut_line();
    write_json_record([&](std::string_view bytes) { to.write(stream::out, bytes); }, style.kind, item, ended);
  } else if (style.kind == work_kind::run && !last.was_streamed) {
    const auto tag = style.is_tagged ? std::optional{item} : std::nullopt;
    write_lines(to, is_ok || !style.diverts_failures ? stream::out : stream::err, last.out, tag);
    write_lines(to, stream::err, last.err, tag);
  } else if (style.kind == work_kind::http && is_ok && !last.out.empty()) {
    to.end_cut_line();
    write_lines(to, stream::out, last.out, std::nullopt);
    if (last.out.ends_mid_line()) to.write(stream::out, "\n");
  }

  if (is_ok || ended.was_left) return;
  to.say(fmt::format("{}: {}: {} ({}{} attempt{})",
                     ended.status == ending::interrupted ? "interrupted" : "failed", name, ended.error,
                     ended.page == 0 ? "" : fmt::format("page {}, ", ended.page + 1), last.number,
                     last.number == 1 ? "" : "s"));
}

void render_page(spool& into, const output_style& style, std::string_view item, const outcome& ended) {
  const byte_sink append = [&](std::string_view bytes) { into.append(bytes); };
  if (style.is_json) {
    write_json_record(append, style.kind, item, ended);
  } else {
    ended.last.out.for_each_piece(append);
    if (into.ends_mid_line()) into.append("\n");
  }
  into.limit_memory();
}

void write_lines(console& to, stream which, const spool& lines, std::optional<std::string_view> tag) {
  // Output that does not end in a newline may be binary, which an added byte would damage.
  if (which == stream::out && !lines.empty() && (tag || !lines.ends_mid_line())) to.end_cut_line();
  if (!tag) return lines.for_each_piece([&](std::string_view piece) { to.write(which, piece); });

  const std::string prefix = escaped(*tag) + '\t';
  bool is_at_start = true;
  lines.for_each_piece([&](std::string_view piece) {
    while (!piece.empty()) {
      const std::string_view line = piece.substr(0, std::min(piece.find('\n'), piece.size()) + 1);
      to.write(which, is_at_start ? prefix + std::string{line} : line);
      is_at_start = line.ends_with('\n');
      piece.remove_prefix(line.size());
    }
  });
  if (!is_at_start) to.write(which, "\n");  // Or the next tag would not begin a line.
}

}  // namespace cli
