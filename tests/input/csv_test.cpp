#include "support.hpp"

namespace {

TEST(csv, a_table_reads_the_same_however_it_was_saved) {
  const std::string identity = R"("id","1","name","Ann Lee")";
  for (const char* saved : {
           "id,name\n1,Ann Lee\n2,Bo\n",
           "\xEF\xBB\xBFid,name\r\n1,Ann Lee\r\n2,Bo",
           "\n\xEF\xBB\xBFid,name\n1,Ann Lee\n2,Bo\n",
           "id,name\r1,Ann Lee\r2,Bo\r",
           "id;name\n1;Ann Lee\n2;Bo\n",
           "id\tname\n1\tAnn Lee\n2\tBo\n",
           "\"id\",\"name\"\n\"1\",\"Ann Lee\"\n\"2\",\"Bo\"\n",
           "name,id\nAnn Lee,1\nBo,2\n",
           " ID , Name \n1,Ann Lee\n2,Bo\n",
           "\n,\nid,name\n\n1,Ann Lee\n,\n\"\"\n2,Bo\n , \n",
           "id,name,,\n1,Ann Lee,,\n2,Bo\n",
           "sep=|\nid|name\n1|Ann Lee\n2|Bo\n",
           "\xEF\xBB\xBF\"sep=;\"\r\nid;name\r\n1;Ann Lee\r\n2;Bo\r\n",
       }) {
    const parsed_input table = parse_csv(saved);
    ASSERT_THAT(table.rows(), ElementsAre("1|Ann Lee", "2|Bo")) << saved;
    EXPECT_EQ(table.items[0].identity, identity) << saved;
    EXPECT_EQ(table.items[1].number, 2U);
    EXPECT_THAT(table.notes, IsEmpty()) << saved;
    EXPECT_EQ(parse_csv(table.printed()).rows(), table.rows()) << saved;
  }
}

TEST(csv, cells_keep_their_bytes) {
  const parsed_input table =
      parse_csv("id,name\r\n007,\"a,\"\"b\"\"\r\n\r\nc\rd\"\r\n 2 ,5\" disk\xE9\r\n3,\n");
  EXPECT_THAT(table.rows(), ElementsAre("007|a,\"b\"\n\nc\rd", " 2 |5\" disk\xE9", "3|"));
  EXPECT_EQ(table.items.at(0).text, "007,\"a,\"\"b\"\"\n\nc\rd\"");
  EXPECT_EQ(table.header, "id,name");
}

TEST(csv, spaces_after_the_delimiters_are_kept_and_reported_once) {
  const parsed_input table = parse_csv("id, name\n1, Ann\n2, Bo\n");
  EXPECT_THAT(table.rows(), ElementsAre("1| Ann", "2| Bo"));
  EXPECT_THAT(table.notes, ElementsAre(StartsWith("line 2 of in has a space after a delimiter")));
}

TEST(csv, the_identity_tells_apart_rows_that_differ_in_any_cell) {
  const parsed_input table = parse_csv("id,x,X,\n1,\"a\"\"\",,\n1,,\"a\"\"\",\n1,,,z\n", {"id"});
  EXPECT_EQ(table.items.at(0).identity, R"("id","1","x","a""","x","")");
  EXPECT_EQ(table.items.at(1).identity, R"("id","1","x","","x","a""")");
  EXPECT_EQ(table.items.at(2).identity, R"("","z","id","1","x","","x","")");
}

TEST(csv, rows_above_the_header_are_skipped_and_reported) {
  const parsed_input table = parse_csv("Users, by name\n\nid;7\nid;name\n1;Lee, Ann\n");
  EXPECT_THAT(table.rows(), ElementsAre("1|Lee, Ann"));
  EXPECT_THAT(table.notes, ElementsAre("skipped 2 rows above the header, which is line 4 of in"));
}

TEST(csv, the_header_is_sought_in_twenty_rows) {
  std::string titles;
  for (int row = 0; row < 19; ++row) titles += "title\n\n";
  EXPECT_THAT(parse_csv(titles + "id,name\n1,a\n").rows(), ElementsAre("1|a"));
  EXPECT_THAT(parse_csv(titles + "title\nid,name\n1,a\n").refusal, HasSubstr("has no column 'id'"));
}

TEST(csv, an_unknown_column_is_refused_with_the_known_ones) {
  const parsed_input table = parse_csv("Report\nid;full name;\n1;a;\n");
  EXPECT_EQ(table.refusal, "in has no column 'name' in its first 20 rows; line 2 has 'id', 'full name'");
  EXPECT_THAT(table.items, IsEmpty());
}

TEST(csv, names_match_in_the_letter_case_of_any_script) {
  EXPECT_THAT(parse_csv("ÉTAT,ИМЯ\n1,2\n", {"état", "Имя"}).rows(), ElementsAre("1|2"));
  EXPECT_THAT(parse_csv("\xC9tat,\xE9x\n1,2\n", {"état"}).refusal, HasSubstr("has no column"));
}

TEST(csv, a_repeated_name_is_refused_only_where_it_is_ambiguous) {
  EXPECT_THAT(parse_csv("id,name,id\n1,a,2\n").refusal, HasSubstr("the column id twice, as columns 1 and 3"));
  EXPECT_THAT(parse_csv("id,x,name,x\n1,,a,\n").rows(), ElementsAre("1|a"));
  EXPECT_THAT(parse_csv("ID,name,id\n1,a,2\n").rows(), ElementsAre("2|a"));
}

TEST(csv, without_named_columns_the_first_row_is_the_header) {
  const parsed_input table = parse_csv("a;\"b\nc\"\n1,5;2\n", {});
  EXPECT_EQ(table.header, "a;\"b\nc\"");
  EXPECT_THAT(table.texts(), ElementsAre("1,5;2"));
  EXPECT_THAT(table.rows(), ElementsAre(""));
}

TEST(csv, a_single_column_of_a_tsv_file_keeps_its_commas_also_when_piped_back) {
  const parsed_input table = parse_input("name\nLee, Ann\n", {"in", cli::input_format::csv, {"name"}, '\t'});
  EXPECT_THAT(table.rows(), ElementsAre("Lee, Ann"));
  EXPECT_THAT(parse_csv(table.printed(), {"name"}).rows(), ElementsAre("Lee, Ann"));
}

TEST(csv, a_bad_row_fails_alone_and_names_its_line) {
  const parsed_input table =
      parse_csv("id,name\n1,\"a\nb\"\n2\n3,Lee, Ann\n4,\"Big\" Jo\n\xEF\xBB\xBFid,name\n5,e\n");
  EXPECT_THAT(table.rows(), ElementsAre("1|a\nb", "!line 4 has 1 cell, but the header has 2",
                                        "!line 5 has 3 cells, but the header has 2",
                                        StartsWith("!line 6 has text after a closing quote"),
                                        "!line 7 repeats the header", "5|e"));
  EXPECT_EQ(table.items.at(3).text, "4,\"Big\" Jo");
}

TEST(csv, an_unclosed_quote_ends_the_input_and_swallows_nothing) {
  for (const std::string& rest :
       {""s, "3,c\n"s, "3,\"c\"\n4,d\n"s, std::string(cli::longest_item, '\n') + "\"\n"}) {
    const parsed_input table = parse_csv("id,name\n1,a\n2,\"b\n" + rest);
    EXPECT_THAT(table.rows(), ElementsAre("1|a"));
    EXPECT_THAT(table.refusal, StartsWith("line 3 of in begins a row in which a quote is not"));
  }
}

TEST(csv, a_table_without_rows_has_no_items) {
  for (const char* saved : {"", "\xEF\xBB\xBF\r\n,,\r\n", "id,name", "sep=;\n"}) {
    const parsed_input table = parse_csv(saved);
    EXPECT_THAT(table.items, IsEmpty());
    EXPECT_EQ(table.refusal, "");
  }
}

}  // namespace
