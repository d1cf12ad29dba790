weir_add_command_part(input LIBRARIES weir_cli_system SOURCES
  command_template.cpp
  item_reader.cpp
  shell_scripts.cpp)
