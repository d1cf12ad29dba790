// Puts a store's requests into the script's words, and reads its answers.

#include <algorithm>
#include <cstddef>
#include <map>
#include <type_traits>
#include <utility>

#include <weir/detail/backends.hpp>

#include "durable/backend.hpp"
#include "redis/store_session.hpp"

namespace weir::detail::redis {
namespace {

// Redis serves nobody else while a script runs.
constexpr std::size_t most_words_in_script = 1500;
constexpr std::size_t most_bytes_in_script = std::size_t{4} << 20;

class request_writer {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (append(values), ...);
  }

  [[nodiscard]] bool is_full() const noexcept {
    return words.size() >= most_words_in_script || bytes_ >= most_bytes_in_script;
  }

  command words;

 private:
  template <class Value>
  void append(const Value& value) {
    if constexpr (std::is_convertible_v<Value, std::string_view>) {
      bytes_ += words.emplace_back(value).size();
    } else if constexpr (std::is_scalar_v<Value>) {
      words.push_back(std::to_string(static_cast<std::int64_t>(value)));
    } else {
      append(value.has_value());
      if (value) append(*value);
    }
  }

  std::size_t bytes_ = 0;
};

class answer_reader {
 public:
  explicit answer_reader(std::vector<reply> answers) noexcept : answers_(std::move(answers)) {}

  std::int64_t integer() { return next().integer; }
  std::string text() { return std::move(next().text); }

  std::optional<std::int64_t> optional_integer() {
    return skip_nil() ? std::nullopt : std::optional{integer()};
  }
  std::optional<std::string> optional_text() { return skip_nil() ? std::nullopt : std::optional{text()}; }

  record item() {
    record read{.id = text()};
    read.payload = optional_text().value_or(read.id);
    read.state = static_cast<item_state>(integer());
    read.result = text();
    read.error = text();
    read.crashes = integer();
    read.is_from_earlier_run = integer() != 0;
    return read;
  }

 private:
  reply& next() { return answers_.at(at_++); }

  bool skip_nil() {
    const bool is_nil = answers_.at(at_).type == reply::kind::nil;
    if (is_nil) ++at_;
    return is_nil;
  }

  std::vector<reply> answers_;
  std::size_t at_ = 1;  // After the status.
};

class store_backend final : public stored::backend {
 public:
  explicit store_backend(endpoint where) : session_(std::move(where)) {}

  [[nodiscard]] bool is_shared() const noexcept override { return true; }
  [[nodiscard]] bool is_read_only() const noexcept override { return session_.is_read_only(); }

  [[nodiscard]] clock::time_point next_duty() const override {
    return is_read_only() ? clock::time_point::max() : session_.renewal_due();
  }

  void watch_claims(std::function<void(stored::lease_epoch)> on_lost) override {
    session_.watch_claims(std::move(on_lost));
  }

  void execute(std::span<stored::request> batch, const std::stop_token& closing) override {
    if (batch.empty()) session_.send({}, closing);
    while (!batch.empty()) batch = batch.subspan(execute_some(batch, closing));
  }

 private:
  using kind = stored::claim_result::kind;

  std::size_t execute_some(std::span<stored::request> batch, const std::stop_token& closing) {
    request_writer out;
    std::size_t taken = 0;
    for (bool is_last = false; !is_last;) {
      stored::request& next = batch[taken++];
      std::visit([&](const auto& request) { write(request, out); }, next);
      is_last = taken == batch.size() || out.is_full() ||
                std::holds_alternative<stored::retry_failed>(next) ||
                std::holds_alternative<stored::list>(next);
    }
    answer_reader in{session_.send(out.words, closing)};
    for (stored::request& each : batch.first(taken)) {
      std::visit([&](auto& request) { read(request, in); }, each);
    }

    while (const std::optional<std::int64_t> after = std::exchange(retried_up_to_, std::nullopt)) {
      retried_up_to_ =
          answer_reader{session_.send({"retry", std::to_string(*after)}, closing)}.optional_integer();
    }
    return taken;
  }

  static void write(const stored::add& request, request_writer& out) {
    const bool differs = request.payload != request.id;
    out("add", request.id, differs ? std::optional{request.payload} : std::nullopt, request.is_for_run);
  }
  static void read(stored::add& request, answer_reader& in) {
    request.item = in.text();
    if (in.integer() != 0) request.ended = in.item();
  }

  static void write(const stored::claim& request, request_writer& out) {
    out("claim", request.most, request.must_see, request.max_crashes, stored::crashed_too_often,
        request.takes_backlog, request.candidates.size());
    for (const stored::item_ref& each : request.candidates) out(each);
  }
  void read(stored::claim& request, answer_reader& in) const {
    request.epoch = session_.epoch();
    while (const auto seen = in.optional_integer()) {
      stored::claim_result& sighted = request.of_candidates.emplace_back();
      sighted.seen = static_cast<kind>(*seen);
      if (sighted.seen == kind::claimed) sighted.details.crashes = in.integer();
      if (sighted.seen == kind::ended) sighted.details = in.item();
    }
    while (const auto seen = in.optional_integer()) {
      request.of_backlog.push_back(
          {.seen = static_cast<kind>(*seen), .item = in.text(), .details = in.item()});
    }
  }

  void write(const stored::start& request, request_writer& out) {
    started_.insert_or_assign(std::string{request.id}, request.epoch);
    out("start", request.item, session_.worker_in(request.epoch));
  }
  void read(stored::start& request, answer_reader& in) const {
    request.is_accepted = in.integer() != 0 && session_.holds_lease();
  }

  void write(const stored::finish& request, request_writer& out) {
    const auto started = started_.find(request.id);
    if (started != started_.end() && started->second == request.epoch) started_.erase(started);
    out("finish", request.item, session_.worker_in(request.epoch), request.state, request.error,
        request.result);
  }
  static void read(stored::finish& request, answer_reader& in) {
    request.is_accepted = in.integer() != 0;
    if (!request.is_accepted) return;
    if (auto kept = in.optional_text()) request.result = std::move(kept);
  }

  static void write(const stored::retry_failed& /*request*/, request_writer& out) { out("retry", 0); }
  void read(stored::retry_failed& /*request*/, answer_reader& in) { retried_up_to_ = in.optional_integer(); }

  static void write(const stored::count& /*request*/, request_writer& out) { out("count"); }
  static void read(stored::count& request, answer_reader& in) {
    const auto next = [&] { return static_cast<std::uint64_t>(in.integer()); };
    request.answer = {next(), next(), next(), next()};
  }

  static void write(const stored::find& request, request_writer& out) { out("find", request.id); }
  static void read(stored::find& request, answer_reader& in) {
    if (in.integer() != 0) request.answer = in.item();
  }

  static void write(const stored::list& request, request_writer& out) {
    constexpr std::int64_t beyond_any_item = std::int64_t{1} << 40;  // And well within Lua's numbers.
    const list_options& options = request.options;
    out("list", options.state ? static_cast<int>(*options.state) : -1,
        std::clamp<std::int64_t>(options.after.value_or(0), 0, beyond_any_item), stored::records_in_page,
        stored::bytes_in_page);
  }
  static void read(stored::list& request, answer_reader& in) {
    while (in.integer() != 0) request.answer.records.push_back(in.item());
    request.answer.cursor = in.optional_integer();
  }

  // While its task is under way here, it speaks for that claim, and so not over a successor.
  void write(const stored::set_result& request, request_writer& out) const {
    const auto started = started_.find(request.id);
    out("set_result", request.id, request.bytes, request.only_if,
        started != started_.end() ? session_.worker_in(started->second) : "");
  }
  static void read(stored::set_result& /*request*/, answer_reader& /*in*/) {}

  static void write(const stored::exchange& request, request_writer& out) {
    out("exchange", request.name, request.replaces, request.value);
  }
  static void read(stored::exchange& request, answer_reader& in) { request.answer = in.optional_text(); }

  store_session session_;
  std::map<std::string, stored::lease_epoch, std::less<>> started_;  // By id, until they are finished.
  std::optional<std::int64_t> retried_up_to_;                        // If there may be more to retry.
};

}  // namespace
}  // namespace weir::detail::redis

namespace weir::detail::stored {

std::shared_ptr<backend> open_redis(std::string_view url, redis_options options) {
  return std::make_shared<redis::store_backend>(redis::endpoint{url, std::move(options)});
}

}  // namespace weir::detail::stored
