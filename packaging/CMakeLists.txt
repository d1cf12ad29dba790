# What is installed, in two components: `library` and `command`.

include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/weir TYPE INCLUDE)
include(cmake_package.cmake)
include(pkg_config.cmake)

if(TARGET weir_command)
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(weir_command PROPERTIES INSTALL_RPATH $ORIGIN/${lib_from_bin})
  endif()
  install(TARGETS weir_command COMPONENT command)
  install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME weir
          COMPONENT command)
  # The manual is made by running the command.
  if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(OUTPUT weir.1.gz DEPENDS weir_command manual.sh manual.awk VERBATIM
                       COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual.sh $<TARGET_FILE:weir_command> weir.1.gz)
    add_custom_target(weir_manual ALL DEPENDS weir.1.gz)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/weir.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT command)
  endif()
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(debian.cmake)
endif()
