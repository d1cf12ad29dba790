// Takes one sample of one contender, in a process of its own. `library.sh` compares them.

#include "sample.hpp"

#include <exception>
#include <iostream>

int main(int argc, char** argv) try {
  bench::contenders all = bench::weir_contenders();
  all.merge(bench::pacer_contenders());
  all.merge(bench::asio_peers());
  all.merge(bench::mutex_pool_peers());
#ifdef WEIR_BENCH_TBB
  all.merge(bench::tbb_peers());
#endif
  const auto chosen = argc == 3 ? all.find(argv[1]) : all.end();
  if (chosen == all.end()) {
    std::cerr << "usage: weir_sample NAME COUNT, where NAME is one of:\n";
    for (const auto& [name, sample] : all) std::cerr << "  " << name << '\n';
    return 2;
  }
  std::cout << std::fixed << chosen->second(std::stoi(argv[2])) << '\n';
} catch (const std::exception& failed) {
  std::cerr << failed.what() << '\n';
  return 1;
}
