#!/usr/bin/env bash
# Fetches 300 ids from limiters that others wrote, with clients that are not told the limit, and prints a Markdown table.
# Usage: limiters.sh WEIR API_SERVER PEERS_FOLDER [weir|weir32|curl|got]...
peers=$(realpath "$3")
# shellcheck source=bench/with_servers.sh
source "$(dirname "$0")/with_servers.sh"
shift
(($# > 0)) || set -- weir weir32 curl got

declare -A headings=([weir]="\`weir http\`" [weir32]="\`weir http -j32\`" [curl]="\`curl --parallel --retry 5\`" [got]="p-limit and got")
declare -A url

# An id ends in its cost for the bucket of tokens.
awk 'BEGIN { for (id = 1; id <= 300; ++id) print id "/" 100 + id * 149 % 400 }' >ids
tokens_ideal=$(awk -F/ '{ sum += $2 } END { print (sum - 60000) / 1000 }' ids)

# NAME|SECONDS|TITLE. The seconds are the least that the limit allows.
limiters="legacy|20|express-rate-limit, 50 in 4 s, \`X-RateLimit\` headers
draft6|20|The same, draft 6
draft7|20|The same, draft 7
draft8|20|The same, draft 8
forbidding|20|Draft 7, refusing with 403
fastify|20|@fastify/rate-limit, 50 in 4 s
penalty|14|rate-limiter-flexible, 20 a second, 2 s of penalty
burst|14.45|nginx \`limit_req\`, 20 a second, burst of 10
strict|14.95|The same, no burst
tokens|$tokens_ideal|60,000 tokens a minute, OpenAI's headers"

start_limiters() {
  local name port
  setpriv --pdeathsig KILL node "$peers/servers.js" >ports &
  until [[ -s ports ]]; do
    kill -0 $!
    sleep 0.05
  done
  while read -r name port; do url[$name]=http://127.0.0.1:$port; done <ports
  for name in burst strict; do
    mkdir -p "$name/www"
    cd "$name"
    while read -r id; do install -D <(echo "/$id") "www/$id"; done <../../ids
    start_nginx "limit_req zone=twenty$([[ $name == strict ]] || echo ' burst=10 nodelay');"
    url[$name]=$PLAIN
    cd ..
  done
}

# CLIENT: fetches the URLs of standard input.
fetch_all() {
  case $1 in
    weir) "$weir" http -q ;;
    weir32) "$weir" http -q -j32 ;;
    curl) xargs curl -q --silent --fail --parallel --parallel-max 5 --retry 5 ;;
    got) node "$peers/client.js" ;;
  esac
}

# CLIENT NAME SECONDS
cell() {
  local began=$EPOCHREALTIME elapsed log=$2.log
  sed "s|^|${url[$2]}/|" ../ids | fetch_all "$1" >"$2.out" 2>"$2.err" || true
  elapsed=$(awk -v began="$began" -v ended="$EPOCHREALTIME" 'BEGIN { print ended - began }')
  [[ ! -d $2 ]] || cut -d' ' -f5 "$2/nginx.log" >"$log"
  local fetched refused
  fetched=$(cut -c2- "$2.out" | sort -u | grep -cxFf ../ids || true)
  refused=$(grep -cv 200 "$log" || true)
  if ((fetched == 300)); then
    echo "$refused refused, $(ratio "$elapsed" "$3")×"
  else
    echo "$refused refused, **$((300 - fetched)) lost**"
  fi
}

# The limiters mostly wait, so a client meets all of them side by side. Each client gets new servers.
round() {
  local name ideal cells=()
  mkdir "$1"
  cd "$1"
  start_limiters
  while IFS='|' read -r name ideal _; do
    cell "$1" "$name" "$ideal" >"$name.cell" &
    cells+=($!)
  done <<<"$limiters"
  wait "${cells[@]}"
}

titles=()
for client in "$@"; do
  titles+=("${headings[$client]}")
  (round "$client")
done

table "300 ids: refusals, and time over the ideal" "${titles[@]}"
while IFS='|' read -r name _ title; do
  mapfile -t cells < <(cat "${@/%//$name.cell}")
  row "$title" "${cells[@]}"
done <<<"$limiters"
