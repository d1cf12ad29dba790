include(CheckCXXSourceCompiles)
include(${PROJECT_SOURCE_DIR}/cmake/add_library.cmake)

# All that needs no Asio.
weir_add_library(core
  error.cpp
  failure.cpp
  trace.cpp
  validate.cpp
  runtime/task_slabs.cpp
  runtime/unobserved.cpp
  core/admission.cpp
  core/attempt_report.cpp
  core/attempts.cpp
  core/call_log.cpp
  core/cost_log.cpp
  core/deadlock.cpp
  core/idle_keys.cpp
  core/limiter.cpp
  core/key_table.cpp
  core/sync_state.cpp
  core/policies/cost_estimate.cpp
  core/policies/outage_policy.cpp
  core/policies/pacer.cpp
  core/policies/pacer_belief.cpp
  core/policies/pacer_history.cpp
  core/policies/pacer_models.cpp
  core/policies/pacer_hypothesis.cpp
  core/policies/pacing_policy.cpp
  core/policies/policy_set.cpp
  core/policies/quota_policy.cpp
  core/policies/retry_policy.cpp
  core/policies/stated_quota.cpp
  core/policies/throttle_policy.cpp
  core/scheduler.cpp
  core/shared_grants.cpp
  sharing/limits_in_words.cpp)

if(LINUX)
  target_sources(weir_core PRIVATE
    local/journal_format.cpp
    local/limit_file.cpp
    local/limit_state.cpp
    local/local_limit.cpp
    local/local_session.cpp)
  target_link_libraries(weir_core PUBLIC Threads::Threads)
endif()

# Before version 20, libc++ counts std::stop_token as experimental.
check_cxx_source_compiles("#include <stop_token>\nint main() { return std::stop_token{}.stop_possible(); }"
                          WEIR_HAS_STOP_TOKEN)
if(NOT WEIR_HAS_STOP_TOKEN)
  target_compile_options(weir_core PUBLIC -fexperimental-library)
endif()

# A shared weir::core exports none of the scheduler, so each library that uses it gets a copy.
if(BUILD_SHARED_LIBS AND LINUX)
  get_target_property(sources weir_core SOURCES)
  list(FILTER sources EXCLUDE REGEX "^(error|failure|trace|local/local_limit)")
  add_library(weir_internals STATIC ${sources})
  weir_compile_like(weir_internals weir_core)
  target_link_libraries(weir_core INTERFACE $<BUILD_INTERFACE:weir_internals>)
endif()

include(durable/durable.cmake)

# The queue, once for each kind of Asio. `prefix` begins the names of that kind's macros.
function(weir_add_queue name asio prefix)
  weir_add_library(${name}
    runtime/attempt.cpp
    runtime/effects.cpp
    runtime/engine.cpp
    runtime/event_log.cpp
    runtime/execution/clock.cpp
    runtime/execution/context.cpp
    runtime/execution/executors.cpp
    runtime/execution/serializer.cpp
    runtime/execution/thread_pool.cpp
    runtime/make_engine.cpp
    runtime/nested_waits.cpp
    runtime/own_threads.cpp
    runtime/queue_port.cpp
    runtime/queue_state.cpp
    runtime/ranges/batch.cpp
    runtime/ranges/feed.cpp
    runtime/ranges/stream_feed.cpp
    runtime/run_loop.cpp
    runtime/shared_link.cpp
    runtime/task_queue.cpp
    runtime/virtual_time.cpp
    runtime/waits/awaiter.cpp
    runtime/waits/blocking.cpp
    runtime/waits/group_wait.cpp
    runtime/waits/joining.cpp
    runtime/waits/operation.cpp
    runtime/waits/permit_wait.cpp
    runtime/waits/sleep.cpp
    runtime/waits/stream_waits.cpp
    runtime/waits/task_wait.cpp)
  target_link_libraries(weir_${name} PUBLIC weir_core ${asio} Threads::Threads $<$<PLATFORM_ID:Windows>:ws2_32 mswsock>)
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

add_subdirectory(http)
if(UNIX) # The stores use POSIX locks and sockets.
  add_subdirectory(redis)
  add_subdirectory(sqlite)
endif()
