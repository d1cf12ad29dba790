add_executable(weir_test_api main.cpp)
target_link_libraries(weir_test_api PRIVATE Threads::Threads)
