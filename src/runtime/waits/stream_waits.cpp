#include <weir/detail/stream_waits.hpp>

#include <utility>

#include "runtime/ranges/stream_feed.hpp"
#include "validate.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

/// `stream::stop`.
class stop_wait final : public void_operation {
 public:
  explicit stop_wait(std::shared_ptr<stream_feed> items)
      : void_operation(items->queue(), on_cancel::stops_tasks), items_(std::move(items)) {}

 private:
  void begin() noexcept override {
    engine_->update([&](queue_state& state) {
      const runner* waiting = state.nested.runner_behind(*this);
      if (waiting != nullptr && items_->owns(*waiting->current)) {
        error_ = errc::would_deadlock;
        items_->stop(state, nullptr);
        return state.wake(*this);
      }
      state.suspend(*this);
      items_->stop(state, this);
    });
  }

  void cancel() noexcept override {}

  void give_up() noexcept override {
    engine_->update([&](queue_state& state) {
      if (is_suspended) state.wake(*this);
    });
  }

  void resume() noexcept override {
    items_->drop_unread();
    complete();
  }

  [[nodiscard]] bool resumes_user_code() const noexcept override { return true; }

  std::shared_ptr<stream_feed> items_;
};

}  // namespace

stream_handle::stream_handle(std::shared_ptr<engine> queue, std::shared_ptr<own_threads> threads,
                             std::unique_ptr<feed::source> inputs, const stream_options& options)
    : threads_(std::move(threads)) {
  validate(options);
  items_ = std::make_shared<stream_feed>(std::move(queue), std::move(inputs), options);
}

stream_handle::stream_handle(stream_handle&& other) noexcept = default;

stream_handle& stream_handle::operator=(stream_handle other) noexcept {
  threads_.swap(other.threads_);
  items_.swap(other.items_);
  return *this;
}

stream_handle::~stream_handle() {
  if (items_) items_->queue()->update([&](queue_state& state) { items_->stop(state, nullptr); });
}

const std::shared_ptr<stream_feed>& stream_handle::items() const {
  if (!items_) throw_misuse("weir: this stream was moved from");
  return items_;
}

std::shared_ptr<void_operation> stream_handle::make_stop_wait() const {
  return std::make_shared<stop_wait>(items());
}

item_wait::item_wait(std::shared_ptr<stream_feed> items)
    : operation(items->queue(), on_cancel::gives_up), items_(std::move(items)) {}

item_wait::~item_wait() {
  if (assigned_ != nullptr) item_wait::cancel();  // Its handler was destroyed uncalled.
}

void item_wait::begin() noexcept {
  engine_->update([&](queue_state& state) {
    state.suspend(*this);
    items_->add_reader(state, *this);
  });
}

void item_wait::cancel() noexcept {
  engine_->update([&](queue_state& state) {
    if (is_suspended) {
      cancelled_index_ = items_->awaited_index();
      state.wake(*this);
    } else if (assigned_ != nullptr) {
      cancelled_index_ = assigned_->index;
      items_->put_back(state, *std::exchange(assigned_, nullptr));
    }
  });
}

dependency item_wait::depends_on() const noexcept { return items_->next_result_needs(); }

item_wait::delivery item_wait::claim() noexcept {
  if (untaken_index_ && items_->has_untaken(*untaken_index_)) {
    return {nullptr, *untaken_index_, cause_of(items_->refusal())};
  }
  delivery claimed;
  engine_->update([&](queue_state& /*state*/) {
    claimed.settled = std::exchange(assigned_, nullptr);
    if (cancelled_index_) claimed = {nullptr, *cancelled_index_, cause_of(errc::cancelled)};
  });
  return claimed;
}

void item_wait::give_back(range_item& read) noexcept {
  read.clear_value();
  engine_->update([&](queue_state& state) { items_->note_read(state, read); });
}

}  // namespace weir::detail::inline WEIR_ABI
