#include "http_shell.hpp"

namespace {

using downloads = http_shell;

TEST_F(downloads, go_to_their_files_in_new_folders) {
  EXPECT_EQ(
      run(R"sh(printf '%s\n' a b/c | weir http -o 'saved/{}.txt' "$API/{+}" && fetch d -o saved/{} "$API/?size=0" &&
                     find saved -type f | sort && cat saved/a.txt saved/b/c.txt)sh"),
      0)
      << err;
  EXPECT_EQ(out, "saved/a.txt\nsaved/b/c.txt\nsaved/d\nab/c");
}

TEST_F(downloads, replace_a_file_through_its_link_and_keep_its_mode) {
  run(R"sh(mkdir saved; echo older >saved/file; chmod 600 saved/file; ln -s file saved/a
           fetch a -o saved/{} "$API/{}"; stat -c %a saved/file; ls -A saved; cat saved/file)sh");
  EXPECT_EQ(out, "600\na\nfile\na");
}

TEST_F(downloads, that_fail_leave_nothing_and_spare_an_older_file) {
  run(R"sh(mkdir saved; echo older >saved/a
           for outcome in 404 cut stall; do
             printf '%s\n' a new/b | weir http --timeout 200ms -o saved/{} "$API/{+}?status=$outcome&size=100000"
           done; ls -A saved; cat saved/a)sh");
  EXPECT_EQ(out, "a\nolder\n");
}

TEST_F(downloads, leave_nothing_after_kill_9) {
  run(R"sh(mkdir saved; echo a >ids; weir http -a ids -o saved/{} "$API/{}?status=stall&size=100000" &
           has_begun() { find -L /proc/$1/fd -type f -size +50k 2>/dev/null | grep -q .; }
           await has_begun $!; kill -9 $!; wait $!; echo $?; ls -A saved)sh");
  EXPECT_EQ(out, "137\n");
}

TEST_F(downloads, hold_only_the_last_reply_of_the_last_attempt) {
  run(R"sh(fetch a -L --retries 1 -o {} "$API/{}?status=302&header=Location:/whole?status=cut,200"; cat a)sh");
  EXPECT_EQ(out, "whole");
}

TEST_F(downloads, to_a_path_that_cannot_be_used_send_nothing) {
  run(R"sh(mkdir -p saved/folder; touch saved/file; printf '%s\n' ../a folder file/a | weir http -o saved/{} "$API/"; echo $?; arrivals 4)sh");
  EXPECT_EQ(out, "1\n");
  EXPECT_THAT(err, HasSubstr("Not a directory"));
}

TEST_F(downloads, of_two_items_do_not_share_one_file) {
  run(R"sh(seq 2 | weir http -j1 -o file "$API/{}"; echo $?; cat file)sh");
  EXPECT_EQ(out, "1\n1");
  EXPECT_THAT(err, HasSubstr("put a placeholder"));
}

TEST_F(downloads, can_be_thrown_away_or_printed) {
  EXPECT_EQ(
      run(R"sh(seq 2 | weir http -o /dev/null "$API/{}" && test -c /dev/null && fetch a -o - "$API/{}")sh"),
      0)
      << err;
  EXPECT_EQ(out, "a\n");
}

TEST_F(downloads, to_a_full_disk_end_the_run) {
  EXPECT_EQ(run(R"sh(fetch a -o /dev/full "$API/{}")sh"), 3);
  EXPECT_THAT(err, HasSubstr("No space left"));
}

TEST_F(downloads, that_give_one_name_fail_the_later_item_also_after_a_resume) {
  run(R"sh(save() { printf "$API/%s\n" "$@" | weir http -j1 --state s.db -o 'out/{/}'; echo $?; }
           save a/x.txt a/x.txt; save a/x.txt b/x.txt; cat out/x.txt; echo; arrivals 4)sh");
  EXPECT_EQ(out, "0\n1\na/x.txt\n/a/x.txt\n");
  EXPECT_THAT(err, testing::ContainsRegex("b/x.txt.*a/x.txt"));
}

TEST_F(downloads, replace_neither_the_input_nor_the_state_nor_the_output) {
  run(R"sh(printf '%s\n' ids s.db log fine >ids; weir http -a ids --state s.db -o {} "$API/{}" >log; echo $?; arrivals 4)sh");
  EXPECT_EQ(out, "1\n/fine\n") << err;
}

TEST_F(downloads, go_on_where_they_broke_off_unless_the_file_has_changed) {
  run(R"sh(seq 1000 >whole; echo 1 >tag; url="$API/{}?file=whole&etag=tag&status=cut,503,200"
           fetch a --retries 2 -o {} "$url"; cmp a whole
           fetch b --retries 2 -o {} "$API/{}?file=whole&status=cut,200"; cmp b whole
           fetch c --retries 2 -o {} "$API/{}?file=whole&etag=tag&status=cut,416,200"; cmp c whole; arrivals 4-)sh");
  EXPECT_EQ(out,
            "/a cut\n/a 503 from 3892\n/a 200 from 3892\n/b cut\n/b 200\n/c cut\n/c 416 from 3892\n/c 200\n")
      << err;
}

TEST_F(downloads, leave_a_part_for_the_next_run_only_with_a_state) {
  run(R"sh(seq 300000 >whole; echo 1 >tag; mkdir saved; url="$API/{}?file=whole&etag=tag&status=cut,200"
           fetch a -o saved/{} "$url"; ls -A saved
           for item in b c; do fetch $item --state s.db -o saved/{} "$url"; done; ls -A saved | xargs
           fetch b --state s.db -o saved/{} "$url"; cmp saved/b whole
           seq 9 >whole; echo 2 >tag; fetch c --state s.db -o saved/{} "$url"; cmp saved/c whole
           ls -A saved | xargs; arrivals 4- | tail -n 2)sh");
  EXPECT_EQ(out,
            "b.weir-part b.weir-part.info c.weir-part c.weir-part.info\nb c\n/b 200 from 1988894\n/c 200\n")
      << err;
}

TEST_F(downloads, go_on_after_kill_9_but_not_from_what_a_power_loss_may_have_spoiled) {
  run(R"sh(seq 300000 >whole; echo 1 >tag
           for item in a b; do
             save=(weir http --state s.db -o {} "$API/{}?file=whole&etag=tag&status=stall,200" ::: $item)
             "${save[@]}" & await test -s $item.weir-part.info; kill -9 $!; wait $!
             [[ $item == a ]] || sed -i "s/$(</proc/sys/kernel/random/boot_id)/earlier/" b.weir-part.info
             "${save[@]}"; cmp $item whole
           done; arrivals 4-6; ls | grep part)sh");
  EXPECT_EQ(out, "/a stall\n/a 200 from\n/b stall\n/b 200\n") << err;
}

TEST_F(downloads, save_only_a_2xx_that_is_a_success) {
  run(R"sh(echo older | tee a b >c; echo '{"ok":false,"error":"invalid_auth"}' >refusal
           fetch a -o {} "$API/{}?file=refusal"; echo $?
           fetch b -o {} --fail-on /b/ "$API/{}"; echo $?
           fetch c -o {} --ok-on 304 --state s.db "$API/{}?status=304"; echo $?; cat a b c)sh");
  EXPECT_EQ(out, "1\n1\n0\nolder\nolder\nolder\n") << err;
}

using uploads = http_shell;

TEST_F(uploads, that_give_one_name_fail_the_later_item_unless_the_url_is_an_endpoint) {
  run(R"sh(mkdir a b; echo 1 >a/x; echo 2 >b/x
           send() { printf '%s\n' a/x b/x | weir http -j1 -T {} -o /dev/null "$@"; echo $?; }
           { send "$API/box/"; send "$API/box/{/}"; send "$API/ingest"; send -X POST "$API/{/}/add"; } | xargs; arrivals 4 | xargs)sh");
  EXPECT_EQ(out, "1 1 0 0\n/box/x /box/x /ingest /ingest /x/add /x/add\n") << err;
}

TEST_F(uploads, take_their_paths_from_find) {
  run(R"sh(mkdir -p in/a; touch in/a/x; (cd in; find . -type f | weir http -T {} "$API/box/{+}"))sh");
  EXPECT_EQ(out, "box/a/x\n") << err;
}

}  // namespace
