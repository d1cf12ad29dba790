# Makes the program `readme` of the README's first block of C++.
file(READ ${CMAKE_CURRENT_LIST_DIR}/../../README.md readme)
string(REGEX MATCH "```cpp\n([^`]*)```" block "${readme}")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/readme.cpp "${CMAKE_MATCH_1}")
add_executable(readme ${CMAKE_CURRENT_BINARY_DIR}/readme.cpp)
