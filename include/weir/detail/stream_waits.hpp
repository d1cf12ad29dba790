#pragma once

// The untyped side of `stream`.

#include <cstddef>
#include <memory>
#include <optional>

#include <weir/detail/feed.hpp>
#include <weir/detail/operation.hpp>
#include <weir/options.hpp>

namespace weir::detail::inline WEIR_ABI {

class own_threads;
class stream_feed;

/// Owns a stream: destroying it cancels what is left.
class stream_handle {
 public:
  stream_handle(std::shared_ptr<engine> queue, std::shared_ptr<own_threads> threads,
                std::unique_ptr<feed::source> inputs, const stream_options& options);
  stream_handle(stream_handle&& other) noexcept;
  stream_handle& operator=(stream_handle other) noexcept;
  ~stream_handle();

  /// Throws `std::logic_error` after a move.
  [[nodiscard]] const std::shared_ptr<stream_feed>& items() const;
  [[nodiscard]] std::shared_ptr<void_operation> make_stop_wait() const;

 private:
  std::shared_ptr<own_threads> threads_;  // A stream may outlive a queue that owns its threads.
  std::shared_ptr<stream_feed> items_;
};

/// `stream::next`.
class item_wait : public operation {
 public:
  explicit item_wait(std::shared_ptr<stream_feed> items);
  ~item_wait() override;

 protected:
  /// What the reader gets: a settled item; a failure, for an input that was never taken or for a cancelled
  /// wait; or neither, at the end.
  struct delivery {
    range_item* settled = nullptr;
    std::size_t untaken_index = 0;
    cause_ptr refusal{};
  };

  delivery claim() noexcept;
  void give_back(range_item& read) noexcept;

 private:
  friend stream_feed;

  void begin() noexcept override;
  void cancel() noexcept override;
  void resume() noexcept override { complete_unnested(); }
  void on_abandoned() noexcept override { cancel(); }
  [[nodiscard]] dependency depends_on() const noexcept override;

  std::shared_ptr<stream_feed> items_;
  // Guarded by the engine's lock.
  range_item* assigned_ = nullptr;
  std::optional<std::size_t> untaken_index_;
  std::optional<std::size_t> cancelled_index_;
};

template <class Item, class T>
class typed_item_wait final : public item_wait {
 public:
  using item_wait::item_wait;

  std::optional<Item> take() {
    delivery next = claim();
    if (next.refusal) return Item{next.untaken_index, access::make<failure>(std::move(next.refusal))};
    if (next.settled == nullptr) return std::nullopt;
    Item read{next.settled->index, static_cast<valued<T, range_item>&>(*next.settled).read()};
    give_back(*next.settled);
    return read;
  }
};

}  // namespace weir::detail::inline WEIR_ABI
