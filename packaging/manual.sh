#!/usr/bin/env bash
# Makes the man page from the command's own help. Usage: manual.sh WEIR OUTPUT.gz
set -euo pipefail

weir=$1
commands=(run http status)

section_for() {
  printf '.SH "WEIR %s"\n' "${1^^}"
  "$weir" "$1" --help | awk -f "$(dirname "$0")/manual.awk"
}

{
  cat <<END
.TH WEIR 1 "" "$("$weir" --version)" "User Commands"
.nh
.ad l
.SH NAME
weir \\- run many commands or requests, at most N at once
.SH SYNOPSIS
.nf
END
  for command in "${commands[@]}"; do
    "$weir" "$command" --help | sed -n 's/-/\\-/g; s/^Usage: \(weir [a-z]*\)/\\fB\1\\fR/p'
  done
  cat <<'END'
.fi
.SH DESCRIPTION
.B weir
reads items from standard input or a file, and runs a command or makes an HTTP request for each.
It keeps to limits and rates, tries again after a failure, and can resume a batch that was interrupted.
END
  for command in "${commands[@]}"; do section_for "$command"; done
  cat <<'END'
.SH "SEE ALSO"
.BR curl (1),
.BR parallel (1),
.BR xargs (1)
END
} | gzip -9n >"$2"
