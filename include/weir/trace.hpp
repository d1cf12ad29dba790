#pragma once

#include <functional>
#include <string>

#include <weir/event.hpp>

namespace weir {

/// An `on_event` for one queue that writes the file in the Chrome trace format, which Perfetto opens. Each
/// slot is a row, and one more row shows why the queue waited. The file is complete whenever the queue is
/// idle. Throws `std::system_error` if it cannot be created.
[[nodiscard]] std::function<void(const event&)> trace_to(const std::string& path);

}  // namespace weir
