# Draws a trace that weir wrote as an SVG, with a row for each slot. Set `title`.

function number(name) { return match($0, "\"" name "\":[0-9]+") ? substr($0, RSTART + length(name) + 3) + 0 : 0 }

function text(x, y, class, words) { printf "<text x=\"%.0f\" y=\"%d\" class=\"%s\">%s</text>\n", x, y, class, words }

function box(x, y, w, h, class) {
  printf "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" rx=\"2\" class=\"%s\"/>\n", x, y, w, h, class
}

function legend(x, class, words) { box(x, bottom + 31, 12, 12, class); text(x + 18, bottom + 41, "", words) }

/"ph":"B"/ { began[number("tid")] = number("ts") }

/"ph":"E"/ {
  row[++spans] = number("tid"); from[spans] = began[row[spans]]; last = to[spans] = number("ts")
  kind[spans] = row[spans] == 0 ? "held" : /"failure"/ ? "refused" : "served"
  ++count[kind[spans]]
  if (row[spans] > rows) rows = row[spans]
}

END {
  width = 860; left = 70; top = 40; line = 16; bottom = top + (rows + 1) * line; scale = (width - left - 20) / last
  printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\">\n", width, bottom + 56
  # It brings its own background, since a page's theme need not be the system's.
  print "<style>"
  print "text { font: 12px sans-serif; fill: #424a53 } .title { font-size: 14px; font-weight: bold } .card { fill: #f6f8fa }"
  print ".served { fill: #0969da } .refused { fill: #cf222e } .held { fill: #afb8c1 }"
  print "</style>"
  box(0, 0, width, bottom + 56, "card")
  text(16, 25, "title", title)
  for (r = 0; r <= rows; ++r) text(16, top + r * line + 10, "", r == 0 ? "waiting" : "slot " r - 1)
  for (s = 1; s <= spans; ++s) {
    long = (to[s] - from[s]) * scale - 1
    box(left + from[s] * scale, top + row[s] * line, long < 2 ? 2 : long, line - 4, kind[s])
  }
  for (second = 0; second * 1e6 <= last; ++second) text(left + second * 1e6 * scale, bottom + 14, "", second " s")
  legend(left, "served", count["served"] + 0 " served")
  legend(left + 120, "refused", count["refused"] + 0 " refused, and sent again")
  legend(left + 330, "held", "weir pauses, or keeps to the pace that it has learnt")
  print "</svg>"
}
