// Collects the inputs that failed, and runs only those again.

#include <cstddef>
#include <iostream>
#include <vector>

#include <weir/weir.hpp>

int main() {
  bool is_flaky = true;
  const auto upload = [&](int id) -> weir::result<int> {
    if (is_flaky && id % 2 == 0) return weir::fail("connection reset");
    return id;
  };

  const std::vector ids{1, 2, 3, 4};
  const auto results = weir::map_with_limit(ids, upload, 2, weir::blocking);
  std::vector<int> failed;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    std::cout << ids[i] << ": " << (results[i] ? "uploaded" : results[i].error().message()) << '\n';
    if (!results[i]) failed.push_back(ids[i]);
  }

  is_flaky = false;
  for (const auto& again : weir::map_with_limit(failed, upload, 2, weir::blocking)) {
    std::cout << again.value() << ": uploaded at the second try\n";
  }
}
