#!/usr/bin/env bash
# Runs each of the docs' shell blocks that uses weir, with a local server for example.com, and dry-runs the examples of
# --help. Usage: run_commands.sh WEIR_FOLDER API_SERVER PAGE...
set -euo pipefail

PATH=$1:$PATH
export API_SERVER=$2
# shellcheck source=tests/http/servers.sh
source "$(dirname "$0")/../http/servers.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
start_api API

awk '/^```/ { block = $0 == "```sh" ? "block" ++blocks : ""; next } block && /weir (run|http|status) / { print > block }' "${@:3}"
for verb in run http; do
  weir $verb --help | sed -n "s/^  \(.*weir $verb\) /\1 --dry-run /p" >"block_of_$verb"
done

# Blocks share a folder, since one may ask for the status of another's state.
for block in $(printf '%s\n' block* | sort -V); do
  test -s "$block"
  rm -f ./*.gz issues.*
  echo 'an error' | tee 'first run.log' >report.pdf
  echo 'first run.log' | tee files.txt >hosts.txt
  seq 3 >ids.txt
  echo "$API/page" >urls.txt
  echo 'Authorization: Bearer 123' >auth.txt
  printf 'id,name,file,size\n7,Ann,ann.png,50%%\n' | tee users.csv people.csv >photos.csv
  echo '{"id": 1, "prompt": "Name a river.", "tokens": 120}' >prompts.jsonl
  echo ann/tools >repos.txt
  sed -E "s|https://[a-z]+\.example\.com|$API|" "$block" | bash -euvo pipefail >/dev/null
done
