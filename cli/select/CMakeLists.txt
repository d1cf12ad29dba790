weir_add_command_part(select LIBRARIES weir::core weir_cli_input SOURCES
  csv_rows.cpp
  input_columns.cpp
  json_rows.cpp
  select.cpp
  selection.cpp
  selector.cpp)
