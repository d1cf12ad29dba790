#pragma once

// The tables of a state file. docs/stored-formats.md describes them.

#include <cstdint>

#include "sqlite/database.hpp"

namespace weir::detail::sqlite {

inline constexpr std::int64_t application_id = 0x77656972;  // "weir"
inline constexpr std::int64_t oldest_format = 1;
inline constexpr std::int64_t current_format = 2;

/// Times in the file are milliseconds since 1970.
[[nodiscard]] std::int64_t stored_time_now() noexcept;

/// For an empty file.
void create_tables(database& data);

/// In one transaction.
void migrate_from_format_1(database& data);

}  // namespace weir::detail::sqlite
