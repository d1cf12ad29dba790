#!/usr/bin/env bash
# Makes the states in this folder, with the command of release 1.0.0. Usage: make.sh WEIR_1_0_0 API_SERVER
set -uo pipefail
here=$(cd "$(dirname "$0")" && pwd)
export API_SERVER=$2
# shellcheck source=tests/http/servers.sh
source "$here/../../http/servers.sh"
cd "$(mktemp -d)" || exit
weir=$1
await_status() { until "$weir" status "$1" 2>/dev/null | grep -q "$2"; do sleep 0.05; done; }

# Killed while row 3 runs. Row 2 has failed, and the long output of row 4 waits for its turn.
printf 'id;Name\r\n1;Ann\r\n2;"Lee; Bo"\r\n3;Cy\r\n4;Di\r\n' >people.csv
# shellcheck disable=SC2016
work='echo "$1" >> ran; [ ! -e hold$1 ] || sleep 100; [ ! -e bad$1 ] && printf "%$(($1 == 4 ? 70000 : 1))s\n" "$2"'
touch bad2 hold3
"$weir" run -k -a people.csv --state table.db -- sh -c "$work" _ '{.id}' '{.name}' &
await_status table.db '2 succeeded, 1 failed'
kill -9 $!

# Killed while the POST for b is under way.
start_api API
printf 'a\nb\n' | "$weir" http -j1 --state posts.db -d x "$API/{}?only=/b&status=hang" &
until grep -q /b API.log; do sleep 0.05; done
kill -9 $!
wait $!

tar --owner=0 --group=0 -czf "$here/states.tar.gz" table.db table.db-wal posts.db posts.db-wal
