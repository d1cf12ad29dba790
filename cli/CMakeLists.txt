find_package(CLI11 2.1 REQUIRED)
find_package(fmt 9 REQUIRED)

add_executable(weir_command
  main.cpp
  options.cpp
  run.cpp
  input/command_template.cpp
  input/item_reader.cpp
  input/shell_scripts.cpp
  output/report.cpp
  output/spool.cpp
  process/child.cpp
  process/guardian.cpp
  process/launcher.cpp
  system/descriptor.cpp
  system/interrupts.cpp)
set_target_properties(weir_command PROPERTIES OUTPUT_NAME weir)
target_include_directories(weir_command PRIVATE .)
target_compile_definitions(weir_command PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
target_link_libraries(weir_command PRIVATE weir::weir CLI11::CLI11 fmt::fmt)
