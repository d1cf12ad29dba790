if(TARGET weir::boost)
  add_executable(beast_pages beast_pages.cpp)
  target_link_libraries(beast_pages PRIVATE weir::boost weir::http)
  add_test(NAME example.beast_pages
           COMMAND ${PROJECT_SOURCE_DIR}/tests/http/example_client.sh $<TARGET_FILE:beast_pages> $<TARGET_FILE:weir_test_api>)
endif()

if(NOT TARGET weir::weir)
  return()
endif()

# Its test compares what it prints with the file of its name in expected/.
function(weir_add_example name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE weir::weir ${ARGN})
  add_test(NAME example.${name}
           COMMAND bash -o pipefail -c [["$@" | diff --strip-trailing-cr "$0" -]]
                   ${CMAKE_CURRENT_SOURCE_DIR}/expected/${name}.txt ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${name}>)
endfunction()

foreach(example IN ITEMS crawl mixed_tasks prompts rerun_failures tenants uploads user_lookups)
  weir_add_example(${example})
endforeach()

# These need the system's libraries, as the command does.
if(WEIR_BUILD_COMMAND)
  find_package(CURL REQUIRED)
  add_executable(blocking_client blocking_client.cpp)
  target_link_libraries(blocking_client PRIVATE weir::weir weir::http CURL::libcurl)
  add_test(NAME example.blocking_client
           COMMAND ${PROJECT_SOURCE_DIR}/tests/http/example_client.sh $<TARGET_FILE:blocking_client> $<TARGET_FILE:weir_test_api>)

  add_executable(curl_multi curl_multi.cpp)
  target_link_libraries(curl_multi PRIVATE weir::weir CURL::libcurl)
  add_test(NAME example.curl_multi
           COMMAND ${PROJECT_SOURCE_DIR}/tests/http/curl_multi.sh $<TARGET_FILE:curl_multi> $<TARGET_FILE:weir_test_api>)

  find_package(Qt6 QUIET COMPONENTS Core)
  find_package(QCoro6 QUIET COMPONENTS Core)
  if(TARGET QCoro6::Core)
    weir_add_example(qcoro_processes QCoro6::Core Qt6::Core)
  else()
    message(STATUS "QCoro was not found, so its example is left out")
  endif()
endif()

if(TARGET weir::sqlite)
  add_executable(resume_after_crash resume_after_crash.cpp)
  target_link_libraries(resume_after_crash PRIVATE weir::weir weir::sqlite)
  add_test(NAME example.resume_after_crash
           COMMAND bash -o pipefail -c [[rm -f "$2" && ("$0" "$2" || echo killed && "$0" "$2") | diff "$1" -]]
                   $<TARGET_FILE:resume_after_crash> ${CMAKE_CURRENT_SOURCE_DIR}/expected/resume_after_crash.txt
                   resume_after_crash.db)
endif()
