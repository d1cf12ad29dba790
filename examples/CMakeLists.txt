if(TARGET weir::boost)
  add_executable(beast_pages beast_pages.cpp)
  target_link_libraries(beast_pages PRIVATE weir::boost weir::http)
  add_test(NAME example.beast_pages
           COMMAND ${PROJECT_SOURCE_DIR}/tests/http/example_client.sh $<TARGET_FILE:beast_pages> $<TARGET_FILE:weir_test_api>)
endif()

if(NOT TARGET weir::weir)
  return()
endif()

if(TARGET weir_command)
  find_package(CURL REQUIRED)
  add_executable(blocking_client blocking_client.cpp)
  target_link_libraries(blocking_client PRIVATE weir::weir weir::http CURL::libcurl)
  add_test(NAME example.blocking_client
           COMMAND ${PROJECT_SOURCE_DIR}/tests/http/example_client.sh $<TARGET_FILE:blocking_client> $<TARGET_FILE:weir_test_api>)
endif()

foreach(example IN ITEMS mixed_tasks user_lookups uploads rerun_failures)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE weir::weir)
  add_test(NAME example.${example}
           COMMAND bash -o pipefail -c [["$0" | diff "$1" -]] $<TARGET_FILE:${example}>
                   ${CMAKE_CURRENT_SOURCE_DIR}/expected/${example}.txt)
endforeach()

if(TARGET weir::sqlite)
  add_executable(resume_after_crash resume_after_crash.cpp)
  target_link_libraries(resume_after_crash PRIVATE weir::weir weir::sqlite)
  add_test(NAME example.resume_after_crash
           COMMAND bash -o pipefail -c [[rm -f "$2" && ("$0" "$2" || echo killed && "$0" "$2") | diff "$1" -]]
                   $<TARGET_FILE:resume_after_crash> ${CMAKE_CURRENT_SOURCE_DIR}/expected/resume_after_crash.txt
                   resume_after_crash.db)
endif()
