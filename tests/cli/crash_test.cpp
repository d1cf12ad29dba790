// kill -9 at random moments of a run with --state.

#include <map>
#include <set>

#include "cli/ordeal.hpp"
#include "cli/shell.hpp"

namespace {

constexpr int crash_jobs = 4;
constexpr std::size_t long_output = 100'000;  // More than a record holds.

// Every tenth item is slow, so that others wait for their turn, and another tenth has long output. A command
// keeps a background process, which would be an orphan.
constexpr const char* command_work = R"sh(-- bash -c 'echo $1 >> attempts; sleep 1000 > /dev/null 2>&1 &
  case $1 in *3) sleep 0.03;; *7) printf "%100000s" "";; esac; echo $1; kill $!' _ {})sh";
constexpr const char* http_setting =
    "'" WEIR_TEST_API R"sh(' --latency 0-20 --log requests > port & server=$!; await test -s port
  unset http_proxy all_proxy ALL_PROXY)sh";

/// What one process did before it was killed, or to the end.
struct life {
  std::vector<std::string> attempted;
  std::vector<std::string> printed;
  std::string said;
};

class crash : public shell, public testing::WithParamInterface<std::tuple<bool, bool>> {
 protected:
  [[nodiscard]] static bool is_http() { return std::get<0>(GetParam()); }
  [[nodiscard]] static bool keeps_order() { return std::get<1>(GetParam()); }

  /// Returns once no process of that weir is left.
  life live(int items, std::optional<int> microseconds) {
    const std::string work = is_http() ? "http --command-changed http://127.0.0.1:$(<port)/{}" : "run";
    const std::string script =
        std::string{is_http() ? http_setting : ""} + "\n: > attempts; seq " + std::to_string(items) +
        " > items\n" + "MARK=$PWD weir " + work + " -a items --state state.db -j" +
        std::to_string(crash_jobs) + (keeps_order() ? " -k " : " ") + (is_http() ? "" : command_work) +
        " &\n" + (microseconds ? "sleep " + std::to_string(*microseconds) + "e-6; kill -9 $!\n" : "") +
        R"sh(wait $!; status=$?; orphans() { grep -qsxz "MARK=$PWD" /proc/[0-9]*/environ; }; await eval '! orphans'
        [ ! -e requests ] || { kill $server; wait; awk '{ print substr($4, 2) }' requests > attempts; rm requests port; }
        exit $status)sh";
    EXPECT_THAT(run(script), testing::AnyOf(0, microseconds ? 137 : 0)) << err;

    life lived{whole_lines(contents("attempts")), {}, err};
    for (const std::string& line : whole_lines(out)) {
      const std::string item = line.substr(line.find_first_not_of(' '));
      EXPECT_EQ(line.size() - item.size(), !is_http() && item.ends_with('7') ? long_output : 0);
      lived.printed.push_back(item);
    }
    return lived;
  }
};

INSTANTIATE_TEST_SUITE_P(of, crash, testing::Combine(testing::Bool(), testing::Bool()),
                         [](const auto& chosen) {
                           return std::string{std::get<0>(chosen.param) ? "http" : "run"} +
                                  (std::get<1>(chosen.param) ? "_in_order" : "");
                         });

/// For each life, its items that come again in a later one.
std::vector<std::set<std::string>> repeats(const std::vector<life>& lives,
                                           std::vector<std::string> life::* what) {
  std::vector<std::set<std::string>> repeated(lives.size());
  std::map<std::string, std::size_t> last_seen_in;
  for (std::size_t at = 0; at < lives.size(); ++at) {
    for (const std::string& item : lives[at].*what) {
      const auto [seen, is_new] = last_seen_in.try_emplace(item, at);
      if (!is_new) repeated[std::exchange(seen->second, at)].insert(item);
    }
  }
  return repeated;
}

TEST_P(crash, loses_nothing_and_repeats_no_more_than_promised) {
  std::mt19937 chance = seeded_chance();
  const int kills = is_long_form() ? 200 : 5;
  std::vector<life> lives;
  std::set<std::string> printed;
  std::vector<int> in_order_of_printing;
  int items = 0;
  for (int round = 0; round <= kills; ++round) {
    items = static_cast<int>(printed.size()) + 200;  // Always more to do.
    lives.push_back(live(items, round < kills ? std::optional{between(chance, 0, 200'000)} : std::nullopt));
    for (const std::string& item : lives.back().printed) {
      if (printed.insert(item).second) in_order_of_printing.push_back(std::stoi(item));
    }
  }

  EXPECT_TRUE(!keeps_order() || std::ranges::is_sorted(in_order_of_printing));
  for (int item = 1; item <= items; ++item) EXPECT_TRUE(printed.contains(std::to_string(item))) << item;
  std::string said_later;
  const auto run_again = repeats(lives, &life::attempted);
  const auto printed_again = repeats(lives, &life::printed);
  for (std::size_t at = lives.size(); at-- > 0; said_later += lives[at].said) {
    EXPECT_LE(run_again[at].size(), 2U * crash_jobs);
    EXPECT_LE(printed_again[at].size(), 2U * crash_jobs);
    for (const std::string& item : run_again[at]) {
      EXPECT_NE(said_later.find("may run twice: " + item + '\n'), std::string::npos) << item;
    }
  }
  RecordProperty("items", items);
  RecordProperty("most_repeats",
                 static_cast<int>(std::ranges::max(run_again, {}, &std::set<std::string>::size).size()));
}

}  // namespace
