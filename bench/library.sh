#!/usr/bin/env bash
# Prints the library's benchmarks as Markdown tables. Usage: library.sh BUILD_DIR queue|threads|growth|compile
# A contender's name is WHO/WORKLOAD, for a million tasks, or WHO/WORKLOAD/COUNT.
here=$(dirname "$0")
# shellcheck source=bench/common.sh
source "$here/common.sh"
build=$1
million=1000000
declare -A absent
declare -A shown_as=([add]=weir [map]=weir [first]="tokio, permit first" [errgroup]="Go errgroup"
  [buffered]="Rust buffered" [mutex_pool]="mutex pool")

# --- Taking samples

# prepare PEER "WHO..." COMMAND...: if COMMAND fails, names the peer as skipped and leaves out its contenders.
prepare() {
  "${@:3}" >&2 && return
  skip "$1"
  local who
  for who in $2; do absent[$who]=yes; done
}

has_tbb() { [[ $("$build/bench/weir_sample" 2>&1) == *TBB* ]]; }

# run NAME [WRAPPER...]
run() {
  local who workload count program
  IFS=/ read -r who workload count <<<"$1"
  case $who in
    errgroup) program=("$build/peers/go/sample") ;;
    tokio | first | buffered) program=("$build/peers/rust/target/release/sample") ;;
    p-*) program=(node "$build/peers/node/sample.js") ;;
    *) program=("$build/bench/weir_sample") ;;
  esac
  "${@:2}" "${program[@]}" "$who/$workload" "${count:-$million}"
}

compile() { "${CXX:-c++}" -std=c++20 -O2 -I"$here/../include" -c "$here/compile_time/$1.cpp" -o /dev/null; }

sample() {
  case $1 in
    with_*) microseconds compile "$1" ;;
    *) run "$1" ;;
  esac
}

present() {
  local name
  for name in "$@"; do [[ -v absent[${name%%/*}] ]] || echo "$name"; done
}

measure_present() {
  local names
  mapfile -t names < <(present "$@")
  measure "${names[@]}"
}

# run_once WHO/WORKLOAD COUNT: sets `took`, in nanoseconds for each task, and `bytes`: the peak of resident memory, less
# that for a single task, for each task. Memory repeats, so one sample will do.
run_once() {
  local peak=(command time -f %M -o "$build/peak") idle
  run "$1/1" "${peak[@]}" >/dev/null
  idle=$(<"$build/peak")
  took=$(run "$1/$2" "${peak[@]}")
  bytes=$((($(<"$build/peak") - idle) * 1024 / $2))
}

# --- Printing them

label() { echo "${shown_as[${1%%/*}]:-${1%%/*}}"; }
nanoseconds() { printf '%.0f ns' "${median[$1]}"; }

# versus OURS THEIRS BETTER WORSE
versus() {
  awk -v ours="$1" -v theirs="$2" -v better="$3" -v worse="$4" \
    'BEGIN { printf "%.1f× %s", ours < theirs ? theirs / ours : ours / theirs, ours < theirs ? better : worse }'
}

# compare TITLE UNIT OURS PEER...: a row for each peer, and a panel of the chart.
compare() {
  local title=$1 unit=$2 ours=$3 peer words=(faster "the cost")
  [[ $unit == ns ]] || words=(smaller "the size")
  local first_cells=("$title" "$(printf '%.0f %s' "${median[$ours]}" "$unit")")
  printf '%s\t%s\t%s\t%s\n' "$title" "$unit" weir "${median[$ours]}" >>"$figures"
  for peer in "${@:4}"; do
    [[ -v median[$peer] ]] || continue
    row "${first_cells[@]}" "$(label "$peer")" "$(printf '%.0f %s' "${median[$peer]}" "$unit")" \
      "$(versus "${median[$ours]}" "${median[$peer]}" "${words[@]}")"
    printf '%s\t%s\t%s\t%s\n' "$title" "$unit" "$(label "$peer")" "${median[$peer]}" >>"$figures"
    first_cells=("" "")
  done
}

# --- The groups

slot_use() {
  local name ideal=55000 # Nanoseconds: sleeps of 5.5 ms on average, 100 at once.
  measure_present {map,workers,p-limit}/sleep/20000
  table "Slot use: 20,000 sleeps of 1 to 10 ms, limit 100" "Share of the ideal"
  row weir "$(ratio $ideal "${median[map/sleep/20000]}" 3)"
  for name in $(present {workers,p-limit}/sleep/20000); do
    row "$(label "$name")" "$(ratio $ideal "${median[$name]}" 3)"
  done
}

queue() {
  prepare Go errgroup "$here/peers/build.sh" "$build" go
  prepare "tokio and Rust buffered" "tokio first buffered" "$here/peers/build.sh" "$build" rust
  prepare "p-limit, p-queue and p-map" "p-limit p-queue p-map" "$here/peers/build.sh" "$build" node
  prepare TBB TBB has_tbb
  measure_present {add,channel,post,tokio,first,errgroup,p-limit,p-queue,map,workers,buffered,p-map}/{never,once} \
    {add,use_future,mutex_pool,TBB}/{plain,crowd}
  local who
  for who in $(present add channel tokio p-limit p-queue); do
    run_once "$who/once" $million
    median[$who/bytes]=$bytes
  done

  : >"$figures"
  table "For each task" weir Peer "Its figure" "weir is"
  compare "add, never suspending" ns add/never {channel,tokio,first,errgroup,p-limit,p-queue,post}/never
  compare "add, suspending once" ns add/once {channel,tokio,first,errgroup,p-limit,p-queue,post}/once
  compare "map_with_limit, never suspending" ns map/never {workers,buffered,p-map}/never
  compare "map_with_limit, suspending once" ns map/once {workers,buffered,p-map}/once
  compare "Plain functions on 2 threads" ns add/plain {use_future,mutex_pool,TBB}/plain
  compare "The same, with 4 threads adding" ns add/crowd {use_future,mutex_pool,TBB}/crowd
  compare "Memory, with all added at once" bytes add/bytes {channel,tokio,p-limit,p-queue}/bytes
  awk -f "$here/chart.awk" "$figures" >"$build/performance.svg"
  echo "bench: the chart is $build/performance.svg" >&2
  slot_use
}

growth() {
  local name names=(add/{never,once,priorities,keys,fair_keys,rates,timeouts,everything,events,cancels} map/{never,quotas})
  local usual_bytes
  measure "${names[@]}"
  table Workload "A million" "Ten million" "Memory at a million" "At ten million"
  for name in "${names[@]}"; do
    run_once "$name" $million
    usual_bytes=$bytes
    run_once "$name" $((million * 10))
    row "$name" "$(nanoseconds "$name")" \
      "${took%.*} ns" "$usual_bytes bytes" "$bytes bytes"
  done
}

threads() {
  measure map/{own_threads,thread_pool}/100000 pacer/signal/{20,1000,10000}
  table "100,000 coroutines that suspend once" "For each task"
  row "On the queue's own threads" "$(nanoseconds map/own_threads/100000)"
  row "On a thread_pool of 2" "$(nanoseconds map/thread_pool/100000)"
  table "A service that allows, each second" "Longest hold of the lock"
  local allowed
  for allowed in 20 1000 10000; do row $allowed "$(ratio "${median[pacer/signal/$allowed]}" 1000 0) µs"; done
}

compile_time() {
  measure with_weir with_asio
  table "Compile time" weir "Asio alone" Ratio
  row "A small program, -O2" "$(ratio "${median[with_weir]}" $million 1) s" "$(ratio "${median[with_asio]}" $million 1) s" \
    "$(ratio "${median[with_weir]}" "${median[with_asio]}")×"
}

figures=$build/figures.tsv
case $2 in
  queue | threads | growth) "$2" ;;
  compile) compile_time ;;
esac
