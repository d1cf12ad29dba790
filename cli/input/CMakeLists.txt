find_package(CURL 7.88 REQUIRED)
find_path(libcsv_INCLUDE_DIR csv.h REQUIRED)
find_library(libcsv_LIBRARY csv REQUIRED)
find_path(utf8proc_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(utf8proc_LIBRARY utf8proc REQUIRED)

weir_add_command_part(input
  LIBRARIES weir_cli_system nlohmann_json::nlohmann_json CURL::libcurl ${libcsv_LIBRARY} ${utf8proc_LIBRARY}
  SOURCES
  body_template.cpp
  command_template.cpp
  csv_columns.cpp
  csv_format.cpp
  csv_header.cpp
  csv_splitter.cpp
  csv_table.cpp
  foreign_placeholders.cpp
  format_detection.cpp
  input_errors.cpp
  item_parser.cpp
  item_reader.cpp
  json_body.cpp
  json_format.cpp
  json_path.cpp
  json_splitter.cpp
  json_syntax.cpp
  json_value.cpp
  line_splitter.cpp
  list_format.cpp
  path_template.cpp
  row_identity.cpp
  scripts.cpp
  template_set.cpp
  text.cpp
  text_template.cpp
  url_parts.cpp
  url_template.cpp
  xml_escaping.cpp)
target_include_directories(weir_cli_input SYSTEM PUBLIC ${libcsv_INCLUDE_DIR} PRIVATE ${utf8proc_INCLUDE_DIR})
