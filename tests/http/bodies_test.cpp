// A reply counts as a success only if it is whole, and then it arrives as the server meant it.

#include "http_shell.hpp"

namespace {

using cut_replies = http_shell;

TEST_F(cut_replies, fail_are_retried_and_spare_the_older_file) {
  run(R"sh(ok='HTTP/1.1 200 OK\r\n'; seq 50000 >text
           printf "${ok}Server: x\r\n" >headers; printf "${ok}Serv" >header; printf "$ok" >status
           printf "HTTP/1.1 100 Continue\r\n\r\n$ok" >interim
           printf 'HTTP/1.1 302 Found\r\nLocation: /elsewhere\r\n' >redirect
           printf "${ok}Content-Encoding: gzip\r\n\r\n" >no_gzip
           { cat no_gzip; gzip <text | head -c 9000; } >gzip
           { cat no_gzip; gzip <text | head -c -4; } >gzip_end
           { cat no_gzip; gzip <text; gzip <text | head -c 50; } >second_member
           cp gzip archive.gz
           printf "${ok}Transfer-Encoding: chunked\r\n\r\n1\r\nx\r\n" >chunks
           printf 'HTTP/1.1 206 Part\r\nContent-Range: bytes 0-0/2\r\nContent-Length: 1\r\n\r\nx' >part
           printf 'HTTP/1.1 206 Part\r\nContent-Length: 0\r\n\r\n' >bare_part
           for reply in headers header status interim redirect no_gzip gzip gzip_end second_member archive.gz chunks part bare_part; do
             echo older >saved
             fetch $reply -L --retries 1 -o saved "$API/{}?status=raw&file={}"
             echo "$? $(cat saved) $(grep -c " /$reply " API.log)"
           done | uniq -c | xargs)sh");
  EXPECT_EQ(out, "13 1 older 2\n") << err;
  EXPECT_THAT(err, HasSubstr("closed inside the reply's headers"));
  EXPECT_THAT(err, HasSubstr("compressed data was cut short"));
  EXPECT_THAT(err, HasSubstr("no Range was asked for"));
}

TEST_F(cut_replies, do_not_include_a_206_that_is_whole_or_was_asked_for) {
  run(R"sh(fetch all "$API/{}?status=206&header=Content-Range:bytes%200-2/3"
           fetch page "$API/{}?status=206&header=Content-Range:0-24/3573"
           fetch part -H 'Range: bytes=0-3' "$API/{}?status=206&header=Content-Range:bytes%200-3/9")sh");
  EXPECT_EQ(out, "all\npage\npart\n") << err;
}

using compression = http_shell;

TEST_F(compression, is_undone_for_every_member_and_layer) {
  EXPECT_EQ(run(R"sh(set -e; seq 50000 >text
                     gives_text() { fetch a -o saved "$API/{}?file=$1&header=Content-Encoding:$2"; cmp saved text; }
                     { head -n 9 text | gzip; tail -n +10 text | gzip; } >members; gives_text members gzip
                     { gzip <text; echo; } >padded; gives_text padded X-Gzip
                     gzip <text | gzip >twice; gives_text twice gzip,gzip
                     gives_text twice 'gzip&header=Content-Encoding:gzip'
                     gives_text text UTF-8; gives_text text identity; gives_text members aws-chunked,gzip
                     fetch a "$API/{}?size=0&header=Content-Encoding:gzip")sh"),
            0)
      << err;
}

TEST_F(compression, stays_on_a_file_whose_name_or_type_says_gzip) {
  EXPECT_EQ(run(R"sh(set -e; seq 50000 | gzip >packed; gzip <packed >twice; label=header=Content-Encoding:gzip
                     gives_packed() { fetch a -L -o "$1" "$API/$2&$label"; cmp "$1" packed; rm "$1"; }
                     gives_packed saved 'a.tar.gz?file=packed'
                     gives_packed saved.TGZ 'a?file=packed'
                     gives_packed saved 'a?file=packed&header=Content-Type:application/x-gzip'
                     gives_packed saved 'a?file=packed&header=Content-Disposition:attachment;filename=%22a.gz%22'
                     gives_packed saved "a?status=302&header=Location:/a.gz?file=packed%26$label"
                     gives_packed saved 'a?file=twice&header=Content-Type:application/gzip')sh"),
            0)
      << err;
}

TEST_F(compression, that_is_damaged_fails_the_item_but_hides_no_status) {
  run(R"sh(fetch text "$API/{}?header=Content-Encoding:gzip"; echo $?
           fetch again "$API/{}?status=429,404&header=Content-Encoding:gzip")sh");
  EXPECT_EQ(out, "1\n");
  EXPECT_THAT(err, HasSubstr("gzip data is damaged"));
  EXPECT_THAT(err, HasSubstr("HTTP 404"));
}

TEST_F(compression, is_not_asked_for_with_a_range_and_curl_would_save_the_same) {
  EXPECT_EQ(run(R"sh(set -e; start_nginx 'gzip on; gzip_types *;'; seq 50000 >www/text; gzip -k www/text
                     same() {
                       fetch "${@:2}" -o saved; cmp saved "$1"; rm saved
                       fetch "${@:2}" -o saved --dry-run | bash; cmp saved "$1"
                     }
                     head -c 100 www/text >start; same start "$PLAIN/text" -H 'Range: bytes=0-99'
                     same www/text.gz "$PLAIN/text.gz"
                     same www/text "$API/a?file=www/text.gz&header=Content-Encoding:gzip"
                     same www/text.gz "$API/a.gz?file=www/text.gz&header=Content-Encoding:gzip")sh"),
            0)
      << err;
}

using large_bodies = http_shell;

TEST_F(large_bodies, fail_above_max_filesize_however_they_arrive) {
  run(R"sh(head -c 2000000 /dev/zero | gzip >bomb
           printf '%s\n' 'a?size=1048577' 'b?status=endless' 'c?file=bomb&header=Content-Encoding:gzip' 'd?size=1048576' |
             sed "s|^|$API/|" | weir http --max-filesize 1M --retries 1 | wc -c; arrivals 4 | sort | xargs)sh");
  EXPECT_EQ(out, "1048577\n/a /b /c /d\n");
  EXPECT_THAT(err, HasSubstr("larger than --max-filesize, 1048576 bytes"));
}

TEST_F(large_bodies, that_never_end_fail_only_their_own_item) {
  run(R"sh(ulimit -f 4096; url="$API/{}?only=/a&status=endless"
           printf '%s\n' a b | weir http -j1 "$url"; echo $?
           printf '%s\n' a b | weir http -j1 -o saved/{} "$url"; echo $?; ls -A saved)sh");
  EXPECT_EQ(out, "b\n1\n1\nb\n") << err;
}

using printed_replies = http_shell;

TEST_F(printed_replies, take_one_line_if_they_are_json) {
  run(R"sh(printf '{\r\n  "a b": [ 1.10, 12345678901234567890123 ],\n\t"c": "\\" \\u00e9"\n}\n' >pretty
           echo '{ "a": 1 }' >line; printf '{"a": 1}\n{"a": 2}\n' >lines; printf '[section]\nkey\n' >text
           printf '%s\n' pretty line lines text | weir http -k "$API/?file={}"
           fetch pretty -o saved "$API/?file={}"; cmp saved pretty; fetch pretty -o - "$API/?file={}" | cmp - pretty)sh");
  EXPECT_EQ(out, R"({"a b":[1.10,12345678901234567890123],"c":"\" \u00e9"}
{ "a": 1 }
{"a": 1}
{"a": 2}
[section]
key
)") << err;
}

TEST_F(printed_replies, to_head_are_the_headers) {
  run(R"sh(fetch abc -X HEAD "$API/{}?header=ETag:7")sh");
  EXPECT_EQ(out, "HTTP/1.1 200 Scripted\r\nETag:7\r\nContent-Length: 3\r\n\r\n") << err;
}

TEST_F(printed_replies, are_appended_to_a_descriptor_that_o_names) {
  run(R"sh(echo older >log; ln -s /dev/stdout link
           fetch a -o /dev/fd/1 "$API/{}" >>log; fetch b -o link "$API/{}" >>log
           printf '%s\n' c d | weir http -j1 -o /dev/fd/3 "$API/{}" 3>>log
           fetch e -o /dev/fd/3 "$API/{}?status=cut&size=9" 3>>log; fetch f -q -o /dev/stderr "$API/{}" 2>>log
           fetch g -o /dev/fd/9 "$API/{}"; echo $?; cat log)sh");
  EXPECT_EQ(out, "2\nolder\na\nb\ncdf") << err;
}

}  // namespace
