#!/usr/bin/env bash
# Prints the benchmarks of `weir http` as Markdown tables. Usage: http.sh WEIR API_SERVER [api|nginx]...
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

weir=$(realpath "$1")
API_SERVER=$(realpath "$2")
export API_SERVER
shift 2
# shellcheck source=/dev/null
source "$(dirname "$0")/../tests/http/servers.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Runs a command, with its output in the file NAME.out, and prints the microseconds that it took.
timed() {
  local began=${EPOCHREALTIME/./}
  "${@:2}" >"$1.out" 2>"$1.err" || tail -n 3 "$1.err" >&2
  echo $((${EPOCHREALTIME/./} - began))
}

# NAME RETRY_AFTER TARGET FLAG...
api_row() {
  local name=$1 options=(--rate 20 --at-once 5 --latency 50-250 --flaky 20) elapsed
  [[ $2 == none ]] || options+=(--retry-after "$2")
  start_api "$name" "${options[@]}"
  elapsed=$(timed "$name" "$weir" http -a ids "${@:4}" "${!name}/{}")
  awk -v flags="${*:4}" -v retry_after="$2" -v target="$3" -v elapsed="$elapsed" \
    -v succeeded="$(sort -u "$name.out" | grep -cxFf ids)" '
    $5 == 429 { ++refused }
    END {
      ideal = (NR - refused) / 20
      printf "| `%s` | %s | %d | %d (%.1f%%) | %.1f s | %.2f× | %s |\n", flags, retry_after, succeeded, refused,
        100 * refused / NR, elapsed / 1e6, elapsed / 1e6 / ideal, target
    }' "$name.log"
}

# The rows mostly wait, so they run side by side, each with its own server.
api() {
  local told=(-j5 --rate 20/s --retries 3)
  seq 1000 >ids
  api_row A 1 "none refused, 1.10×" "${told[@]}" >A.row &
  api_row B none "none refused, 1.10×" "${told[@]}" >B.row &
  api_row C 1 "3%, 1.3×" --retries 3 >C.row &
  api_row D none "3%, 1.3×" --retries 3 >D.row &
  wait
  printf '\n| 1,000 ids | Retry-After | Succeeded | Refused | Time | Over the ideal | Target |\n|---|---|---|---|---|---|---|\n'
  cat ./?.row
}

nginx_row() {
  local count=20000 round name elapsed
  local -A least
  # shellcheck disable=SC2016 # The variable is nginx's.
  start_nginx 'access_log off; return 200 "$uri\n";'
  seq $count >ids
  sed 's|^|/|' ids | sort >expected
  for ((round = 0; round < ${ROUNDS:-5}; ++round)); do
    for name in weir curl; do
      case $name in
        weir) elapsed=$(timed weir "$weir" http -q -a ids -j32 "$PLAIN/{}") ;;
        curl) elapsed=$(timed curl curl -q --no-progress-meter --parallel --parallel-max 32 "$PLAIN/[1-$count]") ;;
      esac
      sort "$name.out" | cmp - expected
      if ((elapsed < ${least[$name]:-elapsed + 1})); then least[$name]=$elapsed; fi
    done
  done
  printf '\n| For each request | weir | Peer | Ratio | Target |\n|---|---|---|---|---|\n'
  awk -v ours="${least[weir]}" -v peer="${least[curl]}" -v count=$count 'BEGIN {
    printf "| weir http -j32, 20,000 GETs from nginx | %.1f µs | curl --parallel %.1f µs | %.2f× the cost | at most 1× |\n",
      ours / count, peer / count, ours / peer
  }'
}

(($# > 0)) || set -- api nginx
for group in "$@"; do
  case $group in
    api) (api) ;; # In a subshell, so that it waits for no other server.
    nginx) nginx_row ;;
    *) echo "bench: no group is called $group" >&2 && exit 2 ;;
  esac
done
