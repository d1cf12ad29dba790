find_package(GTest 1.12 REQUIRED CONFIG)
find_package(rapidcheck REQUIRED)
find_package(Threads REQUIRED)
include(GoogleTest)

# Tests labelled `library` are the ones to run under a sanitizer, and the target `weir_library_tests` builds them.
add_custom_target(weir_library_tests)

function(weir_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "LABEL" "SOURCES;LIBRARIES;PROPERTIES")
  add_executable(weir_${name}_test ${test_SOURCES})
  target_include_directories(weir_${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(weir_${name}_test PRIVATE ${test_LIBRARIES} GTest::gmock_main)
  gtest_discover_tests(weir_${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${test_LABEL} TIMEOUT 300 ${test_PROPERTIES})
  if(test_LABEL STREQUAL "library")
    add_dependencies(weir_library_tests weir_${name}_test)
  endif()
endfunction()

add_library(weir_simulation STATIC support/service.cpp)
target_include_directories(weir_simulation PUBLIC .)
target_link_libraries(weir_simulation PUBLIC weir::weir)

weir_add_test(adaptive LABEL scale LIBRARIES weir_simulation SOURCES queue/adaptive_test.cpp)

weir_add_test(queue LABEL library LIBRARIES weir::weir SOURCES
  queue/backpressure_test.cpp
  queue/basics_test.cpp
  queue/batch_test.cpp
  queue/lifetime_test.cpp
  queue/nested_test.cpp
  queue/options_test.cpp
  queue/order_test.cpp
  queue/races_test.cpp
  queue/random_test.cpp
  queue/rates_test.cpp
  queue/retries_test.cpp
  queue/states_test.cpp
  queue/stopping_test.cpp
  queue/stream_test.cpp
  queue/tasks_test.cpp
  queue/threads_test.cpp
  queue/tokens_test.cpp)
# Most of the time to compile a file goes on templates that all of them use.
set_target_properties(weir_queue_test PROPERTIES UNITY_BUILD ${WEIR_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 6)

weir_add_test(scheduler LABEL library LIBRARIES weir::core rapidcheck SOURCES scheduler/model_test.cpp
              PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=300 max_size=200")
target_include_directories(weir_scheduler_test PRIVATE ${PROJECT_SOURCE_DIR}/src)

weir_add_test(memory LABEL scale LIBRARIES weir::weir SOURCES scale/memory_test.cpp)

weir_add_test(stack LABEL scale LIBRARIES Asio::Asio Threads::Threads SOURCES scale/stack_test.cpp)
foreach(library IN ITEMS weir_core weir_weir)
  get_target_property(sources ${library} SOURCES)
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/src/)
  add_library(${library}_unoptimised OBJECT ${sources})
  set_target_properties(${library}_unoptimised PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(${library}_unoptimised PUBLIC $<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${library}_unoptimised PUBLIC $<TARGET_PROPERTY:${library},COMPILE_DEFINITIONS>)
  target_compile_options(${library}_unoptimised PUBLIC -O0)
  target_link_libraries(weir_stack_test PRIVATE ${library}_unoptimised)
endforeach()

if(TARGET weir::redis)
  add_subdirectory(shared)
endif()
if(TARGET weir::redis AND TARGET weir::sqlite)
  add_subdirectory(durable)
endif()
add_subdirectory(compile)
add_subdirectory(docs)

if(TARGET weir_command)
  add_subdirectory(cli)
  add_subdirectory(input)
  add_subdirectory(http)

  # Here only so that it is linted.
  add_library(weir_consumer OBJECT EXCLUDE_FROM_ALL package/consumer.cpp)
  target_link_libraries(weir_consumer PRIVATE weir::weir)
  foreach(library IN ITEMS weir boost)
    if(TARGET weir::${library})
      add_test(NAME package.${library}
               COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check.sh ${PROJECT_BINARY_DIR} ${library}
                       -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DAsio_INCLUDE_DIR=${Asio_INCLUDE_DIR} -DBoost_DIR=${Boost_DIR})
    endif()
  endforeach()
endif()
