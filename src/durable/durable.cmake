# Adds the durable queue to a queue library, as an object of its own: a program that never names it links none of it.
function(weir_add_durable_queue library)
  set(sources claim_queue dispatcher dispatcher_claims durable_queue item_machine item_task store store_thread waits)
  list(TRANSFORM sources REPLACE ".+" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/\\0.cpp")
  add_library(${library}_durable OBJECT ${sources})
  set_target_properties(${library}_durable PROPERTIES
    POSITION_INDEPENDENT_CODE ON UNITY_BUILD ${WEIR_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  foreach(property IN ITEMS INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS COMPILE_FEATURES)
    set_property(TARGET ${library}_durable PROPERTY ${property} $<TARGET_PROPERTY:${library},${property}>)
  endforeach()
  get_target_property(dependencies ${library} LINK_LIBRARIES)
  target_link_libraries(${library}_durable PRIVATE ${dependencies})
  target_link_libraries(${library} PRIVATE $<BUILD_INTERFACE:${library}_durable>)
endfunction()
