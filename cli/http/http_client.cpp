#include "http/http_client.hpp"

#include <utility>

#include <asio/dispatch.hpp>
#include <asio/post.hpp>
#include <asio/prefer.hpp>
#include <asio/use_awaitable.hpp>

namespace cli {
namespace {

template <class Handler>
class awaited_errand final : public curl_thread::errand {
 public:
  awaited_errand(Handler handler, const asio::any_io_executor& loop, transfer& work,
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

http_client::http_client(const request_settings& settings, asio::any_io_executor loop, int jobs)
    : settings_(settings), loop_(std::move(loop)), jobs_(jobs) {}

asio::awaitable<void> http_client::run(transfer& work, const std::stop_token& stop) {
  if (!thread_) {
    thread_.emplace(settings_, jobs_, [this](curl_thread::errands ended) {
      asio::post(loop_, [batch = std::move(ended)] {
        for (const auto& each : batch) each->complete();
      });
    });
  }
  return asio::async_initiate<const asio::use_awaitable_t<>&, void()>(
      [this, &work, &stop]<class Handler>(Handler handler) {
        thread_->start(std::make_unique<awaited_errand<Handler>>(std::move(handler), loop_, work, stop));
      },
      asio::use_awaitable);
}

}  // namespace cli
