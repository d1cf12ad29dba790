find_package(CLI11 2.1 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)

# A part of the command. None is library API.
function(weir_add_command_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" "SOURCES;LIBRARIES")
  add_library(weir_cli_${name} STATIC ${part_SOURCES})
  set_target_properties(weir_cli_${name} PROPERTIES UNITY_BUILD ${WEIR_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  # GCC takes the files of a unity build for headers.
  target_compile_options(weir_cli_${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  target_include_directories(weir_cli_${name} PUBLIC ${PROJECT_SOURCE_DIR}/cli)
  target_link_libraries(weir_cli_${name} PUBLIC fmt::fmt ${part_LIBRARIES})
endfunction()

weir_add_command_part(system SOURCES output/quoting.cpp output/spool.cpp system/descriptor.cpp)
add_subdirectory(input)
add_subdirectory(rules)
add_subdirectory(select)
add_subdirectory(http)
add_subdirectory(flags)

weir_add_command_part(records LIBRARIES weir::weir weir_cli_system nlohmann_json::nlohmann_json OpenSSL::Crypto ZLIB::ZLIB SOURCES
  output/console.cpp
  output/failure_groups.cpp
  output/item_output.cpp
  output/json_record.cpp
  output/live_line.cpp
  state/stored_outcome.cpp)

weir_add_command_part(batch LIBRARIES weir::weir weir::redis weir::sqlite SQLite::SQLite3 weir_cli_http weir_cli_input weir_cli_records weir_cli_rules weir_cli_select SOURCES
  batch/attempt_runner.cpp
  batch/backlog.cpp
  batch/batch.cpp
  batch/control.cpp
  batch/destinations.cpp
  batch/dry_run.cpp
  batch/halts.cpp
  batch/item_checker.cpp
  batch/item_context.cpp
  batch/item_feed.cpp
  batch/item_groups.cpp
  batch/item_runner.cpp
  batch/limits.cpp
  batch/monitor.cpp
  batch/notices.cpp
  batch/ordered_output.cpp
  batch/queue_watch.cpp
  batch/repeats.cpp
  batch/run_batch.cpp
  batch/tally.cpp
  output/output_file.cpp
  output/printer.cpp
  process/child.cpp
  process/command_action.cpp
  process/guardian.cpp
  process/launcher.cpp
  process/process_group.cpp
  process/run_step.cpp
  state/batch_label.cpp
  state/batch_state.cpp
  state/location.cpp
  state/output_sync.cpp
  state/results_file.cpp
  state/results_journal.cpp
  state/results_order.cpp
  state/run_summary.cpp
  state/send_marks.cpp
  state/status.cpp
  state/stored_layout.cpp
  state/waiting_output.cpp
  system/disk_sync.cpp
  system/signals.cpp
  system/temporary_database.cpp)

add_executable(weir_command main.cpp)
set_target_properties(weir_command PROPERTIES OUTPUT_NAME weir)
target_link_libraries(weir_command PRIVATE weir_cli_batch weir_cli_flags)
