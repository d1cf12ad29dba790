# Adds the durable queue to a queue library, as an object of its own: a program that never names it links none of it.
function(weir_add_durable_queue library)
  set(sources claim_queue dispatcher dispatcher_claims durable_queue history item_machine item_task
    store store_thread stored_options waits)
  list(TRANSFORM sources REPLACE ".+" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/\\0.cpp")
  add_library(${library}_durable OBJECT ${sources})
  weir_compile_like(${library}_durable ${library})
  get_target_property(dependencies ${library} LINK_LIBRARIES)
  target_link_libraries(${library}_durable PRIVATE ${dependencies})
  target_link_libraries(${library} PRIVATE $<BUILD_INTERFACE:${library}_durable>)
endfunction()
