// Takes one sample of one contender, in a process of its own. `report.sh` compares them.

#include <sys/resource.h>

#include <exception>
#include <iostream>

#include "workload.hpp"

double bench::peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024;
}

int main(int argc, char** argv) try {
  bench::contenders all = bench::peers();
  all.merge(bench::weir_contenders());
  const auto chosen = argc == 2 ? all.find(argv[1]) : all.end();
  if (chosen == all.end()) {
    std::cerr << "usage: weir_sample NAME, where NAME is one of:\n";
    for (const auto& [name, sample] : all) std::cerr << "  " << name << '\n';
    return 2;
  }
  std::cout << std::fixed << chosen->second() << '\n';
} catch (const std::exception& failed) {
  std::cerr << failed.what() << '\n';
  return 1;
}
