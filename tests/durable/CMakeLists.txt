weir_add_test(durable LABEL library LIBRARIES weir_tested weir::sqlite SQLite::SQLite3 weir_redis_server SOURCES
  backlog_test.cpp
  crash_test.cpp
  file_test.cpp
  item_machine_test.cpp
  lease_test.cpp
  queue_rules_test.cpp
  run_test.cpp
  store_test.cpp)
target_compile_definitions(weir_durable_test PRIVATE
  VERSION_1_FILE="${CMAKE_CURRENT_SOURCE_DIR}/version_1.db" VERSION_1_KEYS="${CMAKE_CURRENT_SOURCE_DIR}/version_1.lua"
  WORKER_PROGRAM="$<TARGET_FILE:weir_durable_worker>")
add_dependencies(weir_durable_test weir_durable_worker)

add_executable(weir_durable_worker worker.cpp)
target_link_libraries(weir_durable_worker PRIVATE weir_tested weir::sqlite weir::redis)
