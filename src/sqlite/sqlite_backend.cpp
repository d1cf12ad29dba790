// A batch is one transaction. With one writer, a claim need not be stored: only starts and ends are.

#include <array>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <utility>

#include <weir/detail/backends.hpp>

#include "durable/backend.hpp"
#include "sqlite/id_index.hpp"
#include "sqlite/state_file.hpp"

// What `read_record` expects.
#define WEIR_SELECT_ITEMS \
  "SELECT number, state, crashes, ended_in_run, id, payload, error, result FROM items "

namespace weir::detail::sqlite {
namespace {

using kind = stored::claim_result::kind;

std::int64_t code_of(item_state state) noexcept { return static_cast<std::int64_t>(state); }

class sqlite_backend final : public stored::backend {
 public:
  sqlite_backend(const std::filesystem::path& path, bool is_read_only)
      : file_(path, is_read_only), data_(file_.data()) {
    in_transaction([&] {
      if (is_read_only) return;
      read_totals();
      ++run_;
      data_.run("UPDATE items SET state = 0, crashes = crashes + 1 WHERE state = 1 AND state != 2");
      move_count(item_state::running, item_state::pending, total(item_state::running));
    });
  }

  [[nodiscard]] bool is_shared() const noexcept override { return false; }
  [[nodiscard]] bool is_read_only() const noexcept override { return file_.is_read_only(); }

  void execute(std::span<stored::request> batch, const std::stop_token& /*closing*/) override {
    in_transaction([&] {
      for (stored::request& each : batch) std::visit([&](auto& request) { carry_out(request); }, each);
    });
  }

 private:
  template <class Work>
  void in_transaction(Work work) try {
    data_.run(is_read_only() ? "BEGIN" : "BEGIN IMMEDIATE");
    if (is_read_only()) {
      read_totals();
      index_.expect_changes();
    }
    work();
    if (std::exchange(are_totals_changed_, false)) {
      data_.run("UPDATE totals SET run = ?, pending = ?, running = ?, succeeded = ?, failed = ?", run_,
                totals_[0], totals_[1], totals_[2], totals_[3]);
    }
    data_.run("COMMIT");
  } catch (...) {
    file_.leave_as_it_is();
    throw;
  }

  void read_totals() {
    auto row = data_.query("SELECT run, pending, running, succeeded, failed FROM totals");
    if (!row.next()) throw data_.corrupt();
    run_ = row.integer(0);
    totals_ = {row.integer(1), row.integer(2), row.integer(3), row.integer(4)};
    is_writer_dead_ = !file_.has_live_writer();
    if (is_writer_dead_) total(item_state::pending) += std::exchange(total(item_state::running), 0);
  }

  std::int64_t& total(item_state state) { return totals_.at(static_cast<std::size_t>(state)); }

  void move_count(std::optional<item_state> from, item_state to, std::int64_t items = 1) {
    if (from) total(*from) -= items;
    total(to) += items;
    are_totals_changed_ = true;
  }

  record read_record(const database::rows& row) const {
    if (row.integer(1) < 0 || row.integer(1) > code_of(item_state::failed)) throw data_.corrupt();
    const std::string_view id = row.bytes(4).value_or("");
    record read{.id = std::string{id},
                .payload = std::string{row.bytes(5).value_or(id)},
                .state = static_cast<item_state>(row.integer(1)),
                .result = std::string{row.bytes(7).value_or("")},
                .error = std::string{row.bytes(6).value_or("")},
                .crashes = row.integer(2)};
    read.is_from_earlier_run = read.state >= item_state::succeeded && row.integer(3) < run_;
    if (read.state == item_state::running && is_writer_dead_) {
      read.state = item_state::pending;
      ++read.crashes;
    }
    return read;
  }

  static bool has_ended(const record& item) noexcept {
    return item.state == item_state::succeeded ||
           (item.state == item_state::failed && !item.is_from_earlier_run);
  }

  std::optional<std::pair<std::int64_t, record>> look_up(std::string_view id) {
    for (const std::int64_t number : index_.numbers_with(id_index::hash_of(id))) {
      if (record item = record_at(number); item.id == id) return std::pair{number, std::move(item)};
    }
    return std::nullopt;
  }

  record record_at(std::int64_t number) {
    auto row = data_.query(WEIR_SELECT_ITEMS "WHERE number = ?", number);
    if (!row.next()) throw data_.corrupt();
    return read_record(row);
  }

  void set_state(std::int64_t number, item_state from, item_state to) {
    if (from == to) return;
    data_.run("UPDATE items SET state = ?, error = NULL WHERE number = ?", code_of(to), number);
    move_count(from, to);
  }

  void end_item(std::int64_t number, item_state from, const stored::finish& ending) {
    using bytes = std::optional<std::string_view>;
    data_.run(
        "UPDATE items SET state = ?, crashes = 0, ended_in_run = ?, error = ?, result = coalesce(?, result) "
        "WHERE number = ?",
        code_of(ending.state), run_, ending.error.empty() ? bytes{} : bytes{ending.error},
        bytes{ending.result}, number);
    move_count(from, ending.state);
  }

  void carry_out(stored::add& request) {
    std::optional<std::string_view> payload;
    if (request.payload != request.id) payload = request.payload;
    auto known = look_up(request.id);
    if (!known) {
      const std::int64_t hash = id_index::hash_of(request.id);
      data_.run("INSERT INTO items (id_hash, id, payload) VALUES (?, ?, ?)", hash, request.id, payload);
      request.item = std::to_string(data_.last_inserted());
      index_.add(hash, data_.last_inserted());
      move_count(std::nullopt, item_state::pending);
      return;
    }
    if (!request.is_for_run) return;
    auto& [number, item] = *known;
    request.item = std::to_string(number);
    if (has_ended(item)) {
      request.ended = std::move(item);
    } else if (item.payload != request.payload && !claims_.contains(number)) {
      data_.run("UPDATE items SET payload = ? WHERE number = ?", payload, number);
    }
  }

  stored::claim_result try_to_claim(std::int64_t number, stored::claim& request, std::size_t& room) {
    if (claims_.contains(number)) return {.seen = kind::held};
    record item = record_at(number);
    if (has_ended(item)) return {.seen = kind::ended, .details = std::move(item)};
    if (room == 0) return {.seen = kind::unclaimed};
    if (item.crashes >= request.max_crashes) {
      const std::string error = std::string{stored::crashed_too_often} + std::to_string(item.crashes);
      end_item(number, item.state, {.state = item_state::failed, .error = error});
      stored::claim_result failed{.seen = kind::ended, .details = record_at(number)};
      failed.details.crashes = item.crashes;
      return failed;
    }
    --room;
    set_state(number, item.state, item_state::pending);
    claims_.emplace(number, item_state::pending);
    return {.seen = kind::claimed, .item = std::to_string(number), .details = std::move(item)};
  }

  void carry_out(stored::claim& request) {
    std::size_t room = request.most;
    for (const stored::item_ref& each : request.candidates) {
      const kind seen =
          request.of_candidates.emplace_back(try_to_claim(std::stoll(each), request, room)).seen;
      if (seen == kind::unclaimed && request.of_candidates.size() > request.must_see) break;
    }
    if (!request.takes_backlog) return;
    std::vector<std::int64_t> oldest;
    for (auto row = data_.query("SELECT number FROM items WHERE state = 0 AND state != 2 ORDER BY number");
         oldest.size() < room && row.next();) {
      if (!claims_.contains(row.integer(0))) oldest.push_back(row.integer(0));
    }
    for (const std::int64_t number : oldest) {
      request.of_backlog.push_back(try_to_claim(number, request, room));
    }
  }

  void carry_out(stored::start& request) {
    const std::int64_t number = std::stoll(request.item);
    set_state(number, std::exchange(claims_.at(number), item_state::running), item_state::running);
    request.is_accepted = true;
  }

  void carry_out(stored::finish& request) {
    const std::int64_t number = std::stoll(request.item);
    const item_state from = claims_.at(number);
    claims_.erase(number);
    request.is_accepted = true;
    if (request.state == item_state::pending) return set_state(number, from, request.state);
    end_item(number, from, request);
    if (!request.result) request.result = record_at(number).result;
  }

  void carry_out(stored::retry_failed& /*request*/) {
    data_.run("UPDATE OR FAIL items SET state = 0, error = NULL WHERE state = 3 AND state != 2");
    move_count(item_state::failed, item_state::pending, total(item_state::failed));
  }

  void carry_out(stored::count& request) {
    const auto of = [&](item_state state) { return static_cast<std::uint64_t>(total(state)); };
    request.answer = {of(item_state::pending), of(item_state::running), of(item_state::succeeded),
                      of(item_state::failed)};
  }

  void carry_out(stored::find& request) {
    if (auto known = look_up(request.id)) request.answer = std::move(known->second);
  }

  [[nodiscard]] database::rows rows_for(const list_options& options) {
    const std::int64_t after = options.after.value_or(0);
    if (!options.state || options.state == item_state::succeeded) {
      return data_.query(WEIR_SELECT_ITEMS "WHERE number > ? AND (? OR state = 2) ORDER BY number", after,
                         std::int64_t{options.state ? 0 : 1});
    }
    // A dead writer's running items read as pending.
    const std::int64_t also = options.state == item_state::pending && is_writer_dead_ ? 1 : -1;
    return data_.query(WEIR_SELECT_ITEMS
                       "WHERE number > ?1 AND state = ?2 AND state != 2 UNION ALL " WEIR_SELECT_ITEMS
                       "WHERE number > ?1 AND state = ?3 AND state != 2 ORDER BY number",
                       after, code_of(*options.state), also);
  }

  void carry_out(stored::list& request) {
    if (request.options.state == item_state::running && is_writer_dead_) return;
    std::size_t bytes = 0;
    for (auto row = rows_for(request.options); !request.answer.cursor && row.next();) {
      const record& item = request.answer.records.emplace_back(read_record(row));
      bytes += item.id.size() + item.payload.size() + item.result.size() + item.error.size();
      if (bytes >= stored::bytes_in_page || request.answer.records.size() == stored::records_in_page) {
        request.answer.cursor = row.integer(0);
      }
    }
  }

  void carry_out(stored::set_result& request) {
    const auto known = look_up(request.id);
    if (!known || (request.only_if && request.only_if != known->second.state)) return;
    data_.run("UPDATE items SET result = ? WHERE number = ?", request.bytes, known->first);
  }

  void carry_out(stored::exchange& request) {
    if (auto row = data_.query("SELECT value FROM named_values WHERE name = ?", request.name); row.next()) {
      request.answer = row.bytes(0);
    }
    if (!request.replaces) return;
    if (!request.value) return data_.run("DELETE FROM named_values WHERE name = ?", request.name);
    data_.run("INSERT OR REPLACE INTO named_values VALUES (?, ?)", request.name, request.value);
  }

  state_file file_;
  database& data_;
  id_index index_{data_};
  std::int64_t run_ = 0;
  std::array<std::int64_t, 4> totals_{};  // By state.
  bool are_totals_changed_ = false;
  bool is_writer_dead_ = false;
  std::unordered_map<std::int64_t, item_state> claims_;  // By number.
};

}  // namespace
}  // namespace weir::detail::sqlite

namespace weir::detail::stored {

std::shared_ptr<backend> open_sqlite(const std::filesystem::path& path, bool is_read_only) {
  return std::make_shared<sqlite::sqlite_backend>(path, is_read_only);
}

}  // namespace weir::detail::stored
