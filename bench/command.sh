#!/usr/bin/env bash
# Prints the benchmarks of `weir run` and of --state as Markdown tables. Usage: command.sh WEIR API_SERVER [run|scale]...
# shellcheck source=bench/with_servers.sh
source "$(dirname "$0")/with_servers.sh"

# Microseconds for each item. GNU parallel gets fewer items, for time.
sample() {
  local items=5000 elapsed
  rm -f state.db*
  case $1 in
    xargs) elapsed=$(seq $items | microseconds xargs -n1 -P2 /bin/true) ;;
    parallel) items=1000 && elapsed=$(seq $items | microseconds parallel --will-cite -j2 /bin/true) ;;
    plain) elapsed=$(seq $items | microseconds "$weir" run -q -j2 -- /bin/true) ;;
    state) elapsed=$(seq $items | microseconds "$weir" run -q -j2 --state state.db -- /bin/true) ;;
  esac
  echo $((elapsed / items))
}

# TITLE OURS PEER TARGET
beside() { row "$1" "${median[$2]} µs" "$3 ${median[$3]} µs" "$(ratio "${median[$2]}" "${median[$3]}")× the cost" "$4"; }

commands() {
  local peers=(xargs)
  if installed "GNU parallel" parallel --will-cite --version; then peers+=(parallel); fi
  measure plain state "${peers[@]}"
  table "5,000 × /bin/true, 2 at once" weir Peer Ratio Target
  beside "weir run" plain xargs "at most 1.1×"
  beside "weir run --state" state xargs "at most 1.3×"
  [[ -z ${median[parallel]:-} ]] || beside "weir run" plain parallel none
}

# TITLE ITEMS PRINTED FLAG...
scale_row() {
  local seconds kilobytes began=${EPOCHREALTIME/./}
  command time -f %M -o peak "$weir" http -q -j32 -a "ids$2" "${@:4}" "$PLAIN/{}" >bodies
  seconds=$(ratio $((${EPOCHREALTIME/./} - began)) 1000000 3)
  (($(wc -l <bodies) == $3))
  kilobytes=$(<peak)
  row "$1" "$2" "$seconds s" "$(ratio "$seconds" "$2e-6" 1) µs" "$(ratio "$kilobytes" 1024 1) MiB"
}

# Requests to nginx, since a million processes would take ten minutes. Ids are in no order, as a state's index sees them.
scale() {
  local items
  # shellcheck disable=SC2016 # The variable is nginx's.
  start_nginx 'access_log off; return 200 "$uri\n";'
  for items in 1000 10000 1000000; do seq $items | shuf --random-source=<(yes) >ids$items; done
  table "weir http -j32" Items Time "For each" "Peak memory"
  for items in 1000 1000000; do scale_row "No state" $items $items; done
  for items in 10000 1000000; do scale_row "--state" $items $items --state "$items.db"; done
  for items in 10000 1000000; do scale_row "--state, all done already" $items 0 --state "$items.db"; done
}

(($# > 0)) || set -- run scale
for group in "$@"; do
  case $group in
    run) commands ;;
    scale) scale ;;
    *) echo "bench: no group is called $group" >&2 && exit 2 ;;
  esac
done
