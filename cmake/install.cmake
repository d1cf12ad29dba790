include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/weir)

foreach(part IN ITEMS core weir boost sqlite redis)
  if(TARGET weir_${part})
    install(TARGETS weir_${part} EXPORT weir-${part})
    install(EXPORT weir-${part} NAMESPACE weir:: DESTINATION ${package_dir})
  endif()
endforeach()
install(DIRECTORY include/weir TYPE INCLUDE)

if(TARGET weir_command)
  install(TARGETS weir_command)
endif()

configure_package_config_file(cmake/weirConfig.cmake.in weirConfig.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(weirConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/weirConfig.cmake ${PROJECT_BINARY_DIR}/weirConfigVersion.cmake
              cmake/FindAsio.cmake cmake/FindHiredis.cmake
        DESTINATION ${package_dir})
