add_executable(weir_sample sample.cpp peers.cpp contenders.cpp)
target_link_libraries(weir_sample PRIVATE weir::weir)

add_executable(weir_throttles throttles.cpp)
target_link_libraries(weir_throttles PRIVATE weir_simulation)

# report.sh compiles these itself. They are here so that they are linted.
add_library(weir_compile_time OBJECT EXCLUDE_FROM_ALL compile_time/with_asio.cpp compile_time/with_weir.cpp)
target_link_libraries(weir_compile_time PRIVATE weir::weir)
