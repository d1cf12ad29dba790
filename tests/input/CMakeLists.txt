weir_add_test(input LABEL library LIBRARIES weir_cli_input rapidcheck Threads::Threads SOURCES
  csv_test.cpp
  detection_test.cpp
  json_path_test.cpp
  json_test.cpp
  property_test.cpp
  reader_test.cpp
  templates_test.cpp
  url_test.cpp
  PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=300 max_size=40")
