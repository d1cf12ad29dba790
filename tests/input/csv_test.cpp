#include "input/row_identity.hpp"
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
           "id|name\n1|Ann Lee\n2|Bo\n",
           "id,name\n1,Ann Lee,\n2,Bo,,\n",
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
  const parsed_input table = parse_csv("id,name\r\n007,\"a,\"\"b\"\"\r\n\r\nc\rd\"\r\n 2 ,5\" diské\r\n3,\n");
  EXPECT_THAT(table.rows(), ElementsAre("007|a,\"b\"\n\nc\rd", " 2 |5\" diské", "3|"));
  EXPECT_EQ(table.items.at(0).text, "007,\"a,\"\"b\"\"\n\nc\rd\"");
  EXPECT_EQ(table.header, "id,name");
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

TEST(csv, the_header_is_looked_for_in_twenty_rows) {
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

TEST(csv, spaces_after_the_delimiters_are_layout_if_the_header_has_them) {
  for (const char* typed :
       {"id, name\n1, Ann\n", "\"name\", \"id\"\n\"Ann\", \"1\"\n", "id | name\n1  | Ann\n"}) {
    const parsed_input table = parse_csv(typed);
    EXPECT_THAT(table.rows(), ElementsAre("1|Ann")) << typed;
    EXPECT_THAT(parse_csv(table.printed()).rows(), ElementsAre("1|Ann")) << typed;
  }
  EXPECT_THAT(parse_csv("id, name\n1, \" Lee, Ann\"\n").rows(), ElementsAre("1| Lee, Ann"));
  EXPECT_THAT(parse_csv("id,\" name\"\n1, Ann\n").rows(), ElementsAre("1| Ann"));
}

TEST(csv, a_crlf_in_a_cell_is_kept_where_rows_end_in_lf) {
  const parsed_input table = parse_csv("id,name\n1,\"a\r\nb\nc\"\n2,\"d\r\ne\"");
  EXPECT_THAT(table.rows(), ElementsAre("1|a\r\nb\nc", "2|d\r\ne"));
  EXPECT_EQ(parse_csv(table.printed()).rows(), table.rows());
}

TEST(csv, ids_are_those_that_version_1_0_0_stored) {
  const auto id = [](const char* saved) { return parse_csv(saved, {"id"}).items.at(0).identity; };
  EXPECT_EQ(id("id, name\n1, Ann \n"), R"("id","1","name"," Ann ")");
  EXPECT_EQ(id("\"id\", \"n\"\n\"1\", \"A\"\n"), R"("""n"""," ""A""","id","1")");
  EXPECT_EQ(id("id,n\n1,\"a\r\nb\"\n"), "\"id\",\"1\",\"n\",\"a\nb\"");
  EXPECT_EQ(id("ID,E\u0301\n1,x\n"), "\"e\u0301\",\"x\",\"id\",\"1\"");
  EXPECT_EQ(id("id\n\xF6\n"), "\"id\",\"\xF6\"");
  EXPECT_EQ(parse_csv("a|b\n1|2\n", {}).items.at(0).identity, R"("a|b","1|2")");
}

TEST(csv, a_spare_delimiter_does_not_hide_an_unquoted_one) {
  const auto fails = StartsWith("!line ");
  EXPECT_THAT(parse_csv("id,name\n1,Ann,x\n2,Bo,,x\n").rows(), ElementsAre(fails, fails));
  EXPECT_THAT(parse_csv("id,name,note\n1,Lee, Ann,\n").rows(), ElementsAre(fails));
  EXPECT_THAT(parse_csv("id,name,note\n1,Bo,\n2,Lee,Ann,\n").rows(), ElementsAre("1|Bo", fails));
  EXPECT_THAT(parse_csv("id,name,\n1,Lee,Ann,\n").rows(), ElementsAre(fails));
}

TEST(csv, joined_files_give_no_header_as_an_item_and_no_swapped_cells) {
  EXPECT_THAT(parse_csv("id\n7\nid\n8\n", {"id"}).rows(),
              ElementsAre("7", "!line 3 repeats the header", "8"));
  const parsed_input swapped = parse_csv("id,name\n1,a\nname,id\nb,2\n");
  EXPECT_THAT(swapped.rows(), ElementsAre("1|a"));
  EXPECT_THAT(swapped.refusal, StartsWith("line 3 of in is a second header"));
}

TEST(csv, names_match_in_any_unicode_form) {
  EXPECT_THAT(
      parse_csv("Nume\u0301ro,STRASSE,\uFF49d\u00A0\n1,2,3\n", {"num\u00E9ro", "straße", "id"}).rows(),
      ElementsAre("1|2|3"));
}

TEST(csv, only_a_named_cell_in_a_legacy_encoding_fails_its_row) {
  const char* saved = "id,name\n1,Malm\xF6\n2,Lund\n";
  EXPECT_THAT(parse_csv(saved).rows(),
              ElementsAre(HasSubstr("line 2 is not UTF-8, but perhaps Windows-1252"), "2|Lund"));
  EXPECT_THAT(parse_csv(saved, {"id"}).rows(), ElementsAre("1", "2"));
}

TEST(csv, the_item_of_a_single_column_is_its_cell_and_an_unconfirmed_header_is_reported) {
  const parsed_input table = parse_csv("7\n\"8\"\n9,\n", {});
  EXPECT_THAT(table.values(), ElementsAre("8", "9"));
  EXPECT_THAT(table.notes, ElementsAre(testing::AllOf(StartsWith("took line 1 of in, '7', for the header"),
                                                      HasSubstr("--columns"))));
}

TEST(csv, columns_names_a_table_without_a_header) {
  cli::input_layout layout{"in", cli::input_format::csv, {"id", "name"}};
  layout.columns = "id,name";
  for (const char* saved : {"1,Ann\n2,Bo\n", "1;Ann\r\n\xEF\xBB\xBF\x32;Bo", "\n1\tAnn\n2\tBo\n",
                            "1|Ann\n2|Bo\n", "1, Ann\n2, Bo\n", "id,name\n1,Ann\n2,Bo\n"}) {
    const parsed_input table = parse_input(saved, layout);
    EXPECT_THAT(table.rows(), ElementsAre("1|Ann", "2|Bo")) << saved;
    EXPECT_EQ(parse_input(table.printed(), layout).rows(), table.rows()) << saved;
    EXPECT_EQ(parse_csv(table.printed()).rows(), table.rows()) << saved;
  }
  EXPECT_THAT(parse_input("1;\"a,b\nc\"\n", layout).rows(), ElementsAre("1|a,b\nc"));
  EXPECT_THAT(parse_input("1;a,b,c\n", layout).rows(), ElementsAre("1|a,b,c"));
  EXPECT_THAT(parse_input("1;2,5\n", layout).refusal, HasSubstr("fits more than one delimiter"));
  EXPECT_THAT(parse_input("sep=;\n1;2,5\n", layout).rows(), ElementsAre("1|2,5"));
  EXPECT_THAT(parse_input("1,a\tb\n", layout).refusal, HasSubstr("fits more than one delimiter"));
  EXPECT_THAT(parse_input("1\tLee, Ann\n", layout).rows(), ElementsAre("1|Lee, Ann"));
  layout.columns = "id,nom";
  EXPECT_EQ(parse_input("1,a\n", layout).refusal, "--columns has no column 'name'");
}

TEST(tsv, a_quote_that_opens_no_cell_is_text) {
  EXPECT_THAT(parse_csv("id\tname\n1\t\"Open\n\n2\t\"Big\" Jo\n3\t\"a\nb\"\n4\t\"End\n5\te\n").rows(),
              ElementsAre("1|\"Open", "2|\"Big\" Jo", "3|a\nb", "4|\"End", "5|e"));
}

TEST(tsv, rows_between_two_quotes_never_become_one_cell) {
  for (const char* rows : {"1\t\"Open\n2\tb\n3\t12\"\n", "\"Open\ta\n2\tb\n12\"\tc\n"}) {
    EXPECT_THAT(
        parse_csv("id\tname\n"s + rows + "4\td\n").rows(),
        ElementsAre(StartsWith("!lines 2 to 4 are one row if the quote on line 2 opens a cell"), "4|d"));
  }
  EXPECT_THAT(parse_csv("id\tname\n\"1\n2\"\ta\n3\t\"b\nc\"\n").rows(), ElementsAre("1\n2|a", "3|b\nc"));
}

TEST(row_identity, a_row_keeps_its_id_when_columns_are_added_or_moved) {
  const parsed_input first = parse_csv("id,name,\n1,\"A\"\"\n\",\n2,Bo,z\n");
  for (const char* later :
       {"note;Name;id;\nx;\"A\"\"\n\";1;\ny;Bo;2;z\n", ",id,name,\n0,1,\"A\"\"\n\",\n1,2,Bo,z\n",
        "id|a|name|\n1||\"A\"\"\n\"|\n2|,|Bo|z\n"}) {
    const parsed_input table = parse_csv(later);
    const cli::row_identity ids{first.header, table.header};
    EXPECT_TRUE(ids.has_new_columns());
    EXPECT_EQ(ids.of(table.items.at(0)), first.items.at(0).identity) << later;
    EXPECT_EQ(ids.of(table.items.at(1)), first.items.at(1).identity) << later;
  }
  EXPECT_FALSE((cli::row_identity{"id,name", "Name;ID"}.has_new_columns()));
}

TEST(row_identity, a_column_that_has_gone_is_a_usage_error) {
  EXPECT_THAT([] { cli::row_identity("id,name,zip", "id,note,zip"); },
              testing::ThrowsMessage<cli::fatal_error>(HasSubstr("the column 'name'")));
}

}  // namespace
