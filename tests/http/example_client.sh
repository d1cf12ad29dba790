#!/usr/bin/env bash
# An example of an HTTP client keeps its limit and the order, and tries again only what may succeed.
# Usage: example_client.sh EXAMPLE API_SERVER
set -euo pipefail

API_SERVER=$2
# shellcheck source=tests/http/servers.sh
source "$(dirname "$0")/servers.sh"
enter_scratch_folder

start_api API --at-once 3 --latency 20-60
status=0
"$1" 127.0.0.1 "${API##*:}" /{a..f} '/busy?status=403,500,200&header=Retry-After:0' '/gone?status=404' >pages || status=$?

diff <(printf '%s\n' {a..f} busy 'failed: HTTP 404 Not Found') pages
test "$status" = 1
# A fourth request at once would have been refused, and sent again.
diff <(printf '%s\n' /{a..f} /busy{,,} /gone | sort) <(cut -d' ' -f4 API.log | sort)
