// Four uploads, two at a time, with ordinary blocking functions.

#include <chrono>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

#include <weir/weir.hpp>

namespace {

std::string upload(const std::string& file) {
  std::this_thread::sleep_for(std::chrono::milliseconds{30});  // Stands in for the transfer.
  return "stored " + file;
}

}  // namespace

int main() {
  weir::task_queue queue{2};
  std::vector<weir::job<std::string>> receipts;
  for (const char* file : {"a.txt", "b.txt", "c.txt", "d.txt"}) {
    receipts.push_back(queue.add([file] { return upload(file); }));
  }
  for (auto& receipt : receipts) std::cout << receipt.get() << '\n';
}
