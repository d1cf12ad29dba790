// Resumes a batch from a file.

#include <weir/sqlite.hpp>

#include "resumes.hpp"

int main() {
  return resumes([] { return weir::sqlite_store("batch.db"); }, {.limit = 2}) ? 0 : 1;
}
