#pragma once

// Random numbers for simulations. The standard's distributions give different results in each library.

#include <chrono>
#include <random>

namespace simulation {

using seconds = std::chrono::duration<double>;

inline constexpr int tasks = 1000;
inline constexpr double hair = 1e-7;  // Below this, times in seconds are equal.

inline double between(std::mt19937& random, double low, double high) {
  return low + ((high - low) * static_cast<double>(random()) / static_cast<double>(std::mt19937::max()));
}

inline int whole(std::mt19937& random, int low, int high) {
  return low + static_cast<int>(random() % static_cast<unsigned>(high - low + 1));
}

}  // namespace simulation
