#pragma once

// What the crash and chaos tests share. WEIR_LONG=1 asks for their long forms, and WEIR_SEED for other
// moments.

#include <cstdlib>
#include <random>
#include <sstream>
#include <string>
#include <vector>

inline bool is_long_form() { return secure_getenv("WEIR_LONG") != nullptr; }

inline std::mt19937 seeded_chance() {
  const char* seed = secure_getenv("WEIR_SEED");
  return std::mt19937{seed != nullptr ? std::stoul(seed) : 1};
}

inline int between(std::mt19937& chance, int least, int most) {
  return std::uniform_int_distribution{least, most}(chance);
}

/// A last line that a kill cut short is left out.
inline std::vector<std::string> whole_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream{text};
  for (std::string line; std::getline(stream, line) && !stream.eof();) lines.push_back(line);
  return lines;
}
