# A user's project on an installed weir.
cmake_minimum_required(VERSION 3.25)
project(readme LANGUAGES CXX)

find_package(weir 1.1 REQUIRED)
include(../tests/package/readme_program.cmake)
target_link_libraries(readme PRIVATE weir::weir)
