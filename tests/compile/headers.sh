#!/usr/bin/env bash
# Compiles each public header alone, with warnings as errors. Usage: headers.sh COMPILER [FLAG...]
set -euo pipefail
cd "$(dirname "$0")/../../include"

# shellcheck disable=SC2016 # The inner shell expands these.
printf '%s\0' weir/*.hpp | xargs -0 -P"$(nproc)" -I{} bash -c 'echo "#include <$0>" | "$@"' {} \
  "$@" -std=c++20 -fsyntax-only -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -I. \
  -D{,BOOST_}ASIO_HAS_{CO_AWAIT,STD_COROUTINE} -xc++ -
