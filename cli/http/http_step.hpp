#pragma once

#include <memory>
#include <string>

#include <asio/any_io_executor.hpp>

#include "http/http_options.hpp"
#include "input/template_set.hpp"
#include "step.hpp"

namespace cli {

/// Throws `fatal_error` for bad usage. The step starts its thread at the first `perform`. It must outlive its
/// actions' attempts, and be destroyed before the loop.
std::unique_ptr<step> make_http_step(const http_options& options, template_set& templates,
                                     const asio::any_io_executor& loop, int jobs);

/// The method, the URL, the body and `-o` as typed, with the text of each `-d @file`, but no headers or
/// credentials. `--state` keeps a hash of it, so it must never change.
std::string command_identity(const http_options& options);

}  // namespace cli
