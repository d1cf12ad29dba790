#pragma once

// `map`, `map_with_limit` and `run_with_limit`: a feed whose results are gathered in input order.

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include <weir/detail/feed.hpp>
#include <weir/detail/launch.hpp>
#include <weir/detail/range_source.hpp>
#include <weir/options.hpp>

namespace weir::detail::inline WEIR_ABI {

class own_threads;

/// Where a batch runs: on `queue` or, if that is null, on a queue of its own with this limit.
struct batch_plan {
  std::shared_ptr<engine> queue;
  map_options options{};
  std::int64_t limit = 0;
};

class batch : public operation, protected feed {
 public:
  ~batch() override;

 protected:
  batch(batch_plan plan, std::unique_ptr<source> inputs);

  /// Destroys the range and the function, and counts the inputs that were never taken.
  std::size_t close_input() noexcept;

  /// What the cancelled inputs are to read if `fail_fast` cancelled them, and null otherwise.
  [[nodiscard]] cause_ptr reason_for_cancelling() const;

 private:
  void prepare(const asio::any_io_executor& of_caller) override;
  void begin() noexcept override;
  void cancel() noexcept override;
  [[nodiscard]] dependency depends_on() const noexcept override { return {live_.back()}; }
  [[nodiscard]] frame_use use_of_frame() const noexcept override;
  void on_result(queue_state& state, range_item& settled) override;
  void on_progress(queue_state& state) override;
  [[gnu::noinline]] void stop_after(queue_state& state, range_item& failed);

  bool fails_fast_;
  cause_ptr first_failure_;
  std::size_t first_failed_index_ = 0;
  std::int64_t own_limit_;
  std::shared_ptr<own_threads> threads_;
};

/// An item that moves its result into the batch when it ends.
template <class T>
class batch_item : public range_item {
 public:
  result<T>* destination = nullptr;
};

template <class T>
class batch_of final : public batch {
 public:
  batch_of(batch_plan plan, std::unique_ptr<source> inputs) : batch(std::move(plan), std::move(inputs)) {
    pages_.emplace_back().reserve(shape_.size.value_or(first_page_size));
  }

  std::vector<result<T>> take() {
    const std::size_t untaken = close_input();
    std::vector<result<T>> results = std::move(pages_.front());
    if (pages_.size() > 1 || untaken > 0) results.reserve(taken_ + untaken);
    for (std::size_t page = 1; page < pages_.size(); ++page) {
      for (result<T>& each : pages_[page]) results.push_back(std::move(each));
    }
    if (shape_.is_stream) results = in_input_order(results);
    for (std::size_t i = 0; i < untaken; ++i) {
      results.emplace_back(access::make<failure>(cause_of(*refusal_)));
    }
    if (const cause_ptr reason = reason_for_cancelling()) {
      for (result<T>& each : results) {
        if (each || each.error().code() != errc::cancelled) continue;
        std::destroy_at(&each);  // `T` may have no assignment.
        std::construct_at(&each, access::make<failure>(reason));
      }
    }
    return results;
  }

 private:
  static constexpr std::size_t first_page_size = 64;

  void on_taken(range_item& loaded) override {
    if (shape_.is_stream || pages_.back().size() == pages_.back().capacity()) make_room(loaded);
    static_cast<batch_item<T>&>(loaded).destination = &pages_.back().emplace_back(placeholder_);
  }

  [[gnu::noinline]] void make_room(const range_item& loaded) {
    if (pages_.back().size() == pages_.back().capacity()) pages_.emplace_back().reserve(taken_ + 1);
    if (shape_.is_stream) arrivals_.emplace(loaded.index, arrivals_.size());
  }

  // A stream's items come as they finish. One that never came keeps its place, and reads `cancelled`.
  std::vector<result<T>> in_input_order(std::vector<result<T>>& arrived) const {
    std::vector<result<T>> ordered;
    for (const auto& [index, position] : arrivals_) {
      if (index < ordered.size()) continue;  // It only stood for a read that was cancelled.
      while (ordered.size() < index) ordered.emplace_back(access::make<failure>(cause_of(errc::cancelled)));
      ordered.push_back(std::move(arrived[position]));
    }
    return ordered;
  }

  // A page never grows, because running items point into it. A range that knows its size needs only one.
  std::vector<std::vector<result<T>>> pages_;
  std::multimap<std::size_t, std::size_t> arrivals_;  // From a stream's index to its place in the pages.
  failure placeholder_ = access::make<failure>(nullptr);
};

template <class Inputs, class Fn, class Token>
auto launch_batch(batch_plan plan, Inputs&& inputs, Fn&& fn, Token&& token) {
  guard_against_gcc12<Fn, Token>();
  using value = typename item_traits<Inputs, Fn>::value;
  auto source = detail::make_source<batch_item<value>>(std::forward<Inputs>(inputs), std::forward<Fn>(fn));
  return detail::launch(std::make_shared<batch_of<value>>(std::move(plan), std::move(source)),
                        std::forward<Token>(token));
}

}  // namespace weir::detail::inline WEIR_ABI
