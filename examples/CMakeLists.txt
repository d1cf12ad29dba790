foreach(example IN ITEMS mixed_tasks user_lookups uploads rerun_failures)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE weir::weir)
  add_test(NAME example.${example}
           COMMAND bash -o pipefail -c [["$0" | diff "$1" -]] $<TARGET_FILE:${example}>
                   ${CMAKE_CURRENT_SOURCE_DIR}/expected/${example}.txt)
endforeach()
