#include "http_shell.hpp"

namespace {

using nginx = http_shell;

TEST_F(nginx, is_trusted_only_with_its_certificate_and_for_its_name) {
  run(R"sh(start_nginx 'return 200 $uri;'; make_certificate other
           fetch a --cacert nginx.pem "$TLS/{}"; CURL_CA_BUNDLE=nginx.pem fetch b "$TLS/{}"
           { seq 8 | weir http -j8 --retries 2 --format json "$TLS/{}"
             fetch c --retries 2 --format json --cacert other.pem "$TLS/{}"
             fetch d --retries 2 --format json --cacert nginx.pem "${TLS/127.0.0.1/localhost}/{}"
           } | grep -c '"attempts":1,.*certificate')sh");
  EXPECT_EQ(out, "/a\n/b\n10\n") << err;
  EXPECT_THAT(err, HasSubstr("see --cacert"));
  EXPECT_THAT(err, HasSubstr("for another host"));
}

TEST_F(nginx, is_not_asked_with_a_damaged_certificate_file) {
  EXPECT_EQ(
      run(R"sh(start_nginx; sed 3d nginx.pem >damaged.pem; seq 9 | weir http --cacert damaged.pem "$TLS/{}")sh"),
      2);
  EXPECT_THAT(err, HasSubstr("cannot load the trusted certificates"));
  EXPECT_EQ(err.find("cannot load"), err.rfind("cannot load"));
}

TEST_F(nginx, gets_many_requests_on_one_http2_connection) {
  EXPECT_EQ(run(R"sh(start_nginx 'return 200 $uri;'
                     seq 300 | weir http -k -j32 --cacert nginx.pem "$TLS/{}" | cmp - <(seq -f /%g 300) &&
                     cut -d' ' -f2 <(cut -d' ' -f1,2 nginx.log | sort -u))sh"),
            0)
      << err;
  EXPECT_EQ(out, "HTTP/2.0\n");
}

TEST_F(nginx, loses_and_repeats_nothing_when_it_retires_connections) {
  EXPECT_EQ(run(R"sh(set -e; start_nginx 'keepalive_requests 50; return 200 $uri;'
                     for method in GET POST; do
                       seq 400 | weir http -k -j16 -X $method --cacert nginx.pem "$TLS/{}" | cmp - <(seq -f /%g 400)
                     done
                     await awk 'END { exit NR < 800 }' nginx.log; grep -c POST nginx.log)sh"),
            0)
      << err;
  EXPECT_EQ(out, "400\n");
}

TEST_F(nginx, without_http2_gets_requests_on_many_connections_at_once) {
  EXPECT_EQ(
      run(R"sh(port=$(free_port); start_nginx "listen 127.0.0.1:$port ssl; location / { proxy_pass $API; }"; seq 8 >ids
                     weir http -a ids -j8 --cacert nginx.pem "https://127.0.0.1:$port/{}?until=open" &
                     await awk 'END { exit NR < 8 }' API.log; touch open; wait $!)sh"),
      0)
      << err;
}

TEST_F(nginx, compresses_what_is_printed_and_saved) {
  EXPECT_EQ(run(R"sh(set -e; start_nginx 'gzip on; gzip_types *;'; seq 100000 >www/a
                     fetch a "$PLAIN/{}" | cmp - www/a
                     fetch a --cacert nginx.pem -o {} "$TLS/{}"; cmp a www/a
                     await awk 'END { exit NR < 2 }' nginx.log; awk '$6 > 300000 { exit 1 }' nginx.log)sh"),
            0)
      << err;
}

TEST_F(nginx, takes_a_folder_of_uploads) {
  EXPECT_EQ(run(R"sh(set -e; start_nginx 'dav_methods PUT; create_full_put_path on; client_max_body_size 0;'
                     mkdir in; touch in/empty; for n in 1 2 3 4 5 6; do head -c $((n * 400000)) /dev/urandom >"in/file $n"; done
                     find in -type f | weir http -T {} "$PLAIN/plain/"; diff -r in www/plain
                     find in -type f | weir http -T {} --cacert nginx.pem "$TLS/tls/{/}"; diff -r in www/tls)sh"),
            0)
      << err;
}

TEST_F(nginx, turns_down_a_large_upload_for_good) {
  run(R"sh(start_nginx 'dav_methods PUT;'; truncate -s 20M large
           for url in "$PLAIN/" "$TLS/"; do fetch large -T {} --retries 2 --format json --cacert nginx.pem "$url"; done |
             grep -c '"attempts":1,.*HTTP 413')sh");
  EXPECT_EQ(out, "2\n") << err;
}

TEST_F(nginx, with_limit_req_serves_every_item_in_the_end) {
  for (const std::string limit : {"burst=10 nodelay; limit_req_status 429", "burst=10 nodelay", ""}) {
    EXPECT_EQ(run("rm -f nginx.pid; start_nginx 'limit_req zone=twenty " + limit + R"sh(;'
                   for n in {1..16}; do echo $n >www/$n; done
                   seq 16 | weir http -k "$PLAIN/{}" | cmp - <(seq 16))sh"),
              0)
        << limit << err;
  }
}

TEST_F(nginx, takes_a_client_certificate) {
  run(R"sh(make_certificate me; make_certificate other; cat me.pem me.key >both.pem
           openssl pkey -in me.key -aes128 -passout pass:sesame -out locked.key
           start_nginx 'ssl_client_certificate me.pem; ssl_verify_client on; location / { return 200 $uri; }'
           show() { fetch "$1" --cacert nginx.pem "${@:2}" "$TLS/{}" || echo $?; }
           { show a --cert me.pem --key me.key; show b --cert both.pem; show c --cert me.pem:sesame --key locked.key
             show d; show e --cert me.pem; show f --cert me.pem --key other.key; show g --cert me.pem --key locked.key
           } | xargs)sh");
  EXPECT_EQ(out, "/a /b /c 1 2 2 2\n") << err;
}

TEST_F(nginx, is_trusted_through_ssl_cert_dir) {
  run(R"sh(start_nginx 'return 200 $uri;'; mkdir trusted; cp nginx.pem trusted; openssl rehash trusted
           SSL_CERT_DIR=trusted fetch a "$TLS/{}")sh");
  EXPECT_EQ(out, "/a\n") << err;
}

}  // namespace
