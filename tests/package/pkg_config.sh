#!/usr/bin/env bash
# pkg-config finds an installed copy that has been moved. Usage: pkg_config.sh LIBRARY PROGRAM
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

if [[ $1 == boost ]]; then modules=(weir-boost); else modules=(weir); fi
[[ $2 == plain ]] || modules+=("weir-$2")

install_and_move
PKG_CONFIG_PATH=$(find "$PWD/moved" -name pkgconfig)${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
export PKG_CONFIG_PATH
flags=$(pkg-config --cflags --libs "${modules[@]}")
[[ $2 != plain || $flags != *@(sqlite|redis)* ]] || fail "a store is linked: $flags"

read -ra arguments <<<"$CXXFLAGS $flags"
"$CXX" -std=c++20 "$here/programs/$2.cpp" -o consumer "${arguments[@]}"
LD_LIBRARY_PATH=$(pkg-config --variable libdir weir-core) run_program "$2" ./consumer
