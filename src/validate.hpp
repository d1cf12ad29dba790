#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <weir/options.hpp>

namespace weir::detail {

// These throw std::invalid_argument, naming the option.
void validate(const queue_options& options);
void validate(const stream_options& options);
void validate_limit(std::int64_t limit);
void validate_rates(const std::vector<rate>& rates, std::string_view name);

/// What is wrong with a task's options, or null.
[[nodiscard]] const char* fault_in(const task_options& options) noexcept;

}  // namespace weir::detail
