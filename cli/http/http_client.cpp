#include "http/http_client.hpp"

#include <utility>

#include <asio/dispatch.hpp>
#include <asio/post.hpp>
#include <asio/prefer.hpp>
#include <asio/use_awaitable.hpp>

namespace cli {
namespace {

template <class Handler>
class awaited_operation final : public curl_thread::operation {
 public:
  awaited_operation(Handler handler, const asio::any_io_executor& loop, transfer& work,
                    const std::stop_token& stop)
      : handler_(std::move(handler)),
        keeps_loop_running_(asio::prefer(loop, asio::execution::outstanding_work_t::tracked)),
        work_(work),
        stop_(stop) {}

  transfer& work() noexcept override { return work_; }
  const std::stop_token& stop() const noexcept override { return stop_; }
  void complete() override { asio::dispatch(std::move(handler_)); }

 private:
  Handler handler_;  // Owns the coroutine in which the transfer and the token live.
  asio::any_io_executor keeps_loop_running_;
  transfer& work_;
  const std::stop_token& stop_;
};

}  // namespace

http_client::http_client(const request_settings& settings, time_limits limits, int jobs,
                         asio::any_io_executor loop, std::function<void(std::string)> on_notice)
    : settings_(settings),
      limits_(limits),
      jobs_(jobs),
      loop_(std::move(loop)),
      on_notice_(std::move(on_notice)) {}

void http_client::start_thread() {
  curl_thread::listener events;
  events.on_ended = [this](curl_thread::operations ended) {
    asio::post(loop_, [batch = std::move(ended)] {
      for (const auto& each : batch) each->complete();
    });
  };
  events.on_notice = [this](std::string notice) {
    asio::post(loop_, [this, text = std::move(notice)] { on_notice_(text); });
  };
  thread_.emplace(settings_, limits_, jobs_, std::move(events));
}

asio::awaitable<void> http_client::run(transfer& work, const std::stop_token& stop) {
  if (!thread_) start_thread();
  return asio::async_initiate<const asio::use_awaitable_t<>&, void()>(
      [this, &work, &stop]<class Handler>(Handler handler) {
        thread_->submit(std::make_unique<awaited_operation<Handler>>(std::move(handler), loop_, work, stop));
      },
      asio::use_awaitable);
}

}  // namespace cli
