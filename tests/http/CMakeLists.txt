find_package(PkgConfig REQUIRED)
pkg_check_modules(Compressors REQUIRED IMPORTED_TARGET libbrotlienc libzstd)

weir_add_test(http LABEL command LIBRARIES weir_cli_http PkgConfig::Compressors SOURCES
  bodies_test.cpp
  downloads_test.cpp
  credentials_test.cpp
  identity_test.cpp
  meanings_test.cpp
  nginx_test.cpp
  pages_test.cpp
  parsers_test.cpp
  redirects_test.cpp
  replies_test.cpp
  requests_test.cpp
  secrets_test.cpp
  timeouts_test.cpp)
target_compile_definitions(weir_http_test PRIVATE
  WEIR_FOLDER="$<TARGET_FILE_DIR:weir_command>"
  API_SERVER="$<TARGET_FILE:weir_test_api>"
  SERVERS_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/servers.sh")
add_dependencies(weir_http_test weir_command weir_test_api)
