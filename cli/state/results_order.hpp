#pragma once

#include <functional>
#include <string>

#include "state/results_journal.hpp"
#include "system/temporary_database.hpp"

namespace cli {

/// Works out which segments of `--results` still count, and in what order. Its memory does not grow.
class results_order {
 public:
  /// In the order in which they were written.
  void add(const segment& written);

  /// For each item of this run's input, in order. Items that it lacks stay after the one that they follow
  /// now.
  void add_to_input(const std::string& key);

  /// Leaves out those that later ones have replaced. In the input's order, or else in the file's. Nothing may
  /// be added afterwards.
  void for_each_current(bool in_input_order, const std::function<void(const segment&)>& visit);

 private:
  temporary_database tables_{
      "CREATE TABLE segments (key, kind, page, start, length, checksum); CREATE TABLE input (key)"};
  bool is_sorted_ = false;
};

}  // namespace cli
