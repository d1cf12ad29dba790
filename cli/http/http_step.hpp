#pragma once

#include <memory>

#include <asio/any_io_executor.hpp>

#include "http/command_identity.hpp"
#include "input/template_set.hpp"
#include "options.hpp"
#include "step.hpp"

namespace cli {

/// For options whose work is `http_options`. Throws `fatal_error` for bad usage. The step starts its thread
/// at the first `perform`. It must outlive its actions' attempts, and be destroyed before the loop.
std::unique_ptr<step> make_http_step(const batch_options& options, template_set& templates,
                                     const asio::any_io_executor& loop, notice_sink say);

}  // namespace cli
