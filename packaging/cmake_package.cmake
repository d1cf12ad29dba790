# The files that find_package(weir) reads.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/weir)

foreach(part IN ITEMS core weir boost http sqlite redis)
  if(TARGET weir_${part})
    install(TARGETS weir_${part} EXPORT weir-${part} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(EXPORT weir-${part} NAMESPACE weir:: DESTINATION ${package_dir})
  endif()
endforeach()

configure_package_config_file(weirConfig.cmake.in weirConfig.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(weirConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/weirConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/weirConfigVersion.cmake
              ${PROJECT_SOURCE_DIR}/cmake/FindAsio.cmake ${PROJECT_SOURCE_DIR}/cmake/FindHiredis.cmake
        DESTINATION ${package_dir})
