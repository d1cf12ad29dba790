# shellcheck shell=bash
# What the package tests share. Each runs in a scratch folder, with BUILD naming weir's build folder, and with CXX and
# CXXFLAGS as weir was built.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
scratch=$(mktemp -d)
redis_pid=
trap '[[ -z $redis_pid ]] || { kill "$redis_pid" && wait; } || true; rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "$*" >&2
  exit 1
}

# same WANTED GOT
same() { [[ $1 == "$2" ]] || fail "wanted '$1', but got '$2'"; }

# Leaves the installed library in the folder `moved`.
install_and_move() {
  cmake --install "$BUILD" --component library --prefix "$PWD/first" >/dev/null
  mv first moved
}

# build_project FOLDER [CMAKE_ARGUMENT...] makes build/consumer, and leaves the commands that did so in build.log.
build_project() {
  cmake -S "$here/$1" -B build -G Ninja --no-warn-unused-cli "${@:2}"
  cmake --build build --verbose | tee build.log
}

# Only its own log can tell that it, and no other process, has the port.
start_redis() {
  for _ in {1..20}; do
    redis_port=$((20000 + RANDOM % 10000))
    : >redis.log
    setpriv --pdeathsig KILL redis-server --bind 127.0.0.1 --port "$redis_port" --save '' >redis.log &
    redis_pid=$!
    while kill -0 "$redis_pid" 2>/dev/null; do
      if grep -qi 'ready to accept' redis.log; then return; fi
      sleep 0.02
    done
    redis_pid=
  done
  fail "$(<redis.log)"
}

# run_program PROGRAM PATH runs what was built from programs/PROGRAM.cpp.
run_program() {
  if [[ $1 == redis ]]; then
    start_redis
    "$2" "redis://127.0.0.1:$redis_port/0?name=package"
  else
    "$2"
  fi
}

# Reads what the README's program printed.
check_readme_output() { same "$(printf 'user %s\n' {1..6})" "$(grep '^user ')"; }
