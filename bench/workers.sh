#!/usr/bin/env bash
# Prints the benchmarks of several workers, on one Redis or one file, as Markdown tables.
# Usage: workers.sh WEIR API_SERVER WORKER
client=$(realpath "$3")
# shellcheck source=bench/with_servers.sh
source "$(dirname "$0")/with_servers.sh"

# The server is ours if it answers on our own socket.
ask() { redis-cli -s redis.socket "$@" | tr -d '\r'; }
server=''
until ask ping &>/dev/null; do
  if [[ -z $server ]] || ! kill -0 "$server" 2>/dev/null; then
    port=$((20000 + RANDOM % 10000))
    setpriv --pdeathsig KILL redis-server --bind 127.0.0.1 --port $port --unixsocket redis.socket --save '' >/dev/null &
    server=$!
  fi
  sleep 0.05
done
url="redis://127.0.0.1:$port/0?name=bench"

mkfifo proxy.port
setpriv --pdeathsig KILL "$client" delay "$port" 20 >proxy.port &
read -r far_port <proxy.port
far_url="redis://127.0.0.1:$far_port/0?name=bench"

# COUNT COMMAND...: so many copies at once, until all have ended.
copies() {
  local copy started=()
  for ((copy = 0; copy < $1; ++copy)); do
    "${@:2}" &
    started+=($!)
  done
  for copy in "${started[@]}"; do wait "$copy"; done
}

# COUNT FLAG...
workers() { copies "$1" "$weir" run -q -a ids "${@:2}"; }
has_succeeded() { [[ $("$weir" status "$url" 2>/dev/null) == "$1 succeeded, 0 failed"* ]]; }

# shellcheck disable=SC2016 # The inner shell expands $0.
# WORKERS, local, KIND:near or KIND:far
sample() {
  local at=$url
  [[ $1 != *:far ]] || at=$far_url
  ask flushall >/dev/null
  case $1 in
    local) microseconds copies 4 "$client" grants limit 50000 ;;
    map:*) microseconds "$client" map "$at" 2000 ;;
    share:*) microseconds workers 1 -j20 --share "$at" -- sleep {} ;;
    state:*) microseconds workers 1 -j20 --state "$at" -- sleep {} ;;
    both:*) microseconds workers 1 -j20 --state "$at" --share "$at" -- sleep {} ;;
    ordered:*) microseconds workers 1 -j20 -k --state "$at" -- sh -c 'sleep "$0"; echo "$0"' {} ;;
    *) microseconds workers "$1" -j4 --state "$at" -- sh -c 'sleep 0.1' ;;
  esac
  [[ $1 == map:* || $1 == share:* || $1 == local ]] || has_succeeded "$(wc -l <ids)"
}

speed_up() {
  seq 640 >ids
  PAUSE=0 ROUNDS=2 measure 1 4
  table "640 sleeps of 0.1 s, -j4" "1 worker" "4 workers" Ratio
  row "--state redis://…" "$(ratio "${median[1]}" 1000000 1) s" "$(ratio "${median[4]}" 1000000 1) s" \
    "$(ratio "${median[1]}" "${median[4]}")× as fast"
}

# TITLE NEAR FAR
distance_row() {
  row "$1" "$(ratio 2000e6 "${median[$2]}" 0)" "$(ratio 2000e6 "${median[$3]}" 0)" \
    "$(ratio "${median[$2]}" "${median[$3]}")"
}

distance() {
  # From 90 to 110 ms, so that they end out of order, and not in step with the round trips.
  seq 2000 | awk '{ printf "%.5f\n", 0.09 + $1 * 787 % 2000 / 1e5 }' >ids
  PAUSE=0 ROUNDS=1 measure {state,share,both,map}:{near,far} ordered:far
  table "2,000 sleeps of about 0.1 s, -j20" "Items a second, on loopback" "20 ms away" Ratio
  distance_row --state state:near state:far
  distance_row --share share:near share:far
  distance_row Both both:near both:far
  distance_row "A shared map" map:near map:far
  row "--state -k" "" "$(ratio 2000e6 "${median[ordered:far]}" 0)" \
    "$(ratio "${median[state:far]}" "${median[ordered:far]}") of that without -k"
}

processor_seconds() { ask info cpu | awk -F: '/^used_cpu_(sys|user):/ { sum += $2 } END { print sum }'; }

# COUNT: so many programs, each of which adds 20,000 items and runs its share.
library_workers() {
  copies "$1" "$client" items "$url" 20000
  has_succeeded $(($1 * 20000))
}

# COUNT FLAG...
http_workers() {
  copies "$1" "$weir" http -q -a ids --state "$url" --share "$url" "${@:2}" "$PLAIN/{}" >/dev/null
  has_succeeded "$(wc -l <ids)"
}

# TITLE ITEMS FUNCTION WORKERS ARGUMENT...
load_row() {
  local before
  ask flushall >/dev/null
  ask config resetstat >/dev/null
  before=$(processor_seconds)
  "${@:3}"
  ask info commandstats | awk -F '[:=,]' -v title="$1" -v items="$2" -v workers="$4" -v before="$before" \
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
  seq 5000 >ids
  load_row "--state, -j4" 5000 workers 1 -j4 --state "$url" -- true
  load_row "--state, -j4" 5000 workers 4 -j4 --state "$url" -- true
  load_row "--share, -j4" 20000 workers 4 -j4 --share "$url" -- true
  load_row "Both, -j4" 5000 workers 4 -j4 --state "$url" --share "$url" -- true
  start_nginx 'access_log off; return 200;'
  seq 40000 >ids
  load_row "Both, http -j64" 40000 http_workers 4 -j64
  load_row "Both, http -j256" 40000 http_workers 4 -j256
  load_row "Both, from the library, as fast as it goes" 80000 library_workers 4
}

local_limit() {
  measure local
  table "A local limit of 64" "Grants a second"
  row "4 processes, each with 50,000 empty tasks" "$(ratio 200000e6 "${median[local]}" 0)"
}

speed_up
distance
load
local_limit
