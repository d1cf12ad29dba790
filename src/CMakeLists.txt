function(weir_add_library name)
  add_library(weir_${name} STATIC ${ARGN})
  add_library(weir::${name} ALIAS weir_${name})
  # One translation unit: Asio is parsed once, and the hot path is inlined across files.
  set_target_properties(weir_${name} PROPERTIES
    EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON UNITY_BUILD ${WEIR_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
  target_compile_features(weir_${name} PUBLIC cxx_std_20)
  target_compile_options(weir_${name} PRIVATE -fno-semantic-interposition)
  target_include_directories(weir_${name}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

# All that needs no Asio.
weir_add_library(core
  error.cpp
  failure.cpp
  validate.cpp
  queue/slab_heap.cpp
  scheduler/attempt_policy.cpp
  scheduler/call_log.cpp
  scheduler/deadlock.cpp
  scheduler/gate.cpp
  scheduler/key_table.cpp
  scheduler/ledger.cpp
  scheduler/pacer.cpp
  scheduler/pacer_belief.cpp
  scheduler/pacer_history.cpp
  scheduler/pacer_meters.cpp
  scheduler/pacer_theory.cpp
  scheduler/scheduler.cpp
  scheduler/shared_grants.cpp)

include(durable/durable.cmake)

# The queue, once for each kind of Asio. `prefix` begins the names of that kind's macros.
function(weir_add_queue name asio prefix)
  weir_add_library(${name}
    queue/batch.cpp
    queue/blocking.cpp
    queue/context.cpp
    queue/crew.cpp
    queue/engine.cpp
    queue/engine_runners.cpp
    queue/engine_waits.cpp
    queue/executors.cpp
    queue/feed.cpp
    queue/lane.cpp
    queue/operation.cpp
    queue/section.cpp
    queue/sharing.cpp
    queue/sleep.cpp
    queue/stream.cpp
    queue/task_queue.cpp
    queue/task_waits.cpp
    queue/timeline.cpp
    queue/virtual_time.cpp)
  target_link_libraries(weir_${name} PUBLIC weir_core ${asio} Threads::Threads)
  # Old Asio does not detect coroutines under Clang.
  target_compile_definitions(weir_${name}
    PUBLIC $<$<CXX_COMPILER_ID:Clang,AppleClang>:${prefix}_HAS_CO_AWAIT ${prefix}_HAS_STD_COROUTINE>)
  weir_add_durable_queue(weir_${name})
endfunction()

if(Asio_FOUND)
  weir_add_queue(weir Asio::Asio ASIO)
endif()
if(Boost_FOUND)
  weir_add_queue(boost Boost::headers BOOST_ASIO)
  target_compile_definitions(weir_boost PUBLIC WEIR_USE_BOOST)
endif()

add_subdirectory(redis)
add_subdirectory(sqlite)
