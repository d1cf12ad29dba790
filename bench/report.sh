#!/usr/bin/env bash
# Prints the benchmarks as Markdown tables. Usage: report.sh BUILD_DIR [GROUP...]
set -euo pipefail

here=$(dirname "$0")
build=$(realpath "$1")
shift

(($# > 0)) || set -- queue growth threads compile throttles command http workers picture
for group in "$@"; do
  case $group in
    queue | growth | threads | compile) "$here/library.sh" "$build" "$group" ;;
    throttles) echo && "$build/bench/weir_throttles" ;;
    picture) "$here/picture.sh" "$build/cli/weir" "$build/tests/http/api/weir_test_api" "$build/run.svg" ;;
    workers) "$here/workers.sh" "$build/cli/weir" "$build/tests/http/api/weir_test_api" "$build/bench/weir_worker" ;;
    command) "$here/command.sh" "$build/cli/weir" "$build/tests/http/api/weir_test_api" ;;
    http)
      "$here/http.sh" "$build/cli/weir" "$build/tests/http/api/weir_test_api"
      "$here/peers/build.sh" "$build" limiters >&2
      "$here/limiters.sh" "$build/cli/weir" "$build/tests/http/api/weir_test_api" "$build/peers/limiters"
      ;;
    *) echo "bench: no group is called $group" >&2 && exit 2 ;;
  esac
done
