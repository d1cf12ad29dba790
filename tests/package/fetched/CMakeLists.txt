# A user's project that fetches weir from URL, and links LIBRARY.
cmake_minimum_required(VERSION 3.25)
project(consumer VERSION 7 LANGUAGES CXX)
include(CTest) # This project's BUILD_TESTING is not meant for weir.
include(FetchContent)
find_package(Git REQUIRED)

get_directory_property(settings CACHE_VARIABLES)
list(APPEND settings CMAKE_CXX_STANDARD CMAKE_CXX_EXTENSIONS CMAKE_MODULE_PATH CMAKE_INSTALL_LIBDIR CPACK_GENERATOR)
list(FILTER settings EXCLUDE REGEX "^CMAKE_NUMBER_OF_MAKEFILES$")
foreach(name IN LISTS settings)
  set(before_${name} "${${name}}")
endforeach()

FetchContent_Declare(weir GIT_REPOSITORY ${URL} GIT_TAG main)
FetchContent_MakeAvailable(weir)

foreach(name IN LISTS settings)
  if(NOT "${${name}}" STREQUAL "${before_${name}}")
    message(FATAL_ERROR "weir changed ${name} to '${${name}}'")
  endif()
endforeach()

include(../readme_program.cmake)
target_link_libraries(readme PRIVATE weir::${LIBRARY})
