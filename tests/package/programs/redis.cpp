// Resumes a batch from Redis, under a limit that is kept there too. Usage: redis URL

#include <weir/redis.hpp>

#include "resumes.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::string url = argv[1];
  return resumes([&] { return weir::redis_store(url); }, {.limit = 2, .shared = weir::redis_limit(url)}) ? 0
                                                                                                         : 1;
}
