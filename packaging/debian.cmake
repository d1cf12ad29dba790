# `cpack` makes two Debian packages: weir, and libweir-dev.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The weir maintainers" CACHE STRING "The maintainer of the Debian packages")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_COMMAND_PACKAGE_NAME weir)
set(CPACK_DEBIAN_COMMAND_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_COMMAND_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_COMMAND_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_COMMAND_PACKAGE_SUGGESTS bash-completion)
set(CPACK_DEBIAN_COMMAND_DESCRIPTION "Runs a command or makes a request for each item, under limits, and can resume.")

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libweir-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The C++20 headers and libraries.")

# A program links only if it uses the very Asio that the library was compiled with.
set(boost libboost${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev)
set(optional "")
if(TARGET weir_weir)
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "libasio-dev (>= 1:${Asio_VERSION}), libasio-dev (<< 1:${Asio_VERSION}.0)")
  if(TARGET weir_boost)
    list(APPEND optional ${boost})
  endif()
else()
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS ${boost})
endif()
if(TARGET weir_sqlite)
  list(APPEND optional libsqlite3-dev)
endif()
if(TARGET weir_redis)
  list(APPEND optional libhiredis-dev libssl-dev)
endif()
list(JOIN optional ", " CPACK_DEBIAN_LIBRARY_PACKAGE_SUGGESTS)

include(CPack)
