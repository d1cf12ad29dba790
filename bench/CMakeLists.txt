add_executable(weir_sample sample.cpp contenders.cpp pacer.cpp peers/asio.cpp peers/mutex_pool.cpp)
target_include_directories(weir_sample PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(weir_sample PRIVATE weir::weir)

find_package(TBB QUIET CONFIG)
if(TBB_FOUND)
  target_sources(weir_sample PRIVATE peers/tbb.cpp)
  target_link_libraries(weir_sample PRIVATE TBB::tbb)
  target_compile_definitions(weir_sample PRIVATE WEIR_BENCH_TBB)
endif()

add_executable(weir_throttles throttles.cpp)
target_link_libraries(weir_throttles PRIVATE weir_simulation)

add_executable(weir_worker worker.cpp)
target_link_libraries(weir_worker PRIVATE weir::weir weir_redis_server)

# library.sh compiles these itself. They are here so that they are linted.
add_library(weir_compile_time OBJECT EXCLUDE_FROM_ALL compile_time/with_asio.cpp compile_time/with_weir.cpp)
target_link_libraries(weir_compile_time PRIVATE weir::weir)
