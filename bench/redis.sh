#!/usr/bin/env bash
# Prints the benchmarks of several workers on one Redis as Markdown tables. Usage: redis.sh WEIR
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"

weir=$(realpath "$1")
scratch=$(mktemp -d)
cd "$scratch"

# The server is ours if it answers on our own socket.
ask() { redis-cli -s redis.socket "$@" | tr -d '\r'; }
server=
trap '[[ -z $server ]] || kill "$server"; rm -rf "$scratch"' EXIT
until ask ping &>/dev/null; do
  if [[ -z $server ]] || ! kill -0 "$server" 2>/dev/null; then
    port=$((20000 + RANDOM % 10000))
    redis-server --bind 127.0.0.1 --port $port --unixsocket redis.socket --save '' >/dev/null &
    server=$!
  fi
  sleep 0.05
done
url="redis://127.0.0.1:$port/0?name=bench"

# COUNT FLAG...: so many workers on the same line, until all have ended.
workers() {
  local worker started=()
  for ((worker = 0; worker < $1; ++worker)); do
    "$weir" run -q -a ids "${@:2}" &
    started+=($!)
  done
  for worker in "${started[@]}"; do wait "$worker"; done
}

sample() {
  ask flushall >/dev/null
  microseconds workers "$1" -j4 --state "$url" -- sh -c 'sleep 0.1'
  [[ $("$weir" status "$url") == "640 succeeded, 0 failed"* ]]
}

speed_up() {
  seq 640 >ids
  ROUNDS=2 measure 1 4
  table "640 sleeps of 0.1 s, -j4" "1 worker" "4 workers" Ratio Target
  row "--state redis://…" "$(ratio "${median[1]}" 1000000 1) s" "$(ratio "${median[4]}" 1000000 1) s" \
    "$(ratio "${median[1]}" "${median[4]}")× as fast" "3.6×"
}

processor_seconds() { ask info cpu | awk -F: '/^used_cpu_(sys|user):/ { sum += $2 } END { print sum }'; }

# TITLE WORKERS FLAG...
load_row() {
  local items=5000 before
  seq $items >ids
  ask flushall >/dev/null
  ask config resetstat >/dev/null
  before=$(processor_seconds)
  workers "$2" -j4 "${@:3}" -- /bin/true
  [[ $* == *--state* ]] || items=$((items * $2))
  ask info commandstats | awk -F '[:=,]' -v title="$1" -v workers="$2" -v items=$items -v before="$before" \
    -v after="$(processor_seconds)" '
    /^cmdstat_eval/ { scripts += $3; next }
    /^cmdstat_/ { commands += $3 }
    END {
      each = (after - before) / items
      printf "| %s | %d | %.1f | %.1f | %.0f µs | %.0f items a second |\n", title, workers, scripts / items,
        commands / items, each * 1e6, int(1 / each / 100) * 100
    }'
}

load() {
  table "For each item" Workers "Script calls" "Other commands, in scripts too" "Server's processor" "Ceiling of one server"
  load_row --state 1 --state "$url"
  load_row --state 4 --state "$url"
  load_row --share 4 --share "$url"
  load_row Both 4 --state "$url" --share "$url"
}

speed_up
load
