# Turns the output of `weir COMMAND --help` into the body of a section of a man page.

function escaped(text) {
  gsub(/\\/, "&e", text)
  gsub(/-/, "\\\\-", text)
  gsub(/'/, "\\\\(aq", text)
  gsub(/`/, "\\\\(ga", text)
  return "\\&" text
}

function enter(next_block) {
  if (block == next_block) return
  if (block == "verbatim") print ".EE"
  if (block == "" && next_block == "prose") print ".PP"
  if (next_block == "verbatim") print ".EX"
  block = next_block
}

/^Usage: / { next }

/^ *$/ { enter(""); next }

/^[A-Z][A-Za-z ]*:$/ { enter(""); sub(/:$/, ""); print ".SS " $0; next }

/^ +-/ && block != "verbatim" {
  enter("flags")
  has_flags = 1
  sub(/^ +/, ""); gsub(/, +-/, ",-")
  meaning = $0
  if (!sub(/^[^ ]+( [^ ]+)?  +/, "", meaning)) meaning = ""
  sub(/  .*/, "")
  gsub(/,/, ", ", $1)
  print ".TP"
  print "\\fB" escaped($1) "\\fR" ($2 == "" ? "" : " \\fI" escaped($2) "\\fR")
  if (meaning != "") print escaped(meaning)
  next
}

/^ / && block == "flags" { sub(/^ +/, ""); print escaped($0); next }

/^ / { enter("verbatim"); sub(/^  /, ""); print escaped($0); next }

block == "" && !has_notes && has_flags { has_notes = 1; print ".SS Notes"; block = "prose" }

{ enter("prose"); print escaped($0) }

END { enter("") }
