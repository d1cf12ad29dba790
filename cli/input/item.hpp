#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace cli {

struct item {
  std::uint64_t number = 0;  // From 1.
  std::string text;
};

/// Fails one item, and the run goes on.
class item_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cli
