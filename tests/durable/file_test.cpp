#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "durable/stores.hpp"

namespace {
std::atomic<int> syncs_of_files;
}

// These take the place of the C library's, also for SQLite.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" int fsync(int descriptor) {
  ++syncs_of_files;
  return static_cast<int>(syscall(SYS_fsync, descriptor));
}
extern "C" int fdatasync(int descriptor) { return fsync(descriptor); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace durable {
namespace {

class state_file : public with_store {
 protected:
  std::string refusal(bool read_only = false) {
    return message_of(errc::unavailable, [&] { open(read_only); });
  }

  [[nodiscard]] std::vector<std::string> files() const {
    std::vector<std::string> names;
    for (const auto& each : fs::directory_iterator{folder}) names.push_back(each.path().filename());
    std::ranges::sort(names);
    return names;
  }

  void run_sql(const char* sql) const {
    sqlite3* connection = nullptr;
    sqlite3_open(file.c_str(), &connection);
    EXPECT_EQ(sqlite3_exec(connection, sql, nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_close(connection);
  }

  void expect_refused_untouched(const std::string& reason) {
    const std::string before = contents_of(file);
    EXPECT_THAT(refusal(), AllOf(HasSubstr(reason), HasSubstr(file.string())));
    EXPECT_THAT(refusal(true), HasSubstr(reason));
    EXPECT_TRUE(contents_of(file) == before);
    EXPECT_THAT(files(), ElementsAre("state"));
  }
};

TEST_F(state_file, of_version_1_still_opens) {
  fs::copy_file(VERSION_1_FILE, file);
  fs::permissions(file, fs::perms::owner_write, fs::perm_options::add);
  const weir::store items = open();
  EXPECT_EQ(counts_of(items), (store_counts{.pending = 2, .succeeded = 1, .failed = 1}));
  EXPECT_EQ(record_of(items, "good"),
            (weir::record{"good", "a payload", item_state::succeeded, "a result", "", 0, true}));
  EXPECT_EQ(record_of(items, "bad"),
            (weir::record{"bad", "bad", item_state::failed, "", "an error", 0, true}));
  EXPECT_EQ(record_of(items, "interrupted").crashes, 1);
  EXPECT_EQ(*items.get("a name", blocking), "a value");
  weir::task_queue queue{1};
  weir::durable_queue work{items, queue, handler};
  work.on_idle(blocking);
  EXPECT_THAT(calls.events(), ElementsAre("interrupted", "waiting"));
}

// A kill leaves the file as it was, and the log cut off anywhere.
TEST_F(state_file, of_version_1_is_whole_wherever_its_migration_is_cut_off) {
  const auto contents = [](const weir::store& items) { return items.list(blocking).value().records.size(); };
  fs::copy_file(VERSION_1_FILE, file);
  fs::permissions(file, fs::perms::owner_write, fs::perm_options::add);
  EXPECT_EQ(contents(open(true)), 4U);
  EXPECT_TRUE(contents_of(file) == contents_of(VERSION_1_FILE));

  const weir::store migrating = open();
  const std::string data = contents_of(file);
  const std::string log = contents_of(folder / "state-wal");
  ASSERT_GT(log.size(), 8000U);
  for (std::size_t size = 0; size < log.size(); size += 2000) {
    file = folder / std::to_string(size);
    std::ofstream{file} << data;
    std::ofstream{file.string() + "-wal"} << log.substr(0, size);
    const weir::store items = open();
    EXPECT_EQ(counts_of(items), (store_counts{.pending = 2, .succeeded = 1, .failed = 1}));
    EXPECT_EQ(contents(items), 4U);
    EXPECT_EQ(record_of(items, "interrupted").crashes, 1);
    EXPECT_EQ(*items.forget_older_than(1h, blocking), 0U);
  }
}

TEST_F(state_file, finds_ids_on_both_sides_of_an_extension_of_its_index) {
  weir::task_queue queue;
  const auto expect_all = [](const weir::store& items) {
    for (const char* id : {"0", "49999", "50000", "50099"}) EXPECT_EQ(record_of(items, id).payload, id);
    EXPECT_EQ(counts_of(items), (store_counts{.pending = 50'100}));
  };
  {
    const weir::store items = open();
    const weir::store reader = open(true);
    weir::durable_queue work{items, queue};
    add_all(work, {"0"});
    ASSERT_EQ(record_of(reader, "0").payload, "0");
    add_all(work, numbered(50'100));
    expect_all(items);
    expect_all(reader);
  }
  expect_all(open());
}

TEST_F(state_file, is_synced_for_adds_which_share_that_and_not_for_runs) {
  const weir::store items = open();
  weir::task_queue queue;
  weir::durable_queue work{items, queue};
  const auto syncs_for = [](const std::function<void()>& action) {
    const int before = syncs_of_files;
    action();
    return syncs_of_files - before;
  };
  EXPECT_GE(syncs_for([&] { work.add("a", "", blocking); }), 1);
  EXPECT_EQ(syncs_for([&] { EXPECT_TRUE(run(work, "b").get()); }), 0);
  EXPECT_GE(syncs_for([&] { items.sync(blocking); }), 1);
  EXPECT_LT(syncs_for([&] { add_all(work, numbered(1000)); }), 1000);
}

TEST_F(state_file, is_private_and_alone_once_closed) {
  std::ofstream{file}.flush();  // An empty one, as mktemp leaves.
  {
    const weir::store items = open();
    EXPECT_THAT(files(), ElementsAre("state", "state-lock", "state-shm", "state-wal"));
    for (const std::string& name : files()) {
      EXPECT_EQ(fs::status(folder / name).permissions(), fs::perms::owner_read | fs::perms::owner_write)
          << name;
    }
  }
  EXPECT_EQ(counts_of(open(true)), store_counts{});
  EXPECT_THAT(files(), ElementsAre("state"));
}

TEST_F(state_file, refuses_a_second_writer_also_through_a_link) {
  const fs::path link = folder / "link";
  fs::create_symlink("state", link);
  const weir::store first = weir::sqlite_store(link);
  EXPECT_THAT(refusal(), HasSubstr("in use by another run"));
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_TRUE(first.put("still", "works", blocking));
}

TEST_F(state_file, refuses_a_second_writer_without_its_lock_file_and_under_another_name) {
  const worker_process first = start_worker(1, {"hang"});
  ASSERT_TRUE(worker_prints("called hang"));
  ASSERT_TRUE(fs::remove(folder / "state-lock"));
  EXPECT_THAT(refusal(), HasSubstr("in use by another run"));
  EXPECT_EQ(counts_of(open(true)), (store_counts{.running = 1}));
  fs::create_hard_link(file, folder / "other");
  file = folder / "other";
  EXPECT_THAT(refusal(), HasSubstr("in use by another run"));
}

TEST_F(state_file, that_was_not_closed_is_opened_only_under_the_name_of_its_log) {
  ASSERT_EQ(start_worker(1, {"die"}).wait(), SIGKILL);
  fs::create_hard_link(file, folder / "other");
  EXPECT_THAT(message_of(errc::unavailable, [&] { static_cast<void>(weir::sqlite_store(folder / "other")); }),
              HasSubstr("is a hard link"));
  EXPECT_EQ(counts_of(open()), (store_counts{.pending = 1}));
}

TEST_F(state_file, put_in_place_of_another_takes_nothing_from_that_ones_log) {
  ASSERT_TRUE(weir::sqlite_store(folder / "repaired").put("name", "repaired", blocking));
  ASSERT_EQ(start_worker(1, {"die"}).wait(), SIGKILL);
  fs::rename(folder / "repaired", file);
  for (const bool read_only : {true, false}) {
    const weir::store items = open(read_only);
    EXPECT_EQ(counts_of(items), store_counts{});
    EXPECT_EQ(*items.get("name", blocking), "repaired");
  }
}

TEST_F(state_file, busy_reader_keeps_no_writer_out) {
  open();
  const weir::store reader = open(true);
  const std::jthread looking{[&](const std::stop_token& stop) {
    while (!stop.stop_requested()) ASSERT_EQ(reader.counts(blocking).value(), store_counts{});
  }};
  for (const std::string& value : numbered(20)) {
    ASSERT_TRUE(open().put("name", value, blocking));
    EXPECT_EQ(*reader.get("name", blocking), value);
  }
}

TEST_F(state_file, that_is_text_is_left_untouched) {
  std::ofstream{file} << "a\nb\n";
  expect_refused_untouched("is not weir's");
}

TEST_F(state_file, of_another_program_is_left_untouched) {
  run_sql("PRAGMA journal_mode = WAL; PRAGMA user_version = 1; CREATE TABLE items (id)");
  expect_refused_untouched("is not weir's");
}

TEST_F(state_file, of_a_newer_version_is_left_untouched) {
  open();
  run_sql("PRAGMA journal_mode = WAL; PRAGMA user_version = 3");
  expect_refused_untouched("newer weir");
}

TEST_F(state_file, that_is_cut_short_is_left_untouched) {
  open();
  fs::resize_file(file, fs::file_size(file) / 2);
  expect_refused_untouched("is corrupt");
}

TEST_F(state_file, with_a_damaged_page_fails_when_that_is_read) {
  weir::task_queue queue;
  {
    weir::durable_queue work{open(), queue};
    add_all(work, numbered(2000));
  }
  std::fstream{file}.seekp(static_cast<std::streamoff>(fs::file_size(file) / 2)) << std::string(20'000, 'x');
  EXPECT_THAT(message_of(errc::unavailable, [&] { ids_in(open()); }), HasSubstr("is corrupt"));
}

TEST_F(state_file, takes_sqlites_special_names_for_paths) {
  const fs::path before = fs::current_path();
  fs::current_path(folder);
  for (const char* name : {":memory:", "file:x?mode=memory"}) static_cast<void>(weir::sqlite_store(name));
  fs::current_path(before);
  EXPECT_THAT(files(), ElementsAre(":memory:", "file:x?mode=memory"));
}

TEST_F(state_file, says_what_is_wrong_with_its_path) {
  file = folder / "missing" / "state";
  EXPECT_THAT(refusal(), HasSubstr("No such file or directory"));
  file = folder;
  EXPECT_THAT(refusal(), HasSubstr("is a folder"));
  file = "";
  EXPECT_THAT(refusal(), HasSubstr("cannot be used"));
}

TEST_F(state_file, in_a_read_only_folder_can_only_be_read) {
  open();
  fs::permissions(file, fs::perms::all);
  fs::permissions(folder, static_cast<fs::perms>(0555));
  const uid_t user = geteuid();
  constexpr uid_t nobody = 65534;
  ASSERT_EQ(seteuid(user == 0 ? nobody : user), 0);
  EXPECT_THAT(refusal(), HasSubstr("needs a folder that can be written"));
  EXPECT_EQ(refusal(true), "nothing was thrown");
  ASSERT_EQ(seteuid(user), 0);
  fs::permissions(folder, fs::perms::owner_all);
}

TEST_F(state_file, made_anew_takes_nothing_from_the_log_of_a_deleted_one) {
  ASSERT_EQ(start_worker(1, {"die"}).wait(), SIGKILL);
  ASSERT_TRUE(fs::remove(file));
  EXPECT_EQ(counts_of(open()), store_counts{});
}

TEST_F(state_file, without_room_stops_the_work_and_keeps_what_was_acknowledged) {
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  {
    weir::task_queue queue;
    weir::durable_queue work{open(), queue};
    ASSERT_TRUE(run(work, "a").get());
    ending slow = run(work, "slow");
    ASSERT_TRUE(calls.sees("slow"));
    const auto usual_action = std::signal(SIGXFSZ, SIG_IGN);
    const rlimit tight{1 << 20, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tight);
    const auto too_large = work.run("b", "b", [] { return std::string(2 << 20, 'x'); }, blocking);
    setrlimit(RLIMIT_FSIZE, &usual);
    static_cast<void>(std::signal(SIGXFSZ, usual_action));
    EXPECT_THAT(too_large.error().message(), HasSubstr("size limit"));
    EXPECT_EQ(slow.get().error().code(), errc::unavailable);
    EXPECT_THAT(message_of(errc::unavailable, [&] { work.stop(blocking); }), HasSubstr("size limit"));
  }
  EXPECT_EQ(counts_of(open()), (store_counts{.pending = 2, .succeeded = 1}));
}

}  // namespace
}  // namespace durable
