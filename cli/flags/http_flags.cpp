#include "flags/http_flags.hpp"

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <string_view>

#include "flags/batch_flags.hpp"
#include "flags/quantities.hpp"

namespace cli {
namespace {

/// A number of bytes, or with K, M, G or T of their powers of 1,024.
std::uint64_t parse_byte_size(word text) {
  std::uint64_t count = 0;
  const char* const end = text.data() + text.size();
  const std::from_chars_result parsed = std::from_chars(text.data(), end, count);
  const std::string_view unit{parsed.ptr, end};
  const std::size_t at =
      unit.size() == 1 ? std::string_view{"bBkKmMgGtT"}.find(unit) : std::string_view::npos;
  const std::size_t shift = at == std::string_view::npos ? 0 : at / 2 * 10;
  if (parsed.ec != std::errc{} || (!unit.empty() && at == std::string_view::npos) ||
      count > std::numeric_limits<std::uint64_t>::max() >> shift) {
    throw std::invalid_argument("must be a size such as 5000, 200K, 10M or 2G, not '" + text + "'");
  }
  return count << shift;
}

void add_paging_flags(CLI::App& command, paging_options& chosen) {
  heading pages{command, "Pages"};
  pages.flag("--paginate", chosen.follows_links, "Follow the next link, in the Link header or the body");
  pages
      .value("--cursor", "NAME=.PATH", "Get the next page by sending the reply's .PATH as NAME",
             chosen.cursor)
      .once();
  pages.value("--page", "NAME", "Count pages in the parameter NAME", chosen.page).once();
  pages.value("--offset", "NAME", "Count records in the parameter NAME", chosen.offset).once();
  pages.value("--each", ".PATH", "Print each element of that array on a line", chosen.each).once();
  pages.value("--max-pages", "N", "End an item after N pages",
              [&](word n) { chosen.max_pages = parse_count(n, 1); });
}

}  // namespace

void add_http_flags(CLI::App& command, batch_options& chosen, http_options& http) {
  heading sent{command, "Request"};
  sent.value("-X,--request", "METHOD", "The method (default GET, or as the body implies)", http.method);
  sent.value("-H,--header", "LINE|@FILE", "Add a header, or each line of FILE; repeatable", http.headers);
  sent.value("-d,--data", "BODY|@FILE", "POST form data; repeatable", http.data);
  sent.value("--json", "BODY|@FILE", "POST JSON", http.json).once();
  sent.value("-F,--form", "NAME=[@]VALUE", "POST a multipart field, or with @ a file; repeatable", http.form);
  sent.value("-T,--upload-file", "FILE", "PUT a file", http.upload).once();

  heading access{command, "Credentials"};
  const declared_flag user =
      access.value("-u,--user", "USER:PASSWORD", "Log in with Basic authentication", http.user);
  access
      .value("--header-command", "CMD", "Add the headers that CMD prints; rerun it after a 401",
             http.header_command)
      .once();
  access
      .value("--aws-sigv4", "PROVIDER", "Sign with the key of -u, as in aws:amz:REGION:SERVICE",
             http.aws_sigv4)
      .needs(user);
  const declared_flag cert =
      access.value("--cert", "FILE[:PASSWORD]", "Show this client certificate", http.cert);
  access.value("--key", "FILE", "Its private key, if that has its own file", http.key).needs(cert);
  access.value("--cacert", "FILE", "Trust only these certificates", http.cacert);

  heading received{command, "Reply"};
  received.value("-o,--output", "FILE", "Save the body instead of printing it", http.output).once();
  received.flag("-L,--location", http.follows_redirects, "Follow redirects");
  received.value("--max-filesize", "SIZE", "Fail an item whose body is larger, such as 10M",
                 [&](word size) { http.max_filesize = parse_byte_size(size); });
  received.flag("-v,--verbose", http.is_verbose, "Show the headers of each request and reply");
  add_paging_flags(command, http.paging);

  add_batch_flags(command, chosen);
  heading failures{command, "Failures"};
  failures.value("--stall-timeout", "D", "Fail an attempt that gets no data for D (default 10m)",
                 [&](word length) { http.stall_timeout = parse_duration(length); });
  failures.flag("--retry-all-methods", http.retries_all_methods,
                "Repeat even a POST that may have taken effect");
  failures.value("--server-wait", "D", "Stop when the server has been away for D (default 5m)",
                 [&](word length) { chosen.limits.server_wait = parse_duration(length); });
  failures.value("--max-pause", "D", "Stop if the server asks for a longer wait (default 1h)",
                 [&](word length) { chosen.limits.max_pause = parse_duration(length); });
}

const char* const http_help =
    R"(Examples:
  weir http -a ids.txt --state users.db 'https://api.example.com/users/{}' >> users.jsonl
  weir http -a urls.txt -L -o 'downloads/{/}' --state downloads.db
  weir http --paginate --each . ::: https://api.example.com/repos/weir/issues
  ls *.pdf | weir http -j2 -T {} 'https://files.example.com/inbox/{/}'
  weir http -a people.csv --json '{"name": "{.name}"}' https://api.example.com/people

Without a URL, each item is a URL. Each successful body is printed, and JSON takes one line.
weir keeps to the quotas that replies state, slows down when refused, and waits out an outage.
--retries covers timeouts, network errors, 408 and most 5xx, but not a POST that may have taken effect.
)";

}  // namespace cli
