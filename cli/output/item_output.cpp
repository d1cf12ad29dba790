#include "output/item_output.hpp"

#include <fmt/core.h>

#include "output/json_record.hpp"
#include "output/quoting.hpp"

namespace cli {

void write_outcome(console& to, const output_options& options, work_kind kind, std::string_view item,
                   const outcome& ended) {
  if (to.has_lost_output()) return;
  const attempt& last = ended.last;
  if (options.is_json) {
    write_json_record(to, kind, item, ended);
  } else if (kind == work_kind::run && !last.was_streamed) {
    const auto tag = options.is_tagged ? std::optional{item} : std::nullopt;
    write_lines(to, stream::out, last.out, tag);
    write_lines(to, stream::err, last.err, tag);
  } else if (kind == work_kind::http && ended.status == ending::ok) {
    write_lines(to, stream::out, last.out, std::nullopt);
    if (last.out.ends_mid_line()) to.write(stream::out, "\n");
  }

  if (ended.status == ending::ok) return;
  to.say(fmt::format("{}: {}: {} ({} attempt{})",
                     ended.status == ending::interrupted ? "interrupted" : "failed", shortened(item),
                     ended.error, last.number, last.number == 1 ? "" : "s"));
}

void write_lines(console& to, stream which, const spool& lines, std::optional<std::string_view> tag) {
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
