#pragma once

// All of weir.

#include <weir/all_settled.hpp>
#include <weir/attempt.hpp>
#include <weir/blocking.hpp>
#include <weir/error.hpp>
#include <weir/event.hpp>
#include <weir/failure.hpp>
#include <weir/from_callback.hpp>
#include <weir/job.hpp>
#include <weir/options.hpp>
#include <weir/permit.hpp>
#include <weir/quota.hpp>
#include <weir/result.hpp>
#include <weir/shared_limit.hpp>
#include <weir/sleep.hpp>
#include <weir/stats.hpp>
#include <weir/stream.hpp>
#include <weir/task_queue.hpp>
#include <weir/trace.hpp>
#include <weir/use_awaiter.hpp>
#include <weir/virtual_time.hpp>
#include <weir/with_limit.hpp>
#include <weir/with_options.hpp>

// What a program needs to start a coroutine.
#include WEIR_ASIO_HEADER(co_spawn.hpp)
#include WEIR_ASIO_HEADER(detached.hpp)
