#include "flags/http_flags.hpp"

#include "flags/batch_flags.hpp"
#include "flags/quantities.hpp"

namespace cli {

void add_http_flags(CLI::App& command, batch_options& chosen, http_options& http) {
  heading sent{command, "Request"};
  sent.value("-X,--request", "METHOD", "The method", http.method);
  sent.value("-H,--header", "LINE|@FILE", "A header; repeatable", http.headers);
  sent.value("-u,--user", "USER:PASSWORD", "Basic authentication", http.user);
  sent.value("-d,--data", "BODY", "POST form data; repeatable", http.data);
  sent.value("--json", "BODY", "POST JSON", http.json);
  sent.value("-F,--form", "NAME=[@]VALUE", "POST a multipart field, or with @ a file; repeatable", http.form);
  sent.value("-T,--upload-file", "FILE", "PUT a file", http.upload);
  sent.value("-o,--output", "FILE", "Save the body", http.output);
  sent.flag("-L,--location", http.follows_redirects, "Follow redirects");
  sent.value("--cacert", "FILE", "Trust these certificates", http.cacert);
  add_batch_flags(command, chosen);
  heading failures{command, "Failures"};
  failures.flag("--retry-all-methods", http.retries_all_methods, "Send a POST or PATCH again too");
  failures.value("--max-pause", "D", "Fail an item that is told to wait longer (default 1h)",
                 [&](word length) { chosen.limits.max_pause = parse_duration(length); });
}

const char* const http_help =
    R"(Without a URL, each item is one. A 429 pauses the run, slows it and is tried again, for 20 attempts.
--retries covers 408, 5xx, network errors and timeouts.

Examples:
  weir http -a ids.txt --rate 20/s --state users.db 'https://api.example.com/users/{}' >> users.jsonl
  weir http -a urls.txt -L -o 'downloads/{/}' --state downloads.db
  ls *.pdf | weir http -j2 -T {} 'https://files.example.com/inbox/{/}'
  weir http -a people.csv --json '{"name": "{.name}"}' https://api.example.com/people
)";

}  // namespace cli
