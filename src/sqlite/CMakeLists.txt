find_package(SQLite3 3.24 QUIET GLOBAL)
if(NOT SQLite3_FOUND)
  message(STATUS "SQLite was not found, so weir::sqlite is left out")
  return()
endif()

weir_add_library(sqlite database.cpp history_table.cpp id_index.cpp schema.cpp sqlite_backend.cpp state_file.cpp writer_lock.cpp)
target_include_directories(weir_sqlite PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(weir_sqlite PUBLIC weir_core PRIVATE SQLite::SQLite3)
