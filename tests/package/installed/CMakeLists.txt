# A user's project on an installed weir. LIBRARY is weir or boost, and PROGRAM is plain, sqlite or redis.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

foreach(other_major IN ITEMS 0.1 2.0)
  find_package(weir ${other_major} QUIET)
  if(weir_FOUND)
    message(FATAL_ERROR "weir ${weir_VERSION} passes for ${other_major}")
  endif()
endforeach()

add_executable(consumer ../programs/${PROGRAM}.cpp)
if(PROGRAM STREQUAL "plain")
  find_package(weir 1.0 REQUIRED)
  target_link_libraries(consumer PRIVATE weir::${LIBRARY})
else()
  find_package(weir 1.0 REQUIRED COMPONENTS ${PROGRAM})
  target_link_libraries(consumer PRIVATE weir::${LIBRARY} weir::${PROGRAM})
endif()
