#!/usr/bin/env bash
# A project fetches weir with git, and gets the library and nothing else. Usage: fetch_content.sh LIBRARY
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

# A repository of the files as they are now, committed or not.
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init -q -b main origin
cp -r "$here"/../../{CMakeLists.txt,bench,cli,cmake,examples,include,packaging,src,tests} origin
git -C origin add -A
git -C origin -c user.name=test -c user.email=test@example.com commit -qm "All of it"

absent=(-DCMAKE_DISABLE_FIND_PACKAGE_{CLI11,CURL,fmt,GTest,Hiredis,nlohmann_json,OpenSSL,rapidcheck}"=ON")
# SQLite is left to be found in one of the two, to show that a store which is not linked is not built.
if [[ $1 == boost ]]; then
  absent+=(-DCMAKE_DISABLE_FIND_PACKAGE_Asio=ON)
else
  absent+=(-DCMAKE_DISABLE_FIND_PACKAGE_{Boost,SQLite3}"=ON")
fi

CXXFLAGS='' build_project fetched -DURL="file://$PWD/origin" -DLIBRARY="$1" "${absent[@]}"
build/readme | check_readme_output

same "$(printf '%s\n' libweir_core.a "libweir_$1.a" | sort)" "$(find build -name '*.a' -printf '%f\n' | sort)"
same 'Total Tests: 0' "$(ctest --test-dir build -N | tail -1)"
own_command=$(grep -e '-c .*readme\.cpp' build.log)
[[ $own_command != *\ -@(W|f|O)* ]] || fail "weir's flags reached the parent: $own_command"
cmake --install build --prefix "$PWD/prefix"
[[ ! -e prefix ]] || fail "weir was installed with the parent"
