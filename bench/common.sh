# shellcheck shell=bash
# What the scripts of the benchmarks share. Source it, and define `sample NAME`, which runs that contender once, in a
# fresh process, and prints a number where less is better.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

# The median sample of each contender that `measure` has run.
declare -A median

# microseconds COMMAND...: how long it took. Its output is dropped, and its failure is the caller's.
microseconds() {
  local began=${EPOCHREALTIME/./}
  "$@" >/dev/null
  echo $((${EPOCHREALTIME/./} - began))
}

# measure NAME...: samples each ROUNDS times. They take turns, so that a noisy minute falls on all alike. Each sample
# follows a pause of PAUSE seconds, since memory that another process has just freed is cheaper than a user will find it.
measure() {
  local round name
  local -A samples
  for ((round = 0; round < ${ROUNDS:-5}; ++round)); do
    for name in "$@"; do
      sleep "${PAUSE:-3}"
      samples[$name]+=$(sample "$name")$'\n'
    done
  done
  for name in "$@"; do
    # shellcheck disable=SC2034 # The scripts that source this read it.
    median[$name]=$(printf %s "${samples[$name]}" | sort -g |
      awk '{ all[NR] = $1 } END { printf "%.3f", (all[int((NR + 1) / 2)] + all[int(NR / 2) + 1]) / 2 }')
  done
}

# ratio A B [DIGITS]: A divided by B, to 2 places unless told.
ratio() { awk -v a="$1" -v b="$2" -v digits="${3:-2}" 'BEGIN { printf "%.*f", digits, a / b }'; }

# row CELL...: a row of a Markdown table.
row() {
  printf '| %s ' "$@"
  echo '|'
}

# table HEADING...: starts a Markdown table.
table() {
  echo
  row "$@"
  printf '|---%.0s' "$@"
  echo '|'
}

# skip PEER: says that it is left out.
skip() { printf '\nSkipped, as it is not installed: %s.\n' "$1"; }

# installed PEER COMMAND...: whether COMMAND succeeds, as in `installed "GNU parallel" command -v parallel`. If not, the
# peer is named as skipped, so ask before the table starts.
installed() {
  "${@:2}" &>/dev/null && return
  skip "$1"
  return 1
}
