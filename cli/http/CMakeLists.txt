find_package(CURL 7.88 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Decompressors REQUIRED IMPORTED_TARGET libbrotlidec libzstd)

weir_add_command_part(http
  LIBRARIES weir_cli_input weir_cli_records weir_cli_rules weir::weir weir::http CURL::libcurl ZLIB::ZLIB PkgConfig::Decompressors
            nlohmann_json::nlohmann_json OpenSSL::Crypto
  SOURCES
  body_writer.cpp
  command_identity.cpp
  content_decoder.cpp
  curl_command.cpp
  curl_errors.cpp
  curl_thread.cpp
  data_template.cpp
  decompressor.cpp
  download.cpp
  form_template.cpp
  header_command.cpp
  header_line_template.cpp
  header_options.cpp
  hosts.cpp
  http_action.cpp
  http_client.cpp
  http_step.cpp
  incoming.cpp
  json_line.cpp
  mask.cpp
  outgoing.cpp
  page_signs.cpp
  pager.cpp
  paging.cpp
  part_file.cpp
  query.cpp
  reasons.cpp
  request_secrets.cpp
  request_template.cpp
  reply.cpp
  secrets.cpp
  settings.cpp
  shell_command.cpp
  source_file.cpp
  syntax.cpp
  transfer.cpp
  urls.cpp
  verdict.cpp
  verbose.cpp
  wipe_arguments.cpp
  xml_message.cpp)
target_compile_definitions(weir_cli_http PRIVATE WEIR_VERSION="${PROJECT_VERSION}" ZLIB_CONST)
