#!/usr/bin/env bash
# The shared libraries have a soname, export none of their internals, and serve the installed command.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

cmake --install "$BUILD" --prefix "$PWD/first" >/dev/null
mv first moved
same $'1\n2' "$(seq 2 | moved/bin/weir run -q -k --state state.db -- echo)"

version=$(moved/bin/weir --version | grep -oE '[0-9]+\.[0-9]+' | head -1)
for library in moved/lib/libweir_*.so; do
  same "${library##*/}.$version" "$(objdump -p "$library" | awk '$1 == "SONAME" { print $2 }')"
  nm --dynamic --defined-only --demangle --just-symbols "$library" >>symbols
done
grep -q 'task_queue::close' symbols || fail "could not read the exports"
if grep -E '^std::|^[^(]*::(scheduler|engine|queue_state|dispatcher)::' symbols; then fail "those are internal"; fi
echo "$(sort -u symbols | wc -l) symbols are exported"
