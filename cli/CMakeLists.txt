find_package(CLI11 2.1 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

# A part of the command. None is library API.
function(weir_add_command_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" "SOURCES;LIBRARIES")
  add_library(weir_cli_${name} STATIC ${part_SOURCES})
  set_target_properties(weir_cli_${name} PROPERTIES UNITY_BUILD ${WEIR_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(weir_cli_${name} PUBLIC ${PROJECT_SOURCE_DIR}/cli)
  target_link_libraries(weir_cli_${name} PUBLIC fmt::fmt ${part_LIBRARIES})
endfunction()

weir_add_command_part(system SOURCES output/spool.cpp system/descriptor.cpp)
add_subdirectory(input)

add_executable(weir_command
  main.cpp
  options.cpp
  run.cpp
  output/report.cpp
  process/child.cpp
  process/guardian.cpp
  process/launcher.cpp
  system/interrupts.cpp)
set_target_properties(weir_command PROPERTIES OUTPUT_NAME weir)
target_compile_definitions(weir_command PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
target_link_libraries(weir_command PRIVATE weir::weir weir_cli_input CLI11::CLI11)
