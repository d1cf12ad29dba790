#!/usr/bin/env bash
# Conan makes the package from a copy of the checkout, in a cache of its own, and the README's program runs on it.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

mkdir source
cp -r "$here"/../../{CMakeLists.txt,README.md,conanfile.py,cmake,include,packaging,src,test_package,tests} source
export CONAN_HOME=$PWD/home
conan profile detect
conan create source --no-remote --settings compiler.cppstd=20 2>&1 | tee output
check_readme_output <output
