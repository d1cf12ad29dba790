#!/usr/bin/env bash
# Prints the benchmarks as Markdown tables. Usage: report.sh BUILD_DIR [GROUP...]
# Each sample is a fresh process, contenders take turns, and the least of the samples counts.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

here=$(dirname "$0")
build=$1
shift
rounds=${ROUNDS:-7}
declare -A least

microseconds() {
  local began=${EPOCHREALTIME/./}
  "$@" >/dev/null
  echo $((${EPOCHREALTIME/./} - began))
}

compile() { "${CXX:-c++}" -std=c++20 -O2 -I"$here/../include" -c "$here/compile_time/$1.cpp" -o /dev/null; }

sample() {
  case $1 in
    xargs) seq 5000 | microseconds xargs -n1 -P2 /bin/true ;;
    weir_run) seq 5000 | microseconds "$build/cli/weir" run -q -j2 -- /bin/true ;;
    with_*) microseconds compile "$1" ;;
    *) "$build/bench/weir_sample" "$1" ;;
  esac
}

measure() {
  local round name value
  for ((round = 0; round < rounds; ++round)); do
    for name in "$@"; do
      value=$(sample "$name")
      value=${value%.*}
      if [[ -z ${least[$name]:-} ]] || ((value < least[$name])); then least[$name]=$value; fi
    done
  done
}

ratio() { awk -v a="$1" -v b="$2" -v digits="${3:-2}" 'BEGIN { printf "%.*f", digits, a / b }'; }
table() { printf '\n| %s | weir | Peer | Ratio | Target |\n|---|---|---|---|---|\n' "$1"; }

# WORKLOAD OURS PEER TARGET
faster() { echo "| $1 | ${least[$2]} ns | ${3%/*} ${least[$3]} ns | $(ratio "${least[$3]}" "${least[$2]}" 1)× faster | $4 |"; }
costs() { echo "| $1 | ${least[$2]} ns | ${3%/*} ${least[$3]} ns | $(ratio "${least[$2]}" "${least[$3]}" 1)× the cost | $4 |"; }

queue() {
  measure {add,channel,post,map,workers}/{never,once} {add,use_future}/plain {add,channel}/memory {map,workers}/sleep \
    {own,thread_pool}/once
  table "For each task"
  faster "add, never suspending" add/never channel/never "6× faster"
  faster "add, suspending once" add/once channel/once "4× faster"
  costs "add, never suspending" add/never post/never none
  costs "add, suspending once" add/once post/once none
  costs "map_with_limit, never suspending" map/never workers/never "at most 4×"
  costs "map_with_limit, suspending once" map/once workers/once "at most 2×"
  faster "Plain functions on 2 own threads" add/plain use_future/plain "2× faster"
  costs "100,000 on own threads, suspending once" own/once thread_pool/once none
  echo "| Memory while waiting | ${least[add/memory]} bytes | channel ${least[channel/memory]} bytes |" \
    "$(ratio "${least[channel/memory]}" "${least[add/memory]}" 1)× smaller | at most 200 bytes |"
  local ideal=55000 # Nanoseconds: sleeps of 5.5 ms on average, 100 at once.
  echo "| Slot use, sleeps of 1 to 10 ms | $(ratio $ideal "${least[map/sleep]}" 3) of ideal |" \
    "workers $(ratio $ideal "${least[workers/sleep]}" 3) | | 0.98 |"
}

growth() {
  local kind kinds=(fifo priorities keys rates cancels)
  measure "${kinds[@]/%//small}" "${kinds[@]/%//large}"
  printf '\n| Growth | 100,000 tasks | 1,000,000 tasks | Ratio | Target |\n|---|---|---|---|---|\n'
  for kind in "${kinds[@]}"; do
    echo "| $kind | ${least[$kind/small]} ns | ${least[$kind/large]} ns |" \
      "$(ratio "${least[$kind/large]}" "${least[$kind/small]}")× | at most 1.5× |"
  done
}

command_line() {
  measure weir_run xargs
  table "For each item"
  echo "| weir run -j2, 5,000 × /bin/true | $((least[weir_run] / 5000)) µs | xargs $((least[xargs] / 5000)) µs |" \
    "$(ratio "${least[weir_run]}" "${least[xargs]}")× the cost | at most 1.1× |"
}

compile_time() {
  measure with_weir with_asio
  table "Compile time"
  echo "| A small program, -O2 | $(ratio "${least[with_weir]}" 1000000 1) s | Asio $(ratio "${least[with_asio]}" 1000000 1) s |" \
    "$(ratio "${least[with_weir]}" "${least[with_asio]}")× the cost | at most 1.5× |"
}

(($# > 0)) || set -- queue growth command compile throttles
for group in "$@"; do
  case $group in
    queue | growth) "$group" ;;
    command) command_line ;;
    compile) compile_time ;;
    throttles) echo && "$build/bench/weir_throttles" ;;
    *) echo "bench: no group is called $group" >&2 && exit 2 ;;
  esac
done
