#!/usr/bin/env bash
# Prints the benchmarks of `weir run`, --state, --results and --select as Markdown tables. Usage: command.sh WEIR API_SERVER [run|results|scale]...
# shellcheck source=bench/with_servers.sh
source "$(dirname "$0")/with_servers.sh"

# Microseconds for each item. GNU parallel gets fewer items, for time.
sample() {
  local items=5000 elapsed
  rm -f state.db* out
  case $1 in
    xargs) elapsed=$(seq $items | microseconds xargs -n1 -P2 /bin/true) ;;
    parallel) items=1000 && elapsed=$(seq $items | microseconds parallel --will-cite -j2 /bin/true) ;;
    plain) elapsed=$(seq $items | microseconds "$weir" run -q -j2 -- /bin/true) ;;
    state) elapsed=$(seq $items | microseconds "$weir" run -q -j2 --state state.db -- /bin/true) ;;
    *) items=$rows && elapsed=$(microseconds "$1") && check_rows ;;
  esac
  ratio "$elapsed" "$items" 1
}

# TITLE OURS PEER
beside() {
  row "$1" "$(ratio "${median[$2]}" 1 0) µs" "${3//_/ } $(ratio "${median[$3]}" 1 0) µs" "$(ratio "${median[$2]}" "${median[$3]}")× the cost"
}

commands() {
  local peers=(xargs)
  if installed "GNU parallel" parallel --will-cite --version; then peers+=(parallel); fi
  measure plain state "${peers[@]}"
  table "5,000 × /bin/true, 2 at once" weir Peer Ratio
  beside "weir run" plain xargs
  beside "weir run --state" state xargs
  [[ -z ${median[parallel]:-} ]] || beside "weir run" plain parallel
}

rows=${ROWS:-100000}
fetch() { "$weir" http -q -j32 -a rows.csv "$@" "$PLAIN/{.id}"; }
check_rows() { (($(grep -c 'Company [0-9]' out) == rows)); }
no_state() { fetch >out; }
with_results() { fetch --state state.db --results out; }
selected() { fetch -k --format csv --select .company.name --select .score >out; }
through_jq() { fetch -k | jq -r '[.id, .company.name, .score] | @csv' >out; }

results() {
  # shellcheck disable=SC2016 # The variable is nginx's.
  start_nginx 'access_log off; location ~ ^/(.*) { return 200 "{\"id\":$1,\"company\":{\"name\":\"Company $1\"},\"score\":7}"; }'
  { echo id,name; seq -f %.0f,Ann "$rows"; } >rows.csv
  local contenders=(no_state with_results)
  if installed jq command -v jq; then contenders+=(selected through_jq); fi
  measure "${contenders[@]}"
  table "$rows rows to a local nginx, -j32" weir Peer Ratio
  beside "--state --results" with_results no_state
  [[ -z ${median[selected]:-} ]] || beside "--select --format csv" selected through_jq
}

# TITLE ITEMS PRINTED FLAG...
scale_row() {
  local seconds kilobytes began=${EPOCHREALTIME/./}
  command time -f %M -o peak "$weir" http -q -j32 -a "ids$2" "${@:4}" "$PLAIN/{}" >bodies
  seconds=$(ratio $((${EPOCHREALTIME/./} - began)) 1000000 3)
  [[ $1 != *--results* ]] || mv "kept$2" bodies
  (($(wc -l <bodies) == $3))
  kilobytes=$(<peak)
  row "$1" "$2" "$seconds s" "$(ratio "$seconds" "$2e-6" 1) µs" "$(ratio "$kilobytes" 1024 1) MiB"
}

# Requests to nginx, since a million processes would take ten minutes. Ids are in no order, as a state's index sees them.
scale() {
  local items
  rm -f nginx.pid # From another group.
  # shellcheck disable=SC2016 # The variable is nginx's.
  start_nginx 'access_log off; return 200 "$uri\n";'
  for items in 1000 10000 1000000; do seq $items | shuf --random-source=<(yes) >ids$items; done
  table "weir http -j32" Items Time "For each" "Peak memory"
  for items in 1000 1000000; do scale_row "No state" $items $items; done
  for items in 10000 1000000; do scale_row "--state" $items $items --state "$items.db"; done
  for items in 10000 1000000; do scale_row "--state, all done already" $items 0 --state "$items.db"; done
  for items in 10000 1000000; do
    scale_row "--state --results -k" $items $items -k --state "kept$items.db" --results "kept$items"
  done
}

(($# > 0)) || set -- run results scale
for group in "$@"; do
  case $group in
    run) commands ;;
    results) results ;;
    scale) scale ;;
    *) echo "bench: no group is called $group" >&2 && exit 2 ;;
  esac
done
