#!/usr/bin/env bash
# Draws the README's picture, from the trace of a real run against the tests' API. Usage: picture.sh WEIR API_SERVER SVG
set -euo pipefail

here=$(realpath "$(dirname "$0")")
API_SERVER=$2
# shellcheck source=tests/http/servers.sh
source "$here/../tests/http/servers.sh"
enter_scratch_folder

start_api API --rate 20 --retry-after 1 --latency 100-300
seq 150 | "$1" http -j8 --trace run.json "$API/{}" >/dev/null
awk -v title='weir http -j8, told nothing of an API that allows 20 requests a second' -f "$here/trace.awk" run.json >"$3"
echo "bench: the picture is $3" >&2
