# shellcheck shell=bash
# Starts servers on loopback, in the current folder, for a script that sources this. They end with the script.
# API_SERVER is the path of weir_test_api.

unset {http,https,all,no}_proxy {HTTP,HTTPS,ALL,NO}_PROXY CURL_CA_BUNDLE SSL_CERT_FILE SSL_CERT_DIR
PATH=$PATH:/usr/sbin

# Moves to a new folder, which is removed when the script ends.
enter_scratch_folder() {
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch" || exit
}

# start_api NAME [OPTION...] puts the server's URL in the variable NAME, its log in NAME.log and its process in NAME.pid.
start_api() {
  rm -f "$1.port" "$1.log"
  "$API_SERVER" --log "$1.log" "${@:2}" >"$1.port" &
  until [[ -s $1.port ]]; do
    kill -0 $! || return
    sleep 0.01
  done
  printf -v "$1" 'http://127.0.0.1:%s' "$(<"$1.port")"
  echo $! >"$1.pid"
}

# Prints a port on which nothing listens.
free_port() {
  local port
  read -r port < <(exec "$API_SERVER")
  kill $!
  wait $! || true
  echo "$port"
}

make_certificate() {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=weir-test \
    -addext subjectAltName=IP:127.0.0.1 -keyout "$1.key" -out "$1.pem" 2>/dev/null
}

# start_nginx [DIRECTIVES] serves the folder www at $PLAIN and, with HTTP/2 and the certificate nginx.pem, at $TLS.
# Each line of nginx.log is CONNECTION PROTOCOL METHOD PATH STATUS BYTES.
start_nginx() {
  mkdir -p www
  make_certificate nginx
  for _ in 1 2 3; do # Another process may take a port first.
    PLAIN=http://127.0.0.1:$(free_port) TLS=https://127.0.0.1:$(free_port)
    nginx_configuration "${1:-}" >nginx.conf
    setpriv --pdeathsig KILL nginx -e nginx.err -p "$PWD" -c nginx.conf &
    while kill -0 $! 2>/dev/null; do
      [[ ! -s nginx.pid ]] || return 0
      sleep 0.01
    done
  done
  cat nginx.err >&2
  return 1
}

nginx_configuration() {
  cat <<END
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  log_format brief '\$connection \$server_protocol \$request_method \$uri \$status \$body_bytes_sent';
  access_log nginx.log brief;
  $(printf '%s_temp_path nginx.tmp; ' client_body proxy fastcgi uwsgi scgi)
  limit_req_zone \$server_port zone=twenty:1m rate=20r/s;
  server {
    listen ${PLAIN#*//};
    listen ${TLS#*//} ssl http2;
    ssl_certificate nginx.pem;
    ssl_certificate_key nginx.key;
    root www;
    $1
  }
}
END
}
