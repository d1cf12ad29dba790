add_library(weir_misuse OBJECT misuse.cpp)
target_link_libraries(weir_misuse PRIVATE weir::weir)

set(compile ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -Werror=unused-result -DASIO_HAS_CO_AWAIT
    -DASIO_HAS_STD_COROUTINE -I${PROJECT_SOURCE_DIR}/include -I${Asio_INCLUDE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp)

set(most_errors 1)
set(most_lines 25)
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(most_errors 2) # After a failed assertion in a return type, Clang adds that no function matches the call.
elseif(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  set(most_lines 35) # It quotes the source of each step on the way.
endif()

function(must_not_compile misuse expected)
  add_test(NAME must_not_compile.${misuse}
           COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${compile};-D${misuse}" "-DEXPECTED=${expected}"
                   -DMOST_ERRORS=${most_errors} -DMOST_LINES=${most_lines}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_error.cmake)
endfunction()

must_not_compile(NOT_CALLABLE "a task must be callable")
must_not_compile(AWAITABLE "a function that makes the awaitable")
must_not_compile(RANGE_OF_AWAITABLES "a function that makes the awaitable")
must_not_compile(WRONG_ARGUMENT "fn cannot take the range's element")
must_not_compile(ONE_PAIR_OF_BRACES "two pairs of braces")
must_not_compile(TASK_OPTIONS_FOR_MAP "a range takes no task_options")
must_not_compile(PRIORITY_FOR_MAP "a range takes no task_options")
must_not_compile(RETURNS_DEFERRED "which nothing would start")
must_not_compile(RETURNS_SENDER "which nothing would start")
must_not_compile(RETURNS_FUTURE "would defeat the limit")
must_not_compile(RETURNS_JOB "would defeat the limit")
must_not_compile(YIELDS_AWAITABLE "would defeat the limit")
must_not_compile(COPIES_MOVE_ONLY "std::move or std::ref")
must_not_compile(UNNAMED_JOB "needs a named job")
must_not_compile(JOBS_NOT_MOVED "takes the jobs")
must_not_compile(DROPPED_JOB "nodiscard")
must_not_compile(DROPPED_WAIT "nodiscard")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  must_not_compile(GCC12_RUN "Name the lambda first")
  must_not_compile(GCC12_MAP "Name the lambda first")
endif()
