// Puts a store's requests into the script's words, and reads its answers.
//
// As it reads, it also writes `redo_`: requests that would bring back what this batch wrote, and the ends
// that it saw of other workers' items. The session sends those if the server loses the batch.

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <map>
#include <utility>

#include <weir/detail/backends.hpp>

#include "durable/backend.hpp"
#include "redis/store_session.hpp"
#include "redis/store_words.hpp"

namespace weir::detail::redis {
namespace {

// A history entry's origin is this and a process id.
std::string origin_prefix() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return std::string{host.data()} + ':';
}

// A killed worker keeps its lease for a while, and is most likely to be restarted where it ran.
bool has_died_here(const std::string& origin) {
  const std::string prefix = origin_prefix();
  return origin.starts_with(prefix) && kill(std::stoi(origin.substr(prefix.size())), 0) != 0 &&
         errno == ESRCH;
}

class store_backend final : public stored::backend {
 public:
  explicit store_backend(endpoint where) : session_(std::move(where)) {
    if (!session_.is_read_only()) read_history();
  }

  [[nodiscard]] bool is_shared() const noexcept override { return true; }
  [[nodiscard]] bool is_read_only() const noexcept override { return session_.is_read_only(); }
  [[nodiscard]] clock::duration round_trip() const noexcept override { return session_.round_trip(); }
  [[nodiscard]] bool holds_claims(stored::lease_epoch epoch) const noexcept override {
    return session_.holds_lease() && session_.epoch() == epoch;
  }

  std::vector<stored::history_entry> take_history() override { return std::move(earlier_history_); }

  [[nodiscard]] clock::time_point next_duty() const override {
    return is_read_only() ? clock::time_point::max() : session_.renewal_due();
  }

  void watch_claims(std::function<void(stored::lease_epoch)> on_lost) override {
    session_.watch_claims(std::move(on_lost));
  }

  void execute(std::span<stored::request> batch, const std::stop_token& closing) override {
    closing_ = closing;
    if (batch.empty()) session_.send({}, closing);
    while (!batch.empty()) batch = batch.subspan(execute_some(batch));
    if (std::exchange(must_sync_, false)) session_.sync(closing);
  }

 private:
  using kind = stored::claim_result::kind;

  // These may go through many items, so they have a script, or several, to themselves.
  static bool ends_a_script(const stored::request& next) noexcept {
    const auto* forgetting = std::get_if<stored::forget>(&next);
    return std::holds_alternative<stored::retry_failed>(next) || std::holds_alternative<stored::list>(next) ||
           (forgetting != nullptr && !forgetting->id);
  }

  std::size_t execute_some(std::span<stored::request> batch) {
    request_writer out;
    std::size_t taken = 0;
    for (bool is_last = false; !is_last;) {
      stored::request& next = batch[taken++];
      std::visit([&](const auto& request) { write(request, out); }, next);
      is_last = taken == batch.size() || out.is_full() || ends_a_script(next);
    }
    answer_reader in{session_.send(out.words, closing_)};
    for (stored::request& each : batch.first(taken)) {
      std::visit([&](auto& request) { read(request, in); }, each);
    }
    keep_redo();
    return taken;
  }

  void keep_redo() { session_.keep_for_recovery(std::exchange(redo_, {}).words); }

  /// Sends one more request, which is its own redo.
  template <class... Values>
  answer_reader go_on_with(const Values&... values) {
    keep_redo();
    redo_(values...);
    return answer_reader{session_.send(redo_.words, closing_)};
  }

  // The calls of a live worker count against its own rates, and not ours.
  void read_history() {
    using std::chrono::milliseconds;
    for (std::optional<std::int64_t> from = 0; from;) {
      answer_reader in{session_.send({"read_history", std::to_string(*from)}, {})};
      const clock::time_point now = clock::now();
      while (const std::optional<std::int64_t> age = in.optional_integer()) {
        stored::history_entry entry{.at = now - milliseconds{*age},
                                    .length = milliseconds{in.integer()},
                                    .cost = in.optional_integer(),
                                    .key = in.text()};
        const std::optional<std::string> leased_origin = in.optional_text();
        if (!leased_origin || has_died_here(*leased_origin)) earlier_history_.push_back(std::move(entry));
      }
      from = in.optional_integer();
    }
    std::ranges::sort(earlier_history_, {}, &stored::history_entry::at);
  }

  void redo_end(const stored::item_ref& item, item_state state, std::string_view error,
                std::string_view result) {
    redo_("restore_end", item, state, error, result, session_.mark());
  }
  void redo_end(const stored::item_ref& item, const record& ended) {
    redo_end(item, ended.state, ended.error, ended.result);
  }

  static void write_add(const stored::add& request, bool is_for_run, request_writer& out) {
    out("add", request.id, request.payload != request.id ? std::optional{request.payload} : std::nullopt,
        request.options.empty() ? std::nullopt : std::optional{request.options}, request.priority,
        is_for_run);
  }
  static void write(const stored::add& request, request_writer& out) {
    write_add(request, request.is_for_run, out);
  }
  void read(stored::add& request, answer_reader& in) {
    request.item = in.text();
    if (in.flag()) request.ended = in.item();
    write_add(request, false, redo_);
    if (request.ended) redo_end(request.item, *request.ended);
    must_sync_ = must_sync_ || !request.is_for_run;
  }

  static void write(const stored::claim& request, request_writer& out) {
    out("claim", request.most, request.must_see, request.max_crashes, request.crashes_to_run_alone,
        request.is_idle, request.calls_early, stored::crashed_too_often, request.takes_backlog,
        request.candidates.size());
    for (const stored::item_ref& each : request.candidates) out(each);
  }
  void read(stored::claim& request, answer_reader& in) {
    request.epoch = session_.epoch();
    while (const auto seen = in.optional_integer()) {
      const stored::item_ref& item = request.candidates.at(request.of_candidates.size());
      stored::claim_result& found = request.of_candidates.emplace_back();
      found.seen = static_cast<kind>(*seen);
      if (found.seen == kind::claimed) found.details = {.crashes = in.integer(), .progress = in.text()};
      if (found.seen == kind::ended) redo_end(item, found.details = in.item());
    }
    while (const auto seen = in.optional_integer()) {
      request.of_backlog.push_back(
          {.seen = static_cast<kind>(*seen), .item = in.text(), .details = in.item(), .options = in.text()});
    }
    request.is_deferred = in.flag();
  }

  void write(const stored::start& request, request_writer& out) {
    started_.insert_or_assign(std::string{request.id}, request.epoch);
    out("start", request.item, session_.worker_in(request.epoch));
  }
  void read(stored::start& request, answer_reader& in) const {
    request.is_accepted = in.flag() && session_.holds_lease();
  }

  void write(const stored::save_progress& request, request_writer& out) const {
    out("save_progress", request.item, session_.worker_in(request.epoch), request.bytes);
  }
  void read(stored::save_progress& request, answer_reader& in) {
    request.is_accepted = in.flag();
    if (request.is_accepted) redo_("restore_progress", request.item, request.bytes);
  }

  void write(const stored::finish& request, request_writer& out) {
    const auto started = started_.find(request.id);
    if (started != started_.end() && started->second == request.epoch) started_.erase(started);
    out("finish", request.item, session_.worker_in(request.epoch), request.state, request.error,
        request.result);
  }
  void read(stored::finish& request, answer_reader& in) {
    request.is_accepted = in.flag();
    if (!request.is_accepted) return;
    if (auto kept = in.optional_text()) request.result = std::move(kept);
    if (request.state == item_state::pending) return;
    redo_end(request.item, request.state, request.error,
             request.result ? *request.result : std::string_view{});
  }

  static void write(const stored::retry_failed& /*request*/, request_writer& /*out*/) {}
  void read(stored::retry_failed& /*request*/, answer_reader& /*in*/) {
    for (std::optional<std::int64_t> after = 0; after;) {
      after = go_on_with("retry", *after).optional_integer();
    }
    must_sync_ = true;
  }

  static void write(const stored::forget& request, request_writer& out) {
    request.id ? out("forget", *request.id) : out("time");
  }
  void read(stored::forget& request, answer_reader& in) {
    must_sync_ = true;
    if (request.id) {
      request.answer = in.flag() ? 1 : 0;
      if (request.answer != 0) redo_("forget", *request.id);
      return;
    }
    const std::int64_t ended_by = in.integer() - request.age.count();
    for (std::optional<std::int64_t> after = 0; after;) {
      answer_reader chunk = go_on_with("forget_ended_by", ended_by, *after);
      request.answer += static_cast<std::uint64_t>(chunk.integer());
      after = chunk.optional_integer();
    }
  }

  static void write(const stored::sync& /*request*/, request_writer& /*out*/) {}
  void read(stored::sync& /*request*/, answer_reader& /*in*/) { must_sync_ = true; }

  void write(const stored::history_entry& request, request_writer& out) const {
    out("add_history", request.length.count(), request.cost, request.key, origin_);
  }
  static void read(stored::history_entry& /*request*/, answer_reader& /*in*/) {}

  static void write(const stored::count& /*request*/, request_writer& out) { out("count"); }
  static void read(stored::count& request, answer_reader& in) {
    const auto next = [&] { return static_cast<std::uint64_t>(in.integer()); };
    request.answer = {next(), next(), next(), next()};
  }

  static void write(const stored::find& request, request_writer& out) { out("find", request.id); }
  static void read(stored::find& request, answer_reader& in) {
    if (in.flag()) request.answer = in.item();
  }

  static void write(const stored::list& request, request_writer& out) {
    constexpr std::int64_t beyond_any_item = std::int64_t{1} << 40;  // And well within Lua's numbers.
    const list_options& options = request.options;
    out("list", options.state ? static_cast<int>(*options.state) : -1,
        std::clamp<std::int64_t>(options.after.value_or(0), 0, beyond_any_item), stored::records_in_page,
        stored::bytes_in_page);
  }
  static void read(stored::list& request, answer_reader& in) {
    while (in.flag()) request.answer.records.push_back(in.item());
    request.answer.cursor = in.optional_integer();
  }

  // While its task is under way here, it speaks for that claim, and so not over a successor.
  void write(const stored::set_result& request, request_writer& out) const {
    const auto started = started_.find(request.id);
    out("set_result", request.id, request.bytes, request.only_if,
        started != started_.end() ? session_.worker_in(started->second) : "");
  }
  void read(stored::set_result& request, answer_reader& in) {
    if (in.flag()) redo_("set_result", request.id, request.bytes, request.only_if, "");
  }

  static void write(const stored::exchange& request, request_writer& out) {
    out("exchange", request.name, request.replaces, request.value);
  }
  void read(stored::exchange& request, answer_reader& in) {
    request.answer = in.optional_text();
    if (request.replaces) write(request, redo_);
  }

  store_session session_;
  const std::string origin_ = origin_prefix() + std::to_string(getpid());
  std::vector<stored::history_entry> earlier_history_;
  std::map<std::string, stored::lease_epoch, std::less<>> started_;  // By id, until they are finished.

  // Of the batch that is under way.
  std::stop_token closing_;
  request_writer redo_;
  bool must_sync_ = false;
};

}  // namespace
}  // namespace weir::detail::redis

namespace weir::detail::stored {

std::shared_ptr<backend> open_redis(std::string_view url, redis_options options) {
  return std::make_shared<redis::store_backend>(redis::endpoint{url, std::move(options)});
}

}  // namespace weir::detail::stored
