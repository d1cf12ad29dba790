#!/usr/bin/env bash
# Builds the peers of one language. Usage: build.sh BUILD_DIR go|rust|node|limiters
set -euo pipefail

# In a copy, because these tools write beside their sources.
mkdir -p "$1/peers"
cp -rp "$(dirname "$0")/$2" "$1/peers"
cd "$1/peers/$2"

case $2 in
  go) GO111MODULE=off GOPATH=/usr/share/gocode GOCACHE=$PWD/cache go build -o sample main.go ;;
  rust) PATH=/usr/bin:$PATH CARGO_HOME=$PWD/home cargo build --quiet --release ;;
  node | limiters)
    node --version >/dev/null # The packages may have outlasted it.
    [[ node_modules -nt package-lock.json ]] || npm ci --ignore-scripts --no-audit --no-fund
    ;;
esac
