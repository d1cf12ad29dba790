weir_add_command_part(flags LIBRARIES CLI11::CLI11 SOURCES
  batch_flags.cpp
  flags.cpp
  heading.cpp
  http_flags.cpp
  input_flags.cpp
  quantities.cpp)
target_compile_definitions(weir_cli_flags PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
