#pragma once

#include <memory>

#include <asio/any_io_executor.hpp>

#include "http/command_identity.hpp"
#include "http/http_options.hpp"
#include "input/template_set.hpp"
#include "step.hpp"

namespace cli {

/// Throws `fatal_error` for bad usage. The step starts its thread at the first `perform`. It must outlive its
/// actions' attempts, and be destroyed before the loop.
std::unique_ptr<step> make_http_step(const http_options& options, template_set& templates,
                                     const asio::any_io_executor& loop, int jobs);

}  // namespace cli
