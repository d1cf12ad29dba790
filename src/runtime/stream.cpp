#include <weir/detail/stream_waits.hpp>

#include <utility>

#include "runtime/crew.hpp"
#include "runtime/section.hpp"
#include "validate.hpp"

namespace weir::detail::inline WEIR_ABI {

/// A feed whose settled items wait for readers. The window counts an item until its reader has it.
class stream_feed final : public feed, public std::enable_shared_from_this<stream_feed> {
 public:
  stream_feed(std::shared_ptr<engine> queue, std::unique_ptr<source> inputs, const stream_options& options)
      : feed(std::move(queue), std::move(inputs)), options_(options) {
    const section locked{*queue_};
    enrol();
  }
  ~stream_feed() override { drop(readable_); }

  [[nodiscard]] const std::shared_ptr<engine>& queue() const noexcept { return queue_; }
  using feed::has_untaken;

  // --- Under the lock

  void add_reader(item_wait& reader) {
    has_started_ = true;
    readers_.push_back(reader);
    refill();
    on_progress();
  }

  void put_back(item& unread) {
    readable_.push_front(unread);
    on_progress();
  }

  void note_read(item& read) {
    --unread_;
    recycle(read);
    refill();
  }

  /// Cancels what is left. `stopper`, if any, is woken when that has ended.
  void stop(operation* stopper) {
    is_stopped_ = true;
    self_ = shared_from_this();
    if (stopper != nullptr) stoppers_.push_back(*stopper);
    cancel_all();
    on_progress();
  }

  [[nodiscard]] bool runs(const task& candidate) const noexcept { return candidate.watched_by == this; }
  [[nodiscard]] errc refusal() const noexcept { return refusal_.value_or(errc::cancelled); }

  [[nodiscard]] dependency next_result_needs() const noexcept {
    if (options_.ordered) return {live_.front()};
    if (is_pulling()) return {};
    return {live_.back(), live_.back() == live_.front()};
  }

  // --- Outside the lock

  void drop_unread() noexcept {
    list<item> unread;
    {
      const section locked{*queue_};
      unread.splice(readable_);
    }
    drop(unread);
  }

 private:
  [[nodiscard]] bool wants_input() const noexcept override {
    return has_started_ && (options_.window ? unread_ < *options_.window : unread_ / 2 < queue_->limit());
  }

  void on_taken(item& /*loaded*/) override { ++unread_; }

  void on_result(item& settled) override {
    if (!options_.ordered) {
      list<item>::remove(settled);
      return readable_.push_back(settled);
    }
    while (!live_.empty() && live_.front()->settled) readable_.push_back(*live_.pop_front());
  }

  void on_progress() override {
    while (!readers_.empty() && (is_stopped_ || !readable_.empty() || is_drained())) {
      auto& reader = static_cast<item_wait&>(*readers_.front());
      if (!is_stopped_) serve(reader);
      queue_->wake(reader);
    }
    if (!self_ || !is_drained()) return;
    while (operation* stopper = stoppers_.front()) queue_->wake(*stopper);
    queue_->release_later(std::move(self_));
  }

  // An input without a size may be endless, so one refused item stands for all the rest of it.
  void serve(item_wait& reader) noexcept {
    reader.assigned_ = readable_.pop_front();
    if (reader.assigned_ != nullptr || !refusal_) return;
    if (shape_.size || refused_ == 0) reader.untaken_index_ = taken_ + refused_++;
  }

  void drop(list<item>& unread) const noexcept {
    while (const std::unique_ptr<item> each{unread.pop_front()}) {
      if (each->failed) queue_->report_unobserved(each->failed);
    }
  }

  stream_options options_;
  bool has_started_ = false;
  bool is_stopped_ = false;
  std::int64_t unread_ = 0;
  std::size_t refused_ = 0;
  list<item> readable_;
  list<operation, in_engine> readers_;
  list<operation, in_engine> stoppers_;
  std::shared_ptr<stream_feed> self_;  // From a stop until the tasks have ended.
};

namespace {

class stop_wait final : public void_operation {
 public:
  explicit stop_wait(std::shared_ptr<stream_feed> items)
      : void_operation(items->queue(), on_cancel::stops_tasks), items_(std::move(items)) {}

 private:
  void begin() noexcept override {
    const section locked{*engine_};
    const runner* waiting = engine_->runner_behind(*this);
    if (waiting != nullptr && items_->runs(*waiting->current)) {
      error_ = errc::would_deadlock;
      items_->stop(nullptr);
      return engine_->wake(*this);
    }
    engine_->suspend(*this);
    items_->stop(this);
  }

  void cancel() noexcept override {}

  void give_up() noexcept override {
    const section locked{*engine_};
    if (is_suspended) engine_->wake(*this);
  }

  void resume() noexcept override {
    items_->drop_unread();
    complete();
  }

  [[nodiscard]] bool resumes_user_code() const noexcept override { return true; }

  std::shared_ptr<stream_feed> items_;
};

}  // namespace

stream_handle::stream_handle(std::shared_ptr<engine> queue, std::shared_ptr<crew_lease> threads,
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
  if (!items_) return;
  const section locked{*items_->queue()};
  items_->stop(nullptr);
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
  const section locked{*engine_};
  engine_->suspend(*this);
  items_->add_reader(*this);
}

void item_wait::cancel() noexcept {
  const section locked{*engine_};
  if (is_suspended) engine_->wake(*this);
  if (assigned_ != nullptr) items_->put_back(*std::exchange(assigned_, nullptr));
}

dependency item_wait::depends_on() const noexcept { return items_->next_result_needs(); }

item_wait::delivery item_wait::claim() noexcept {
  if (untaken_index_ && items_->has_untaken(*untaken_index_)) {
    return {nullptr, *untaken_index_, cause_of(items_->refusal())};
  }
  const section locked{*engine_};
  return {std::exchange(assigned_, nullptr)};
}

void item_wait::give_back(item& read) noexcept {
  read.clear_value();
  const section locked{*engine_};
  items_->note_read(read);
}

}  // namespace weir::detail::inline WEIR_ABI
