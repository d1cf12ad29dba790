# Each way to get weir, tried from outside the checkout.

# Users' programs get the build's flags, for a sanitizer's sake, but optimising them would prove nothing.
function(weir_add_package_test script)
  string(JOIN . name package ${script} ${ARGN})
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS package TIMEOUT 900 COST 20 ENVIRONMENT
                       "BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS} -O0")
endfunction()

weir_add_package_test(fetch_content ${tested})
foreach(program IN ITEMS plain sqlite redis)
  if(program STREQUAL "plain" OR TARGET weir::${program})
    weir_add_package_test(find_package ${tested} ${program})
    weir_add_package_test(pkg_config ${tested} ${program})
  endif()
endforeach()

if(BUILD_SHARED_LIBS)
  weir_add_package_test(exports)
elseif(TARGET weir_command)
  weir_add_package_test(help)
  if(EXISTS /etc/debian_version)
    weir_add_package_test(debian)
  endif()
endif()

# Here only so that they are linted.
add_library(weir_package_programs OBJECT EXCLUDE_FROM_ALL programs/plain.cpp programs/redis.cpp programs/sqlite.cpp)
target_link_libraries(weir_package_programs PRIVATE weir_tested)
