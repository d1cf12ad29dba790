add_executable(weir_without_pidfd without_pidfd.cpp)

weir_add_test(command LABEL command LIBRARIES weir_cli_records weir::sqlite weir_redis_server SOURCES
  chaos_test.cpp
  crash_test.cpp
  input_test.cpp
  limits_test.cpp
  output_test.cpp
  recipes_test.cpp
  results_test.cpp
  resume_test.cpp
  rules_test.cpp
  run_test.cpp
  share_test.cpp
  state_test.cpp)
target_compile_definitions(weir_command_test PRIVATE
  WEIR_FOLDER="$<TARGET_FILE_DIR:weir_command>" WEIR_TEST_API="$<TARGET_FILE:weir_test_api>"
  WEIR_SOURCE="${PROJECT_SOURCE_DIR}" WEIR_WITHOUT_PIDFD="$<TARGET_FILE:weir_without_pidfd>")
add_dependencies(weir_command_test weir_command weir_test_api weir_without_pidfd)
