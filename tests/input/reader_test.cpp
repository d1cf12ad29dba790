#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <future>

#include "input/item_reader.hpp"
#include "support.hpp"

namespace {

parsed_input parse_lines(std::string_view bytes) { return parse_input(bytes, {"in"}); }

cli::item_reader reader_of(const std::string& path, cli::input_format format = cli::input_format::lines) {
  return {{.file = path, .format = format}, templates_for(format)};
}

std::string path_of(const cli::descriptor& open) { return "/proc/self/fd/" + std::to_string(open.get()); }

cli::descriptor file_with(std::string_view bytes) {
  cli::descriptor file = cli::own(::memfd_create("input", 0), "make a file");
  cli::write_all(file.get(), bytes, "the file");
  return file;
}

TEST(lines, an_item_may_be_exactly_as_long_as_the_limit) {
  const std::string longest(cli::longest_item, 'x');
  EXPECT_EQ(parse_lines("\xEF\xBB\xBF" + longest + "\r\n").items.size(), 1U);
  EXPECT_EQ(parse_lines("a\n" + longest + "x\n").refusal, "line 2 of in is longer than the limit of 1 MiB");
}

TEST(reader, it_has_buffered_only_what_needs_no_more_from_the_producer) {
  const cli::pipe_ends pipe = cli::make_pipe();
  cli::item_reader items = reader_of(path_of(pipe.read));
  EXPECT_FALSE(items.has_buffered());
  cli::write_all(pipe.write.get(), "a\nb\n\n \nhalf", "the pipe");
  EXPECT_EQ(items.next().value().text, "a");
  EXPECT_TRUE(items.has_buffered());
  EXPECT_EQ(items.next().value().text, "b");
  EXPECT_FALSE(items.has_buffered());
  EXPECT_EQ(items.count_items({}), std::nullopt);
}

TEST(reader, an_interruption_gives_no_half_record) {
  for (const char* half : {"2,b", "2,\"b\n"}) {
    const cli::pipe_ends pipe = cli::make_pipe();
    cli::item_reader items = reader_of(path_of(pipe.read), cli::input_format::csv);
    cli::write_all(pipe.write.get(), "id,name\n1,a\n"s + half, "the pipe");
    EXPECT_EQ(items.next().value().text, "1,a");
    auto waiting = std::async(std::launch::async, [&] { return items.next(); });
    items.interrupt();
    EXPECT_FALSE(waiting.get());
  }
}

TEST(reader, a_fifo_opens_at_once_and_is_read_when_its_writer_comes) {
  const std::string path = testing::TempDir() + "weir-fifo-" + std::to_string(::getpid());
  ASSERT_EQ(::mkfifo(path.c_str(), 0600), 0);
  cli::item_reader items = reader_of(path);
  auto waiting = std::async(std::launch::async, [&] { return items.next(); });
  EXPECT_EQ(waiting.wait_for(std::chrono::milliseconds{20}), std::future_status::timeout);
  cli::write_all(cli::own(::open(path.c_str(), O_WRONLY), "open the FIFO").get(), "late", "the FIFO");
  EXPECT_EQ(waiting.get().value().text, "late");
  ::unlink(path.c_str());
}

TEST(reader, items_before_a_fault_are_given_first) {
  const cli::descriptor file = file_with("a\nb\0\n"s);
  cli::item_reader items = reader_of(path_of(file));
  EXPECT_EQ(items.next().value().text, "a");
  EXPECT_THROW(items.next(), cli::fatal_error);
  EXPECT_EQ(items.count_items({}), std::nullopt);
}

TEST(reader, counting_starts_where_standard_input_stood_and_does_not_move_it) {
  const cli::descriptor file = file_with("read by the shell\nid,name\n1,\"a\nb\"\n\n2\n");
  const cli::descriptor original{::dup(STDIN_FILENO)};
  ::lseek(file.get(), 18, SEEK_SET);
  ::dup2(file.get(), STDIN_FILENO);
  cli::item_reader items = reader_of("-", cli::input_format::csv);
  EXPECT_EQ(items.count_items({}), 2U);
  EXPECT_EQ(items.next().value().text, "1,\"a\nb\"");
  EXPECT_EQ(items.count_items({}), 2U);

  std::stop_source stop;
  stop.request_stop();
  EXPECT_EQ(items.count_items(stop.get_token()), std::nullopt);
  ::dup2(original.get(), STDIN_FILENO);
}

TEST(lines, a_cr_ends_a_line_only_in_input_without_lf) {
  EXPECT_THAT(parse_lines("a\rb").texts(), ElementsAre("a", "b"));
  EXPECT_THAT(parse_lines("a\rb\r").texts(), ElementsAre("a", "b"));
  EXPECT_THAT(parse_lines("a\rb\n").texts(), ElementsAre("a\rb"));
  std::string list;
  for (int line = 0; line < 2000; ++line) list += std::string(1000, 'x') + '\r';
  EXPECT_EQ(parse_lines(list).items.size(), 2000U);
}

TEST(lines, all_that_is_not_text_gets_one_message_and_gives_no_item) {
  for (const std::string& saved :
       {"PK\3\4\x14\0\6\0"s, "\x1F\x8B\x08\x08\n\x12\0\3"s, "\xFF\xFEi\0d\0"s, "i\0d\0\n\0"s}) {
    for (const auto format : {cli::input_format::lines, cli::input_format::csv, cli::input_format::jsonl}) {
      const parsed_input read = parse_input(saved, {"in", format});
      EXPECT_THAT(read.items, IsEmpty());
      EXPECT_THAT(read.refusal,
                  StartsWith("line 1 of in is not text: save a workbook as CSV, unpack a compressed file"));
    }
  }
}

}  // namespace
