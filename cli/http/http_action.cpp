#include "http/http_action.hpp"

#include <chrono>
#include <cstdint>
#include <functional>
#include <utility>

#include <fmt/core.h>
#include <asio/steady_timer.hpp>
#include <asio/this_coro.hpp>
#include <asio/use_awaitable.hpp>

#include "http/curl_command.hpp"
#include "http/json_line.hpp"
#include "http/syntax.hpp"
#include "http/urls.hpp"
#include "http/verbose.hpp"
#include "input/url_parts.hpp"
#include "output/live_line.hpp"

namespace cli {
namespace {

using weir::http::meaning;

constexpr int hopeless_streak = 10;
constexpr std::chrono::milliseconds brief_refusal{600};

/// For conditions that are rarely waited for. Returns whether it came to hold before a stop.
asio::awaitable<bool> wait_until(std::function<bool()> holds, const std::stop_token& stop) {
  asio::steady_timer timer{co_await asio::this_coro::executor};
  while (!holds()) {
    if (stop.stop_requested()) co_return false;
    timer.expires_after(std::chrono::milliseconds{5});
    co_await timer.async_wait(asio::use_awaitable);
  }
  co_return true;
}

/// For a host that has served nothing so far: waits for the requests under way. If those are slow it counts
/// as up, which loses no item and frees the slot.
asio::awaitable<bool> turns_out_up(const host_state& host, const std::stop_token& stop) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{5};
  const std::uint64_t last = host.last_request();
  const std::function<bool()> is_decided = [&] {
    return host.is_up || !host.is_serving_any_up_to(last) || std::chrono::steady_clock::now() > deadline;
  };
  const bool has_waited = co_await wait_until(is_decided, stop);
  co_return has_waited && (host.is_up || host.is_serving_any_up_to(last));
}

/// Whether the reply means a wait if its host is up, and a failure if not.
bool depends_on_host(const verdict& if_up, const reply& got) noexcept {
  const meaning means = if_up.judged.means;
  return !if_up.rule && (means == meaning::outage ||
                         (means == meaning::throttle && got.status == 503 && !if_up.judged.wait));
}

request with_headers(request asked, const std::vector<std::string>& lines) {
  for (const std::string& line : lines) {
    std::erase_if(asked.headers,
                  [&](const std::string& typed) { return is_header(typed, header_name(line)); });
  }
  asked.headers.insert(asked.headers.end(), lines.begin(), lines.end());
  return asked;
}

}  // namespace

http_action::http_action(http_run& run, const item& input, request asked)
    : run_(run), input_(input), asked_(std::move(asked)) {
  if (run.pages.by != paging::style::none || run.pages.each) pages_.emplace(run.pages, asked_);
}

http_action::~http_action() {
  part_.reset();
  hold_part();
}

std::string http_action::describe() const { return curl_command(run_.options, run_.settings(), asked()); }

std::vector<destination> http_action::destinations() const {
  std::vector<destination> replaced;
  if (asked_.output && !run_.settings().output_descriptor) {
    replaced.push_back({.is_file = true, .name = *asked_.output});
  }
  if (asked_.url_names_upload) replaced.push_back({.is_file = false, .name = normalized_url(asked_.url)});
  return replaced;
}

void http_action::resume_at(std::string_view next_page) {
  if (run_.pages.by == paging::style::none) throw item_error("an earlier run began it with a paging flag");
  pages_->go_to(next_page);
}

// The host that was asked or, given its reply, the one that answered.
std::string http_action::host_name(const reply* got) const try {
  const bool was_redirected = got != nullptr && !got->redirected_to.empty();
  if (run_.requests.has_one_host() && !was_redirected && asked().is_trusted) return {};
  std::string name = host_part(was_redirected ? got->redirected_to : asked().url);
  return run_.requests.has_one_host() && name == host_part(asked_.url) ? "" : name;
} catch (const item_error&) {
  return "(no host)";
}

asio::awaitable<weir::result<void>> http_action::perform(attempt& made, std::stop_token stop) {
  auto sending = run_.headers ? send_with_fresh_headers(made, stop) : send(asked(), made.out, stop);
  const reply got = co_await std::move(sending);
  made.http_status = got.status;
  if (made.wants_headers) {
    for (const auto& [name, value] : got.headers()) made.headers.emplace_back(name, value);
  }

  host_state& host = run_.hosts[host_name(&got)];
  verdict found = judge(got, made.out, may_be_outage(got, host));
  if (!host.is_up && depends_on_host(found, got)) {
    const bool is_up = co_await turns_out_up(host, stop);
    if (!is_up) found = judge(got, made.out, false);
  }
  // A lone 503 among successes is more likely a fault than a limit, and should not slow the other items.
  const bool is_bare_503 = found.judged.guessed_wait.has_value();
  const bool is_lone = !std::exchange(host.last_gave_bare_503, is_bare_503) && made.number == 1;
  if (is_bare_503 && is_lone && run_.limits.retries > 0) found = judge(got, made.out, false);
  if (host.refuses_for_long) found.judged.guessed_wait.reset();
  made.quotas = std::move(found.judged.quotas);
  if (!found.is_success()) co_return fail(std::move(found), got, made);

  host.is_up = true;
  halt_if_hopeless(found, got, {}, made);
  co_return succeed(got, made);
}

asio::awaitable<reply> http_action::send(const request& sent, spool& body, const std::stop_token& stop) {
  transfer work{run_.settings(), sent, body, part_,
                [&](const reply& got) { return judge(got, body, true).is_success(); }};
  host_state& host = run_.hosts[host_name(nullptr)];
  const std::uint64_t number = host.begin_request();
  co_await run_.client.run(work, stop);
  host.end_request(number);
  hold_part();
  reply got = work.take_reply();
  if (!got.exchange.empty()) show(got);
  co_return got;
}

// A request whose credentials are rejected was not acted on, so it goes again with newer ones.
asio::awaitable<reply> http_action::send_with_fresh_headers(attempt& made, const std::stop_token& stop) {
  constexpr int most_sendings = 3;
  header_command& command = *run_.headers;
  const std::function<bool()> is_ready = [&] { return command.is_ready(); };
  reply got{.error = "stopped"};
  std::uint64_t version = 0;
  for (int sendings = 0; sendings < most_sendings; ++sendings) {
    const bool has_headers = co_await wait_until(is_ready, stop);
    if (!has_headers || std::exchange(version, command.version()) == command.version()) break;
    const request sent = with_headers(asked(), command.headers());
    made.out = spool{};
    got = co_await send(sent, made.out, stop);
    const verdict found = judge(got, made.out, true);
    if (found.is_success()) command.note_accepted(version);
    if (!found.rejects_credentials() || !found.judged.may_resend) co_return got;
    command.note_rejected(version);
  }
  if (!command.failure().empty()) made.halt = {.reason = command.failure(), .whole_run = true};
  co_return got;
}

void http_action::show(const reply& got) const {
  const std::string lines = run_.secrets.masked(input_, masked_exchange(got.exchange));
  for (std::string_view rest = lines; !rest.empty();) run_.show_exchange(std::string{take_until(rest, "\n")});
}

// Any number of items may wait for a retry, but only so many files can be open.
void http_action::hold_part() noexcept {
  if (std::exchange(holds_part_, false)) --run_.open_parts;
  if (run_.open_parts >= run_.limits.jobs) part_.reset();
  holds_part_ = part_.has_value();
  if (holds_part_) ++run_.open_parts;
}

verdict http_action::judge(const reply& got, const spool& body, bool is_host_up) const {
  return judge_reply(got, body, run_.settings(), run_.rules, is_host_up);
}

// An outage begins by breaking the connections that are open. But if one item's breaks again and again while
// no other's does, the fault is that item's.
bool http_action::may_be_outage(const reply& got, host_state& host) {
  if (got.error.empty()) {
    host.note_reply();
    has_lost_connection_ = false;
  }
  if (got.connection == connection_fault::none) return true;
  const bool is_widespread = host.note_lost_connection(input_.number);
  return got.connection == connection_fault::not_made || !std::exchange(has_lost_connection_, true) ||
         is_widespread;
}

weir::result<void> http_action::succeed(const reply& got, attempt& made) {
  if (asked_.output) {
    made.out = spool{};
    return {};
  }
  // What `--ok-on` lets pass is no page, and may repeat a secret as any failure may.
  const bool is_page = is_success(*got.status);
  if (!is_page && run_.pages.each) made.out = spool{};
  if (!is_page) mask_body(made);
  if (is_page && run_.pages.by == paging::style::none) mention_more_pages(got, made.out);
  try {
    if (is_page && pages_ && pages_->turn(got, made.out)) {
      made.next_page =
          pages_->position([&](std::string_view text) { return run_.secrets.masked(input_, text) != text; });
    }
  } catch (const item_error& unusable) {
    mask_body(made);
    return weir::fail_permanently(unusable.what());
  }
  if (run_.prints_json_as_line && !run_.pages.each) {
    if (std::optional<spool> line = json_on_one_line(made.out)) made.out = *std::move(line);
  }
  return {};
}

void http_action::mention_more_pages(const reply& got, const spool& body) {
  if (run_.replies_to_search == 0) return;
  --run_.replies_to_search;
  constexpr std::uint64_t largest_body_searched = std::uint64_t{4} << 20;
  const spool nothing;
  const json_body json{body.size() <= largest_body_searched ? body : nothing};
  const page_signs signs{got, json.root(), run_.pages};
  const std::optional<bool> has_more = signs.has_more();
  const std::optional<std::string> token = signs.token_field();
  const bool has_link = signs.next_link().has_value();
  if (!has_more.value_or(has_link || token)) return;
  run_.replies_to_search = 0;
  run_.say(fmt::format("a reply has more pages, which were not fetched; add {}",
                       has_link ? "--paginate" : "--cursor NAME=" + token.value_or(".PATH")));
}

weir::result<void> http_action::fail(verdict found, const reply& got, attempt& made) {
  // Where items bring their own accounts, one that is refused says nothing of the others.
  if (found.judged.means == meaning::halt && run_.secrets.vary_by_item() && !run_.limits.per) {
    found.judged.means = meaning::failure;
  }
  const std::optional<halt_request> earlier = made.halt;
  const std::string body = mask_body(made);
  weir::result<void> failed = report_failure(found, got, body, run_.settings(), asked(), made);
  halt_if_hopeless(found, got, made.was_throttled ? made.throttle_reason : failed.error().message(), made);
  if (earlier) made.halt = earlier;
  return failed;
}

void http_action::halt_if_hopeless(const verdict& found, const reply& got, const std::string& reason,
                                   attempt& made) {
  using sign = hopeless_signs::sign;
  sign seen = sign::none;
  if (found.rejects_credentials() && (run_.limits.per || !run_.secrets.vary_by_item())) {
    seen = sign::unauthorized;
  }
  if (got.status == 503 && depends_on_host(found, got)) seen = sign::unavailable;
  if (got.connection == connection_fault::not_made && got.redirected_to.empty() &&
      found.judged.means != meaning::outage) {
    // Whoever asks for retries may be waiting for the server to start.
    if (!got.is_error_final && made.number <= run_.limits.retries) return;
    seen = sign::no_connection;
  }
  const hopeless_signs::streak streak =
      run_.signs.note(run_.limits.per ? made.key + ' ' + host_name(nullptr) : made.key, seen);
  const auto age = std::chrono::steady_clock::now() - streak.began;
  if (seen == sign::unavailable && age > brief_refusal) run_.hosts[host_name(&got)].refuses_for_long = true;

  if (made.halt) return;
  if (made.was_throttled && made.retry_after > run_.limits.max_pause) {
    made.halt = {.reason = "the server asks for a longer wait than --max-pause: " + reason,
                 .come_back = made.retry_after};
  } else if (seen == sign::unauthorized && streak.length >= hopeless_streak) {
    made.halt = {.reason = "ten requests in a row were not authorized, so check the credentials: " + reason};
  } else if (seen == sign::no_connection && streak.length >= hopeless_streak) {
    made.halt = {.reason = "ten items in a row got no connection: " + reason};
  } else if (seen == sign::unavailable && age >= run_.limits.server_wait) {
    made.halt = {.reason = fmt::format("the server has served nothing for {} (--server-wait): {}",
                                       spoken(run_.limits.server_wait), reason)};
  }
}

// It is masked in memory, so a huge one is dropped.
std::string http_action::mask_body(attempt& made) const {
  constexpr std::uint64_t largest_body = std::uint64_t{16} << 20;
  std::string text =
      made.out.size() <= largest_body ? run_.secrets.masked(input_, made.out.head(largest_body)) : "";
  made.out = spool{};
  made.out.append(text);
  return text;
}

}  // namespace cli
