#pragma once

// What `--help` says around the lists of flags.

namespace cli::help {

inline constexpr const char* overview = R"(Examples:
  find . -name '*.log' | weir run -j4 -- gzip {}
  weir http -a ids.txt --rate 20/s --state users.db 'https://api.example.com/users/{}'
  weir status users.db --failed

`weir run --help` and `weir http --help` list the flags.)";

inline constexpr const char* run =
    R"(COMMAND starts directly, never through a shell. Without a placeholder, the item is appended.

Examples:
  find . -name '*.log' | weir run -j4 -- gzip {}
  weir run -a hosts.txt --timeout 10s --retries 2 --tag -- ping -c1
  weir run -a photos.csv --state photos.db -- convert {.file} -resize {.size} small/{.file}
  ls *.txt | weir run -k -- sh -c 'wc -l < "$1"' _ {}
)";

inline constexpr const char* http =
    R"(Without a URL, each item is one. A 429 pauses the run, slows it and is tried again, for 20 attempts.
--retries covers 408, 5xx, network errors and timeouts.

Examples:
  weir http -a ids.txt --rate 20/s --state users.db 'https://api.example.com/users/{}' >> users.jsonl
  weir http -a urls.txt -L -o 'downloads/{/}' --state downloads.db
  ls *.pdf | weir http -j2 -T {} 'https://files.example.com/inbox/{/}'
  weir http -a people.csv --json '{"name": "{.name}"}' https://api.example.com/people
)";

inline constexpr const char* items = R"(
Placeholders:
  {}   the item        {/}   its base name    {//}     its folder
  {.}  no extension    {/.}  both             {#}      its number, from 1
  {+}  in a URL, the item with its slashes    {.name}  a CSV column or JSON field

Durations are 250ms, 2s, 5m or 1h. A bare number is seconds.

Ctrl-C lets running items finish, and a second one stops them. With --state, the same line does
what is left and prints only that, so append with >>. After a crash, a few items may run twice.

Exit codes:
  0  all succeeded     2  bad usage or input      126, 127  cannot run, or not found
  1  some failed       3  weir could not go on    130, 143  interrupted)";

inline constexpr const char* status =
    R"(STATE is a file or a redis:// URL, as given to --state. A run may be using it.
It knows only the items that have been read, so more may be left than are pending.

Examples:
  weir status users.db
  weir status users.db --failed | weir http 'https://api.example.com/v2/users/{}'
  weir status users.db --format json)";

}  // namespace cli::help
