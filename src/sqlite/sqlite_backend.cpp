// A batch is one transaction. With one writer, a claim need not be stored: only starts and ends are.

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <utility>

#include <weir/detail/backends.hpp>

#include "durable/backend.hpp"
#include "sqlite/history_table.hpp"
#include "sqlite/id_index.hpp"
#include "sqlite/schema.hpp"
#include "sqlite/state_file.hpp"

// A query that is to use the index `items_by_state` repeats its condition, `state != 2`.

namespace weir::detail::sqlite {
namespace {

using kind = stored::claim_result::kind;

/// The columns of `items`.
struct column {
  enum : int {
    number,
    id_hash,
    state,
    crashes,
    ended_in_run,
    id,
    payload,
    error,
    result,
    ended_at,
    priority,
    options,
    progress
  };
};

std::int64_t code_of(item_state state) noexcept { return static_cast<std::int64_t>(state); }

std::optional<std::string_view> null_if_empty(std::string_view bytes) noexcept {
  return bytes.empty() ? std::nullopt : std::optional{bytes};
}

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
      earlier_history_ = history_.read();
    });
  }

  [[nodiscard]] bool is_shared() const noexcept override { return false; }
  [[nodiscard]] bool is_read_only() const noexcept override { return file_.is_read_only(); }

  std::vector<stored::history_entry> take_history() override { return std::move(earlier_history_); }

  void execute(std::span<stored::request> batch, const std::stop_token& /*closing*/) override {
    in_transaction([&] {
      for (stored::request& each : batch) std::visit([&](auto& request) { carry_out(request); }, each);
    });
  }

 private:
  template <class Work>
  void in_transaction(Work work) try {
    if (is_read_only()) file_.prepare_to_read();
    data_.run(is_read_only() ? "BEGIN" : "BEGIN IMMEDIATE");
    if (is_read_only()) {
      read_totals();
      index_.expect_changes();
    }
    work();
    if (std::exchange(are_totals_changed_, false)) {
      data_.run(
          "UPDATE totals SET run = ?, pending = ?, running = ?, succeeded = ?, failed = ?, last_number = ?",
          run_, totals_[0], totals_[1], totals_[2], totals_[3], last_number_);
    }
    data_.run("COMMIT");
    if (std::exchange(must_sync_, false)) data_.sync();
  } catch (...) {
    file_.leave_as_it_is();
    throw;
  }

  void read_totals() {
    auto row = data_.query("SELECT * FROM totals");
    if (!row.next()) throw data_.corrupt();
    run_ = row.integer(0);
    totals_ = {row.integer(1), row.integer(2), row.integer(3), row.integer(4)};
    if (!is_read_only()) last_number_ = row.integer(6);
    is_writer_dead_ = !file_.has_live_writer();
    if (is_writer_dead_) total(item_state::pending) += std::exchange(total(item_state::running), 0);
  }

  std::int64_t& total(item_state state) { return totals_.at(static_cast<std::size_t>(state)); }

  void move_count(std::optional<item_state> from, std::optional<item_state> to, std::int64_t items = 1) {
    if (from) total(*from) -= items;
    if (to) total(*to) += items;
    are_totals_changed_ = true;
  }

  record read_record(const database::rows& row) const {
    const std::int64_t state = row.integer(column::state);
    if (state < 0 || state > code_of(item_state::failed)) throw data_.corrupt();
    const std::string_view id = row.bytes(column::id).value_or("");
    record read{.id = std::string{id},
                .payload = std::string{row.bytes(column::payload).value_or(id)},
                .state = static_cast<item_state>(state),
                .result = std::string{row.bytes(column::result).value_or("")},
                .error = std::string{row.bytes(column::error).value_or("")},
                .crashes = row.integer(column::crashes),
                .progress = std::string{row.bytes(column::progress).value_or("")}};
    read.is_from_earlier_run =
        read.state >= item_state::succeeded && row.integer(column::ended_in_run) < run_;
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

  struct found_item {
    std::int64_t number;
    record details;
    std::string options;
  };

  std::optional<found_item> item_at(std::int64_t number) {
    auto row = data_.query("SELECT * FROM items WHERE number = ?", number);
    if (!row.next()) return std::nullopt;
    return found_item{number, read_record(row), std::string{row.bytes(column::options).value_or("")}};
  }

  std::optional<found_item> look_up(std::string_view id) {
    for (const std::int64_t number : index_.numbers_with(id_index::hash_of(id))) {
      if (auto found = item_at(number); found && found->details.id == id) return found;
    }
    return std::nullopt;
  }

  void set_state(std::int64_t number, item_state from, item_state to) {
    if (from == to) return;
    data_.run("UPDATE items SET state = ?, error = NULL WHERE number = ?", code_of(to), number);
    move_count(from, to);
  }

  void end_item(std::int64_t number, item_state from, const stored::finish& ending) {
    data_.run(
        "UPDATE items SET state = ?1, crashes = 0, ended_in_run = ?2, ended_at = ?3, error = ?4, "
        "result = coalesce(?5, result), progress = CASE WHEN ?1 != 2 THEN progress END WHERE number = ?6",
        code_of(ending.state), run_, stored_time_now(), null_if_empty(ending.error),
        std::optional<std::string_view>{ending.result}, number);
    move_count(from, ending.state);
  }

  void carry_out(stored::add& request) {
    must_sync_ = must_sync_ || !request.is_for_run;
    const auto payload = request.payload != request.id ? std::optional{request.payload} : std::nullopt;
    std::optional<found_item> known = look_up(request.id);
    if (!known) {
      const std::int64_t hash = id_index::hash_of(request.id);
      data_.run(
          "INSERT INTO items (number, id_hash, id, payload, priority, options) VALUES (?, ?, ?, ?, ?, ?)",
          ++last_number_, hash, request.id, payload, request.priority, null_if_empty(request.options));
      request.item = std::to_string(last_number_);
      index_.add(hash, last_number_);
      move_count(std::nullopt, item_state::pending);
      return;
    }
    if (!request.is_for_run) return;
    request.item = std::to_string(known->number);
    const bool is_changed = known->details.payload != request.payload || known->options != request.options;
    if (has_ended(known->details)) {
      request.ended = std::move(known->details);
    } else if (is_changed && !claims_.contains(known->number)) {
      data_.run("UPDATE items SET payload = ?, priority = ?, options = ? WHERE number = ?", payload,
                request.priority, null_if_empty(request.options), known->number);
      note_unclaimed(known->number);
    }
  }

  stored::claim_result fail_unclaimed(const found_item& item, std::string error) {
    end_item(item.number, item.details.state, {.state = item_state::failed, .error = std::move(error)});
    stored::claim_result failed{.seen = kind::ended, .details = item_at(item.number).value().details};
    failed.details.crashes = item.details.crashes;
    return failed;
  }

  stored::claim_result try_to_claim(std::int64_t number, stored::claim& request, std::size_t& room) {
    if (claims_.contains(number)) return {.seen = kind::held};
    std::optional<found_item> item = item_at(number);
    if (!item) return {.seen = kind::missing};
    if (has_ended(item->details)) return {.seen = kind::ended, .details = std::move(item->details)};
    if (room == 0) return {.seen = kind::unclaimed};

    const std::int64_t crashes = item->details.crashes;
    if (crashes >= request.max_crashes) {
      return fail_unclaimed(*item, std::string{stored::crashed_too_often} + std::to_string(crashes));
    }
    if (crashes >= request.crashes_to_run_alone) {
      request.is_deferred = !request.is_idle || room != request.most;
      room = 0;
      if (request.is_deferred) return {.seen = kind::unclaimed};
    } else {
      --room;
    }
    set_state(number, item->details.state, item_state::pending);
    claims_.emplace(number, item_state::pending);
    return {.seen = kind::claimed,
            .item = std::to_string(number),
            .details = std::move(item->details),
            .options = std::move(item->options)};
  }

  void note_unclaimed(std::int64_t number) noexcept { backlog_after_ = std::min(backlog_after_, number - 1); }

  /// The numbers of the first pending items that nobody has claimed, by priority and then the oldest first.
  std::vector<std::int64_t> backlog(std::size_t most) {
    std::vector<std::int64_t> numbers;
    const auto append = [&](database::rows row) {
      while (numbers.size() < most && row.next()) {
        if (!claims_.contains(row.integer(0))) numbers.push_back(row.integer(0));
      }
    };
    constexpr const char* by_priority =
        "SELECT number FROM items INDEXED BY items_by_priority "
        "WHERE priority != 0 AND state = 0 AND priority BETWEEN ? AND ? ORDER BY priority DESC, number";

    append(data_.query(by_priority, 1, stored::highest_priority));
    const std::size_t urgent = numbers.size();
    if (urgent == most) return numbers;
    append(
        data_.query("SELECT number FROM items WHERE state = 0 AND state != 2 AND number > ? AND priority = 0 "
                    "ORDER BY number",
                    backlog_after_));
    backlog_after_ = numbers.size() > urgent ? numbers[urgent] - 1 : last_number_;
    append(data_.query(by_priority, -stored::highest_priority, -1));
    return numbers;
  }

  void carry_out(stored::claim& request) {
    std::size_t room = request.most;
    for (const stored::item_ref& each : request.candidates) {
      const kind seen =
          request.of_candidates.emplace_back(try_to_claim(std::stoll(each), request, room)).seen;
      if (seen == kind::unclaimed && request.of_candidates.size() > request.must_see) break;
    }
    if (!request.takes_backlog) return;
    for (const std::int64_t number : backlog(room)) {
      if (room > 0) request.of_backlog.push_back(try_to_claim(number, request, room));
    }
  }

  void carry_out(stored::start& request) {
    const std::int64_t number = std::stoll(request.item);
    set_state(number, std::exchange(claims_.at(number), item_state::running), item_state::running);
    request.is_accepted = true;
  }

  void carry_out(stored::save_progress& request) {
    data_.run("UPDATE items SET progress = ?, crashes = 0 WHERE number = ?", null_if_empty(request.bytes),
              std::int64_t{std::stoll(request.item)});
    request.is_accepted = true;
  }

  void carry_out(stored::finish& request) {
    const std::int64_t number = std::stoll(request.item);
    const item_state from = claims_.at(number);
    claims_.erase(number);
    request.is_accepted = true;
    if (request.state == item_state::pending) {
      note_unclaimed(number);
      return set_state(number, from, request.state);
    }
    end_item(number, from, request);
    if (!request.result) request.result = item_at(number).value().details.result;
  }

  void carry_out(stored::retry_failed& /*request*/) {
    data_.run("UPDATE OR FAIL items SET state = 0, error = NULL WHERE state = 3 AND state != 2");
    move_count(item_state::failed, item_state::pending, total(item_state::failed));
    backlog_after_ = 0;
    must_sync_ = true;
  }

  void remove_item(std::int64_t number, std::int64_t hash, item_state state) {
    data_.run("DELETE FROM items WHERE number = ?", number);
    index_.remove(hash, number);
    move_count(state, std::nullopt);
  }

  void carry_out(stored::forget& request) {
    must_sync_ = true;
    if (request.id) {
      const std::optional<found_item> known = look_up(*request.id);
      if (!known || known->details.state < item_state::succeeded) return;
      remove_item(known->number, id_index::hash_of(*request.id), known->details.state);
      request.answer = 1;
      return;
    }
    // SQLite lets a query delete the row that it is on.
    for (auto row =
             data_.query("SELECT number, id_hash, state FROM items WHERE state IN (2, 3) AND ended_at <= ?",
                         stored_time_now() - request.age.count());
         row.next(); ++request.answer) {
      remove_item(row.integer(0), row.integer(1), static_cast<item_state>(row.integer(2)));
    }
  }

  void carry_out(stored::sync& /*request*/) { must_sync_ = true; }

  void carry_out(stored::history_entry& request) { history_.add(request); }

  void carry_out(stored::count& request) {
    const auto of = [&](item_state state) { return static_cast<std::uint64_t>(total(state)); };
    request.answer = {of(item_state::pending), of(item_state::running), of(item_state::succeeded),
                      of(item_state::failed)};
  }

  void carry_out(stored::find& request) {
    if (auto known = look_up(request.id)) request.answer = std::move(known->details);
  }

  [[nodiscard]] database::rows rows_for(const list_options& options) {
    const std::int64_t after = options.after.value_or(0);
    if (!options.state || options.state == item_state::succeeded) {
      return data_.query("SELECT * FROM items WHERE number > ? AND (? OR state = 2) ORDER BY number", after,
                         std::int64_t{options.state ? 0 : 1});
    }
    // A dead writer's running items read as pending.
    const std::int64_t also = options.state == item_state::pending && is_writer_dead_ ? 1 : -1;
    return data_.query(
        "SELECT * FROM items WHERE number > ?1 AND state = ?2 AND state != 2 UNION ALL "
        "SELECT * FROM items WHERE number > ?1 AND state = ?3 AND state != 2 ORDER BY number",
        after, code_of(*options.state), also);
  }

  void carry_out(stored::list& request) {
    if (request.options.state == item_state::running && is_writer_dead_) return;
    std::size_t bytes = 0;
    for (auto row = rows_for(request.options); !request.answer.cursor && row.next();) {
      const record& item = request.answer.records.emplace_back(read_record(row));
      bytes += item.id.size() + item.payload.size() + item.result.size() + item.error.size() +
               item.progress.size();
      if (bytes >= stored::bytes_in_page || request.answer.records.size() == stored::records_in_page) {
        request.answer.cursor = row.integer(column::number);
      }
    }
  }

  void carry_out(stored::set_result& request) {
    const auto known = look_up(request.id);
    if (!known || (request.only_if && request.only_if != known->details.state)) return;
    data_.run("UPDATE items SET result = ? WHERE number = ?", request.bytes, known->number);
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
  history_table history_{data_};
  std::vector<stored::history_entry> earlier_history_;
  std::int64_t run_ = 0;
  std::int64_t last_number_ = 0;
  /// No item of priority 0 up to this number is pending and unclaimed. It spares each claim a long search.
  std::int64_t backlog_after_ = 0;
  std::array<std::int64_t, 4> totals_{};  // By state.
  bool are_totals_changed_ = false;
  bool must_sync_ = false;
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
