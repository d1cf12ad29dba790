# A pkg-config file for each library. Each finds the others' files from its own place, so the prefix can be moved.

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# The libraries are usually static, so nothing that they require is private.
function(weir_install_pc name part)
  cmake_parse_arguments(PARSE_ARGV 2 pc "" "ABOUT;REQUIRES;CFLAGS" "")
  if(TARGET weir_${part})
    configure_file(weir.pc.in ${name}.pc @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  endif()
endfunction()

set(core "weir-core = ${PROJECT_VERSION}")
if(TARGET weir_boost)
  get_target_property(boost_headers Boost::headers INTERFACE_INCLUDE_DIRECTORIES)
endif()

weir_install_pc(weir-core core ABOUT "what the other parts share" CFLAGS [[-I${includedir}]])
# Old Asio does not detect coroutines under Clang.
weir_install_pc(weir weir ABOUT "on Asio" REQUIRES "${core}"
                CFLAGS "-I${Asio_INCLUDE_DIR} -DASIO_HAS_CO_AWAIT -DASIO_HAS_STD_COROUTINE")
weir_install_pc(weir-boost boost ABOUT "on Boost.Asio" REQUIRES "${core}"
                CFLAGS "-I${boost_headers} -DWEIR_USE_BOOST -DBOOST_ASIO_HAS_CO_AWAIT -DBOOST_ASIO_HAS_STD_COROUTINE")
weir_install_pc(weir-http http ABOUT "what an HTTP reply means" REQUIRES "${core}")
weir_install_pc(weir-sqlite sqlite ABOUT "the store in a file" REQUIRES "${core}, sqlite3")
weir_install_pc(weir-redis redis ABOUT "stores and limits in Redis" REQUIRES "${core}, hiredis, openssl")
