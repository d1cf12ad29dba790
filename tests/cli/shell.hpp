#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

using testing::HasSubstr;

/// Runs bash scripts in a scratch folder, with the built weir on PATH.
class shell : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  /// Returns the script's exit status. `await COMMAND...` waits until the command succeeds, and
  /// `gone FILE` succeeds once the process named in the file is dead. `interruptible COMMAND... &` undoes
  /// bash's ignoring of SIGINT in the background.
  int run(const std::string& script) {
    std::ofstream{folder_ + "/.script"} << "PATH='" WEIR_FOLDER "':$PATH\n"
                                        << "await() { until \"$@\"; do sleep 0.01; done; }\n"
                                        << "gone() { ! grep -qs '^State:.[^ZX]' /proc/$(cat $1)/status; }\n"
                                        << "interruptible() { exec env --default-signal=INT \"$@\"; }\n"
                                        << "export -f await\n"
                                        << "export SHELL=$BASH\n"  // Another shell would not pass `await` on.
                                        << script << '\n';
    const std::string command = "cd '" + folder_ + "' && timeout 60 bash .script </dev/null >.out 2>.err";
    // NOLINTNEXTLINE(cert-env33-c, concurrency-mt-unsafe): running a shell is the point.
    const int status = std::system(command.c_str());
    out = contents(".out");
    err = contents(".err");
    return WEXITSTATUS(status);
  }

  [[nodiscard]] const std::string& folder() const { return folder_; }

  [[nodiscard]] std::string contents(const std::string& name) const {
    return (std::ostringstream{} << std::ifstream{folder_ + "/" + name}.rdbuf()).str();
  }

  std::string out;
  std::string err;

 private:
  std::string folder_ = testing::TempDir() + "weir-test-XXXXXX";
};
