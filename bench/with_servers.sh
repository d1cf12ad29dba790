# shellcheck shell=bash
# Source it in a script whose arguments begin with WEIR API_SERVER. It takes those two, and moves to a scratch folder.
# shellcheck source=bench/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=tests/http/servers.sh
source "$(dirname "$0")/../tests/http/servers.sh"

# shellcheck disable=SC2034 # It is for the script that sources this.
weir=$(realpath "$1")
API_SERVER=$(realpath "$2")
shift 2
enter_scratch_folder
