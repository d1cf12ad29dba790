find_package(CURL 7.88 REQUIRED)

weir_add_command_part(http LIBRARIES weir_cli_input weir::weir CURL::libcurl SOURCES
  command_identity.cpp
  curl_command.cpp
  curl_errors.cpp
  curl_thread.cpp
  data_template.cpp
  download.cpp
  form_template.cpp
  header_options.cpp
  http_client.cpp
  http_step.cpp
  outgoing.cpp
  reasons.cpp
  request_template.cpp
  retry_after.cpp
  settings.cpp
  source_file.cpp
  syntax.cpp
  transfer.cpp
  verdict.cpp)
target_compile_definitions(weir_cli_http PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
