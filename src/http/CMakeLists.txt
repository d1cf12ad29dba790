weir_add_library(http body.cpp fields.cpp judge.cpp quotas.cpp refusals.cpp status.cpp times.cpp waits.cpp)
target_include_directories(weir_http PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(weir_http PUBLIC weir_core)
