#!/usr/bin/env bash
# CPack's packages name what they need, and work when unpacked.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

cpack --config "$BUILD/CPackConfig.cmake" -B "$PWD"
dpkg-deb -x weir_*.deb root
dpkg-deb -x libweir-dev_*.deb root
PATH=$PWD/root/usr/bin:$PATH

same "weir $(dpkg-deb -f weir_*.deb Version)" "$(weir --version)"
same $'1\n2\n3' "$(seq 3 | weir run -q -k -- echo)"
gzip -t root/usr/share/man/man1/weir.1.gz
test -s root/usr/share/bash-completion/completions/weir

depends=$(dpkg-deb -f weir_*.deb Depends)
libraries=$(objdump -p root/usr/bin/weir | awk '$1 == "NEEDED" { print $2 }')
[[ $libraries == *libcurl* ]] || fail "could not read what the command links"
for library in $libraries; do
  owner=$(dpkg -S "*/$(dpkg-architecture -qDEB_HOST_MULTIARCH)/$library")
  [[ ", $depends" == *", ${owner%%:*} "* ]] || fail "$owner is not among: $depends"
done
[[ $depends != *-dev* ]] || fail "the command needs no headers: $depends"

# The machine that made the packages has all that they ask for.
for package in *.deb; do dpkg-checkbuilddeps -I -d "$(dpkg-deb -f "$package" Depends)" /dev/null; done
[[ $(dpkg-deb -f libweir-dev_*.deb Depends) == libasio-dev* ]] || fail "libweir-dev does not ask for Asio"

build_project ../../test_package -DCMAKE_PREFIX_PATH="$PWD/root/usr"
build/readme | check_readme_output
