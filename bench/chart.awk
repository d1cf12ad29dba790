# Draws an SVG with a panel of bars for each workload, in two columns. A line of input is: workload, unit, contender and
# figure, with tabs between. Each panel has a linear scale of its own, from zero.
BEGIN {
  FS = "\t"
  margin = 20; column_width = 430; label_width = 130; longest_bar = 215; line = 19; heading = 44
}

{
  if ($1 != title[panels]) { title[++panels] = $1; unit[panels] = $2 }
  # Least first.
  for (at = ++bars[panels]; at > 1 && figure[panels, at - 1] > $4 + 0; --at) {
    figure[panels, at] = figure[panels, at - 1]; who[panels, at] = who[panels, at - 1]
  }
  figure[panels, at] = $4 + 0; who[panels, at] = $3
}

function text(x, y, class, words) {
  return sprintf("<text x=\"%d\" y=\"%d\" class=\"%s\">%s</text>\n", x, y, class, words)
}

function panel(p, left, top,    drawn, b, y, width, class) {
  drawn = text(left, top + 14, "title", title[p])
  for (b = 1; b <= bars[p]; ++b) {
    y = top + 6 + b * line
    width = longest_bar * figure[p, b] / figure[p, bars[p]]
    class = who[p, b] == "weir" ? "ours" : "peer"
    drawn = drawn text(left + label_width - 8, y + 11, "name " class, who[p, b])
    drawn = drawn sprintf("<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"13\" class=\"%s\"/>\n", left + label_width, y, width, class)
    drawn = drawn text(left + label_width + width + 6, y + 11, class, sprintf("%.0f %s", figure[p, b], unit[p]))
  }
  return drawn
}

END {
  body = text(margin, 28, "peer", "The cost of each of a million tasks. Shorter is better.")
  top = heading
  for (p = 1; p <= panels; p += 2) {
    body = body panel(p, margin, top)
    if (p < panels) body = body panel(p + 1, margin + column_width, top)
    top += heading + line * (bars[p] > bars[p + 1] ? bars[p] : bars[p + 1])
  }
  width = 2 * column_width + margin
  printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n", width, top, width, top
  # It brings its own background, since a page's theme need not be the system's.
  print "<style>"
  print "text { font: 12px sans-serif; fill: #424a53 } .name { text-anchor: end } .card { fill: #f6f8fa }"
  print ".title { font-size: 14px; font-weight: bold; fill: #1f2328 }"
  print "rect.peer { fill: #8c959f } .ours { fill: #0969da; font-weight: bold }"
  print "@media (prefers-color-scheme: dark) {"
  print "  text { fill: #c9d1d9 } .card { fill: #161b22 } .title { fill: #f0f6fc } .ours { fill: #58a6ff }"
  print "}"
  print "</style>"
  printf "<rect width=\"%d\" height=\"%d\" rx=\"8\" class=\"card\"/>\n%s</svg>\n", width, top, body
}
