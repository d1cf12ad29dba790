#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <weir/detail/answer.hpp>
#include <weir/detail/backends.hpp>
#include <weir/detail/launch.hpp>
#include <weir/detail/units.hpp>
#include <weir/record.hpp>

namespace weir::detail::inline WEIR_ABI {
class store_thread;
}

namespace weir::inline WEIR_ABI {

class durable_queue;

/// Items that outlive the process, from `sqlite_store` or `redis_store`. Copies share one store, and the last
/// to be destroyed waits for what has been asked of it, and closes it.
///
/// Every member may be called from any thread. Operations take effect in the order in which they start, and
/// complete once they are stored; one whose wait is cancelled still takes effect. They fail with
/// `unavailable` if the store cannot be used, and with `invalid_task` if a string is past its limit.
class store {
 public:
  // No move operations, so that a store is never empty.
  store(const store&) = default;
  store& operator=(const store&) = default;
  ~store() = default;

  /// Gives `result<store_counts>`, in a time that does not grow with the items.
  template <class Token = detail::default_token>
  [[nodiscard]] auto counts(Token&& token = {}) const {
    return detail::launch(make_counts(), std::forward<Token>(token));
  }

  /// Gives `result<std::optional<record>>`.
  template <class Token = detail::default_token>
  [[nodiscard]] auto find(std::string id, Token&& token = {}) const {
    return detail::launch(make_find(std::move(id)), std::forward<Token>(token));
  }

  /// Gives `result<page>`: records in the order in which their items were first added.
  template <class Token = detail::default_token>
  [[nodiscard]] auto list(const list_options& options = {}, Token&& token = {}) const {
    return detail::launch(make_list(options), std::forward<Token>(token));
  }
  template <detail::token_not<list_options> Token>
  [[nodiscard]] auto list(Token&& token) const {
    return list(list_options{}, std::forward<Token>(token));
  }

  /// Replaces an item's `result`, and leaves its state alone. Does nothing if there is no such item, or if
  /// another process holds it.
  template <detail::token_not<item_state> Token = detail::default_token>
  [[nodiscard("co_await it, or pass weir::blocking")]] auto set_result(std::string id, std::string bytes,
                                                                       Token&& token = {}) const {
    return detail::launch(make_set_result(std::move(id), std::move(bytes), std::nullopt),
                          std::forward<Token>(token));
  }
  /// The same, but only while the item is in that state: another worker may have ended it since.
  template <class Token = detail::default_token>
  [[nodiscard("co_await it, or pass weir::blocking")]] auto set_result(std::string id, std::string bytes,
                                                                       item_state only_if,
                                                                       Token&& token = {}) const {
    return detail::launch(make_set_result(std::move(id), std::move(bytes), only_if),
                          std::forward<Token>(token));
  }

  /// Gives `result<std::optional<std::string>>`: a named value, kept beside the items.
  template <class Token = detail::default_token>
  [[nodiscard]] auto get(std::string name, Token&& token = {}) const {
    return detail::launch(make_get(std::move(name)), std::forward<Token>(token));
  }

  /// Sets a named value, or erases it, and gives what `get` would have given just before.
  template <class Token = detail::default_token>
  [[nodiscard]] auto put(std::string name, std::optional<std::string> value, Token&& token = {}) const {
    return detail::launch(make_put(std::move(name), std::move(value)), std::forward<Token>(token));
  }

  /// Removes an item that has ended, so that its id is new again. Gives `result<std::uint64_t>`: 1 or 0.
  template <class Token = detail::default_token>
  [[nodiscard]] auto forget(std::string id, Token&& token = {}) const {
    return detail::launch(make_forget(std::move(id)), std::forward<Token>(token));
  }

  /// Removes every item that ended at least `age` ago, and gives their number.
  template <class Token = detail::default_token>
  [[nodiscard]] auto forget_older_than(detail::duration age, Token&& token = {}) const {
    return detail::launch(make_forget_older(age), std::forward<Token>(token));
  }

  /// Completes once all earlier writes are on the disk or, with Redis, on a replica if there is one.
  template <class Token = detail::default_token>
  [[nodiscard("co_await it, or pass weir::blocking")]] auto sync(Token&& token = {}) const {
    return detail::launch(make_sync(), std::forward<Token>(token));
  }

 private:
  friend detail::access;
  friend durable_queue;

  using value_answer = detail::answer_ptr<std::optional<std::string>>;

  explicit store(std::shared_ptr<detail::stored::backend> opened);

  [[nodiscard]] detail::answer_ptr<store_counts> make_counts() const;
  [[nodiscard]] detail::answer_ptr<std::optional<record>> make_find(std::string id) const;
  [[nodiscard]] detail::answer_ptr<page> make_list(const list_options& options) const;
  [[nodiscard]] detail::answer_ptr<void> make_set_result(std::string id, std::string bytes,
                                                         std::optional<item_state> only_if) const;
  [[nodiscard]] value_answer make_get(std::string name) const;
  [[nodiscard]] value_answer make_put(std::string name, std::optional<std::string> value) const;
  [[nodiscard]] detail::answer_ptr<std::uint64_t> make_forget(std::string id) const;
  [[nodiscard]] detail::answer_ptr<std::uint64_t> make_forget_older(detail::duration age) const;
  [[nodiscard]] detail::answer_ptr<void> make_sync() const;

  std::shared_ptr<detail::store_thread> thread_;  // The last of these closes it.
};

}  // namespace weir::inline WEIR_ABI
