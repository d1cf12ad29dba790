#!/usr/bin/env bash
# Installs a build, moves the result, and builds and runs a user's project against it.
# Usage: check.sh BUILD_DIR LIBRARY [CMAKE_ARGUMENT...]
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cmake --install "$1" --prefix "$scratch/first"
mv "$scratch/first" "$scratch/moved"
[[ $(echo word | "$scratch/moved/bin/weir" run -q -- echo) == word ]]

cmake -S "$(dirname "$0")" -B "$scratch/build" -DCMAKE_PREFIX_PATH="$scratch/moved" -DLIBRARY="$2" "${@:3}"
cmake --build "$scratch/build"
"$scratch/build/consumer"
