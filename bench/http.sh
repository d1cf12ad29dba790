#!/usr/bin/env bash
# Prints the benchmarks of `weir http` as Markdown tables. Usage: http.sh WEIR API_SERVER [api|nginx]...
# shellcheck source=bench/with_servers.sh
source "$(dirname "$0")/with_servers.sh"

# into FILE COMMAND...: a command that fails shows why, and its results show how badly.
into() { "${@:2}" >"$1" 2>"$1.err" || tail -n 3 "$1.err" >&2; }

# NAME RETRY_AFTER FLAG...
api_row() {
  local name=$1 options=(--rate 20 --at-once 5 --latency 50-250 --flaky 20) elapsed
  [[ $2 == none ]] || options+=(--retry-after "$2")
  start_api "$name" "${options[@]}"
  elapsed=$(microseconds into "$name.out" "$weir" http -a ids "${@:3}" "${!name}/{}")
  awk -v flags="${*:3}" -v retry_after="$2" -v elapsed="$elapsed" \
    -v succeeded="$(sort -u "$name.out" | grep -cxFf ids)" '
    $5 == 429 { ++refused }
    END {
      ideal = (NR - refused) / 20
      printf "| `%s` | %s | %d | %d (%.1f%%) | %.1f s | %.2f× |\n", flags, retry_after, succeeded, refused,
        100 * refused / NR, elapsed / 1e6, elapsed / 1e6 / ideal
    }' "$name.log"
}

# The rows mostly wait, so they run side by side, each with its own server.
api() {
  local told=(-j5 --rate 20/s --retries 3)
  seq 1000 >ids
  api_row A 1 "${told[@]}" >A.row &
  api_row B none "${told[@]}" >B.row &
  api_row C 1 --retries 3 >C.row &
  api_row D none --retries 3 >D.row &
  wait
  table "1,000 ids" Retry-After Succeeded Refused Time "Over the ideal"
  cat ./?.row
}

gets=20000

sample() {
  case $1 in
    weir) microseconds into bodies "$weir" http -q -a ids -j32 "$PLAIN/{}" ;;
    curl) microseconds into bodies curl -q --no-progress-meter --parallel --parallel-max 32 "$PLAIN/[1-$gets]" ;;
  esac
  sort bodies | cmp - expected >&2
}

nginx_row() {
  # shellcheck disable=SC2016 # The variable is nginx's.
  start_nginx 'access_log off; return 200 "$uri\n";'
  seq $gets >ids
  sed 's|^|/|' ids | sort >expected
  measure weir curl
  table "For each request" weir Peer Ratio
  row "weir http -j32, 20,000 GETs from nginx" "$(ratio "${median[weir]}" $gets 1) µs" \
    "curl --parallel $(ratio "${median[curl]}" $gets 1) µs" "$(ratio "${median[weir]}" "${median[curl]}")× the cost"
}

(($# > 0)) || set -- api nginx
for group in "$@"; do
  case $group in
    api) (api) ;; # In a subshell, so that it waits for no other server.
    nginx) nginx_row ;;
    *) echo "bench: no group is called $group" >&2 && exit 2 ;;
  esac
done
