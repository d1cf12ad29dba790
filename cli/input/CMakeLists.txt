weir_add_command_part(input LIBRARIES weir_cli_system nlohmann_json::nlohmann_json SOURCES
  body_template.cpp
  command_template.cpp
  header_template.cpp
  item_parser.cpp
  item_reader.cpp
  line_splitter.cpp
  path_template.cpp
  shell_scripts.cpp
  template_set.cpp
  text.cpp
  text_template.cpp
  url_template.cpp)
