#!/usr/bin/env bash
# A project finds an installed copy that has been moved. Usage: find_package.sh LIBRARY PROGRAM
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

# As on a machine that has only what the program uses.
absent=()
[[ $2 == sqlite ]] || absent+=(-DCMAKE_DISABLE_FIND_PACKAGE_SQLite3=ON)
[[ $2 == redis ]] || absent+=(-DCMAKE_DISABLE_FIND_PACKAGE_Hiredis=ON)
[[ $1 == weir ]] || absent+=(-DCMAKE_DISABLE_FIND_PACKAGE_Asio=ON)
[[ $1 == boost ]] || absent+=(-DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON)

install_and_move
build_project installed -DCMAKE_PREFIX_PATH="$PWD/moved" -DLIBRARY="$1" -DPROGRAM="$2" "${absent[@]}"
run_program "$2" build/consumer

grep -qF "$PWD/moved/include" build.log || fail "the installed headers were not used"
if [[ $2 == plain ]] && grep -E '(lib|-l)(weir_)?(sqlite|redis|hiredis)' build.log; then fail "a store was linked"; fi
