#!/usr/bin/env bash
# The libcurl example keeps its limit and the order, and tries again after a failure or a timeout.
# Usage: curl_multi.sh EXAMPLE API_SERVER
set -euo pipefail

API_SERVER=$2
# shellcheck source=tests/http/servers.sh
source "$(dirname "$0")/servers.sh"
enter_scratch_folder

start_api API --at-once 3 --latency 20-60
"$1" "$API"/{{a..f},'busy?status=503,200','gone?status=404','slow?status=hang,200'} >pages

# A fourth request at once would have been refused for good.
diff <(printf '%s\n' {a..f} busy 'failed: HTTP 404' slow) pages
diff <(printf '%s\n' /{a..f} /busy{,} /gone /slow{,} | sort) <(cut -d' ' -f4 API.log | sort)
