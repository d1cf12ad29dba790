find_package(GTest 1.12 REQUIRED CONFIG)
if(NOT CMAKE_DISABLE_FIND_PACKAGE_rapidcheck) # As for a toolchain that has no build of it.
  find_package(rapidcheck REQUIRED)
endif()
include(GoogleTest)

# The library's tests run on standalone Asio, or on Boost.Asio in a build that has only that.
if(TARGET weir_weir)
  set(tested weir)
else()
  set(tested boost)
endif()
add_library(weir_tested ALIAS weir_${tested})

# A test's label says where it runs besides an ordinary build, and the target `weir_LABEL_tests` builds all of a label.
#   library   under ASan and TSan
#   logic     under ASan alone, having no threads
#   scale     nowhere else, being large
#   command   nowhere else; not optimised, since the work is done by the command
#   docs      nowhere else; not optimised
foreach(label IN ITEMS library logic scale command docs)
  add_custom_target(weir_${label}_tests)
endforeach()

function(weir_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "LABEL" "SOURCES;LIBRARIES;PROPERTIES")
  set(target weir_${name}_test)
  add_executable(${target} ${test_SOURCES})
  # Most of the time to compile a file goes on headers and templates that all of them use.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${WEIR_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  # In one unit, a file's variables would be taken to shadow another's fixtures.
  target_compile_options(${target} PRIVATE -Wno-shadow $<$<CXX_COMPILER_ID:GNU>:-Wshadow=local -Wno-subobject-linkage>
                                           $<$<IN_LIST:${test_LABEL},command$<SEMICOLON>docs>:-O0>)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${target} PRIVATE ${test_LIBRARIES} GTest::gmock_main)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${test_LABEL} TIMEOUT 300 ${test_PROPERTIES})
  add_dependencies(weir_${test_LABEL}_tests ${target})
endfunction()

add_library(weir_simulation STATIC support/quota_service.cpp support/service.cpp)
set_target_properties(weir_simulation PROPERTIES UNITY_BUILD ${WEIR_UNITY_BUILD})
target_include_directories(weir_simulation PUBLIC .)
target_link_libraries(weir_simulation PUBLIC weir_tested)

weir_add_test(adaptive LABEL scale LIBRARIES weir_simulation SOURCES queue/adaptive_test.cpp)

weir_add_test(policies LABEL logic LIBRARIES weir_tested SOURCES
  queue/outages_test.cpp
  queue/quotas_test.cpp
  queue/tenants_test.cpp)

weir_add_test(queue LABEL library LIBRARIES weir_tested SOURCES
  queue/backpressure_test.cpp
  queue/basics_test.cpp
  queue/batch_test.cpp
  queue/deep_backlog_test.cpp
  queue/destroyed_waiter_test.cpp
  queue/events_test.cpp
  queue/failures_test.cpp
  queue/foreign_test.cpp
  queue/lifetime_test.cpp
  queue/nested_test.cpp
  queue/next_input_test.cpp
  queue/options_test.cpp
  queue/order_test.cpp
  queue/races_test.cpp
  queue/random_test.cpp
  queue/ranges_test.cpp
  queue/rates_test.cpp
  queue/retries_test.cpp
  queue/states_test.cpp
  queue/stopping_test.cpp
  queue/stream_test.cpp
  queue/tasks_test.cpp
  queue/threads_test.cpp
  queue/tokens_test.cpp)
set_target_properties(weir_queue_test PROPERTIES UNITY_BUILD_BATCH_SIZE 9)

if(TARGET rapidcheck)
  weir_add_test(scheduler LABEL logic LIBRARIES weir::core rapidcheck
                SOURCES core/wait_queue_test.cpp core/model_test.cpp core/policies_test.cpp
                PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=300 max_size=200")
  target_include_directories(weir_scheduler_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
endif()

if(NOT UNIX)
  return() # The rest start processes, or use the stores.
endif()

add_subdirectory(http/api)
if(WEIR_INSTALL)
  add_subdirectory(package)
endif()
if(BUILD_SHARED_LIBS)
  return() # The rest use what is not exported.
endif()

weir_add_test(judge LABEL logic LIBRARIES weir::http SOURCES http/judge_test.cpp)

add_subdirectory(scale)
if(TARGET weir::redis)
  add_subdirectory(shared)
endif()
if(TARGET weir::redis AND TARGET weir::sqlite)
  add_subdirectory(durable)
endif()
if(TARGET weir::weir)
  add_subdirectory(compile)
  add_subdirectory(docs)
endif()

if(TARGET weir_command)
  add_subdirectory(cli)
  add_subdirectory(input)
  add_subdirectory(http)
endif()
