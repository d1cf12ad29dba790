#!/usr/bin/env bash
# Runs each line of the docs' shell blocks that uses `weir run`. Usage: run_commands.sh WEIR_FOLDER PAGE...
set -euo pipefail

PATH=$1:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
echo 'an error' >'first run.log'
echo 'first run.log' >files.txt

awk '/^```/ { is_shell = $0 == "```sh" } is_shell && /weir run/' "${@:2}" | sed 's|\./dev weir|weir|' >.lines
test -s .lines
bash -euvo pipefail .lines >/dev/null
