# One libFuzzer program for each parser:
#   cmake -B build/fuzz -G Ninja -DCMAKE_CXX_COMPILER=clang++-19 -DWEIR_FUZZ=ON -DBUILD_TESTING=OFF
#   cmake --build build/fuzz --target weir_fuzzers
#   build/fuzz/fuzz/weir_readers_fuzzer -max_total_time=60 -dict=fuzz/input.dict

add_custom_target(weir_fuzzers)

function(weir_add_fuzzer name)
  add_executable(weir_${name}_fuzzer ${name}.cpp)
  target_include_directories(weir_${name}_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(weir_${name}_fuzzer PRIVATE ${ARGN})
  target_link_options(weir_${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(weir_fuzzers weir_${name}_fuzzer)
endfunction()

weir_add_fuzzer(readers weir_cli_input)
weir_add_fuzzer(templates weir_cli_input)
weir_add_fuzzer(selections weir_cli_select weir_cli_rules)
weir_add_fuzzer(quantities weir_cli_flags)
weir_add_fuzzer(replies weir_cli_http)
weir_add_fuzzer(judge weir::http)
weir_add_fuzzer(redis_url weir::redis)
target_include_directories(weir_redis_url_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/src)
