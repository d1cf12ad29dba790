#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <weir/options.hpp>

namespace weir::detail {

/// High enough for any real cost, and low enough that sums of costs cannot overflow.
inline constexpr std::int64_t max_cost = 1'000'000'000'000;

// These throw std::invalid_argument, naming the option.
void validate(const queue_options& options);
void validate(const stream_options& options);
void validate(const key_limits& limits);
void validate_cost(std::int64_t cost);
void validate_limit(std::int64_t limit);
void validate_rates(const std::vector<rate>& rates, std::string_view name);

/// What is wrong with a task's options, or null.
[[nodiscard]] const char* fault_in(const task_options& options) noexcept;

}  // namespace weir::detail
