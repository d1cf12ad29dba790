// Converts six files, and is killed during the fourth. Run it again, and it does only what is left.
// Usage: resume_after_crash STATE_FILE

#include <csignal>
#include <filesystem>
#include <iostream>
#include <string>

#include <weir/sqlite.hpp>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const bool is_first_run = !std::filesystem::exists(argv[1]);
  const auto convert = [&](const std::string& file) {
    if (is_first_run && file == "d.wav") static_cast<void>(std::raise(SIGKILL));
    std::cout << "converting " << file << '\n' << std::flush;
    return file + ".mp3";
  };

  const weir::store state = weir::sqlite_store(argv[1]);
  weir::task_queue queue{1};
  weir::durable_queue work{state, queue, convert};
  for (const char* file : {"a.wav", "b.wav", "c.wav", "d.wav", "e.wav", "f.wav"}) {
    work.add(file, file, weir::blocking);  // Does nothing if the state knows the id.
  }
  work.on_idle(weir::blocking);

  const weir::page all = state.list(weir::blocking).value();
  for (const weir::record& item : all.records) std::cout << item.id << " became " << item.result << '\n';
}
