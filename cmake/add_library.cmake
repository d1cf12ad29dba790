# weir_add_library(NAME SOURCE...) makes weir::NAME, which is static unless BUILD_SHARED_LIBS is on.
function(weir_add_library name)
  set(target weir_${name})
  if(BUILD_SHARED_LIBS AND LINUX)
    set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    add_library(${target} SHARED ${ARGN})
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
    # The headers lay out the library's objects, so the binary interface lasts for one minor version.
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports} INSTALL_RPATH $ORIGIN
      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  else()
    add_library(${target} STATIC ${ARGN})
  endif()
  add_library(weir::${name} ALIAS ${target})

  # One translation unit: Asio is parsed once, and the hot path is inlined across files.
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON
    VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD ${WEIR_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_definitions(${target} PUBLIC $<BUILD_INTERFACE:$<$<BOOL:${WEIR_ASSERTIONS}>:WEIR_ASSERTIONS>>)
  target_compile_options(${target} PRIVATE $<$<AND:$<PLATFORM_ID:Linux>,$<CXX_COMPILER_ID:GNU,Clang>>:-fno-semantic-interposition>)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

# weir_compile_like(TARGET LIBRARY), for objects that end up inside one of those.
function(weir_compile_like target library)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON
    UNITY_BUILD ${WEIR_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  foreach(property IN ITEMS INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS COMPILE_FEATURES)
    set_property(TARGET ${target} PROPERTY ${property} $<TARGET_PROPERTY:${library},${property}>)
  endforeach()
endfunction()
