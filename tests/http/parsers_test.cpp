#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <brotli/encode.h>
#include <gtest/gtest.h>
#include <zlib.h>
#include <zstd.h>

#include "http/content_decoder.hpp"
#include "http/json_line.hpp"
#include "http/reply.hpp"
#include "http/xml_message.hpp"

namespace {

std::string numbered_lines() {
  std::string text;
  for (int line = 0; line < 20000; ++line) text += std::to_string(line % 1000) + '\n';
  return text;
}

/// Each coding's name, and the text packed by its own library.
std::vector<std::pair<std::string, std::string>> packed_forms(const std::string& text) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
  std::string buffer(text.size(), '\0');
  auto* into = reinterpret_cast<unsigned char*>(buffer.data());
  std::vector<std::pair<std::string, std::string>> forms;

  std::size_t size = buffer.size();
  EXPECT_EQ(compress(into, &size, bytes, text.size()), Z_OK);
  forms.emplace_back("deflate", buffer.substr(0, size));
  forms.emplace_back("deflate", buffer.substr(2, size - 6));  // Without zlib's header and checksum.
  size = buffer.size();
  EXPECT_TRUE(
      BrotliEncoderCompress(4, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC, text.size(), bytes, &size, into));
  forms.emplace_back("br", buffer.substr(0, size));
  forms.emplace_back("zstd", buffer.substr(0, ZSTD_compress(into, buffer.size(), bytes, text.size(), 1)));
  return forms;
}

std::string decoded(const std::string& coding, const std::string& packed, std::size_t piece_size) {
  std::string text;
  cli::content_decoder decoder{coding, false, [&](std::string_view piece) { text += piece; }};
  for (std::size_t at = 0; at < packed.size(); at += piece_size) {
    decoder.feed(std::string_view{packed}.substr(at, piece_size));
  }
  decoder.finish();
  return text;
}

TEST(content_decoder, unpacks_each_coding_in_any_pieces_and_notices_a_cut) {
  const std::string text = numbered_lines();
  for (const auto& [coding, packed] : packed_forms(text)) {
    SCOPED_TRACE(coding);
    EXPECT_EQ(decoded(coding, packed, 1), text);
    EXPECT_EQ(decoded(coding, packed, packed.size()), text);
    EXPECT_THROW(decoded(coding, packed.substr(0, packed.size() / 2), 100), cli::incomplete_reply);
    EXPECT_THROW(decoded(coding, packed.substr(0, packed.size() - 1), 100), cli::incomplete_reply);
  }
}

std::optional<std::string> one_line(const std::string& text) {
  cli::spool body;
  body.append(text);
  const std::optional<cli::spool> line = cli::json_on_one_line(body);
  if (!line) return std::nullopt;
  std::string result;
  line->for_each_piece([&](std::string_view piece) { result += piece; });
  return result;
}

TEST(json_on_one_line, drops_only_the_space_between_tokens) {
  EXPECT_EQ(one_line("\xEF\xBB\xBF[\n {}, [ ], null, -1e+400, NaN, \"\\\\\", \" \\ud83d\" ]\n"),
            R"([{},[],null,-1e+400,NaN,"\\"," \ud83d"])");
  EXPECT_EQ(one_line("{\"a\": true}\n\n"), R"({"a":true})");
  const std::string long_text(3 * cli::spool::piece_size, ' ');
  EXPECT_EQ(one_line("[\"" + long_text + "\",\n" + long_text + "1]"), "[\"" + long_text + "\",1]");
}

TEST(json_on_one_line, leaves_all_else_alone) {
  for (const char* text : {"", "[1, 2]\n", "[1\n2]", "[1,\n]", "{\n\"a\"}", "{\n1: 2}", "[\n1}", "[\n1",
                           "[\nword]", "[1]\n[2]", "[\"a\nb\"]", "\n1", "[1]\nx"}) {
    EXPECT_EQ(one_line(text), std::nullopt) << text;
  }
}

TEST(xml_message, is_the_code_and_the_message) {
  EXPECT_EQ(cli::xml_message("<?xml version=\"1.0\"?>\n<Error><Code>NoSuchKey</Code><Message>a &lt; "
                             "b</Message><RequestId>7</RequestId></Error>"),
            "NoSuchKey: a < b");
  EXPECT_EQ(cli::xml_message(
                "<s:Fault><!-- <code>x --><faultstring lang=\"en\">\n<![CDATA[no <id>]]></faultstring>"),
            "no <id>");
  EXPECT_EQ(cli::xml_message("<a><b>one</b><c>two"), "one two");
}

}  // namespace
