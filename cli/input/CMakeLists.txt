find_path(libcsv_INCLUDE_DIR csv.h REQUIRED)
find_library(libcsv_LIBRARY csv REQUIRED)

weir_add_command_part(input LIBRARIES weir_cli_system nlohmann_json::nlohmann_json ${libcsv_LIBRARY} SOURCES
  body_template.cpp
  command_template.cpp
  csv_columns.cpp
  csv_format.cpp
  csv_splitter.cpp
  header_template.cpp
  item_parser.cpp
  item_reader.cpp
  json_fields.cpp
  jsonl_format.cpp
  line_splitter.cpp
  path_template.cpp
  shell_scripts.cpp
  template_set.cpp
  text.cpp
  text_template.cpp
  url_template.cpp)
target_include_directories(weir_cli_input SYSTEM PUBLIC ${libcsv_INCLUDE_DIR})
