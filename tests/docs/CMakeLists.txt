# Compiles and runs the code that the docs show. A C++ block with a `main` is a program. Any other is the body of a
# coroutine, which runs on virtual time with the names of prelude.hpp in scope.

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})

set(snippets "#include \"docs/prelude.hpp\"\n")
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  string(MAKE_C_IDENTIFIER ${name} name)
  file(READ ${page} rest)
  set(number 0)
  string(FIND "${rest}" "```cpp\n" start)
  while(start GREATER_EQUAL 0)
    math(EXPR number "${number} + 1")
    math(EXPR start "${start} + 7")
    string(SUBSTRING "${rest}" ${start} -1 rest)
    string(FIND "${rest}" "```" length)
    string(SUBSTRING "${rest}" 0 ${length} code)
    if(code MATCHES "int main")
      file(GENERATE OUTPUT ${name}_${number}.cpp CONTENT "${code}")
      add_executable(${name}_${number} ${CMAKE_CURRENT_BINARY_DIR}/${name}_${number}.cpp)
      target_link_libraries(${name}_${number} PRIVATE weir::weir)
      add_test(NAME docs.${name}_${number} COMMAND ${name}_${number})
    else()
      string(APPEND snippets "\nTEST_F(docs, ${name}_${number}) {\n"
             "  run([&]() -> asio::awaitable<void> {\n${code}  co_return;\n  });\n}\n")
    endif()
    string(FIND "${rest}" "```cpp\n" start)
  endwhile()
endforeach()

file(GENERATE OUTPUT snippets.cpp CONTENT "${snippets}")
weir_add_test(docs LABEL docs LIBRARIES weir::weir weir::sqlite weir_redis_server SOURCES ${CMAKE_CURRENT_BINARY_DIR}/snippets.cpp)

if(TARGET weir_command)
  add_test(NAME docs.commands COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_commands.sh $<TARGET_FILE_DIR:weir_command> $<TARGET_FILE:weir_test_api> ${pages})
endif()
