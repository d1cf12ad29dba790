#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "http/download.hpp"
#include "http/http_run.hpp"
#include "http/pager.hpp"
#include "http/verdict.hpp"
#include "step.hpp"

namespace cli {

/// One item's request, through its attempts and its pages.
class http_action final : public action {
 public:
  /// The references outlive it.
  http_action(http_run& run, const item& input, request asked);
  http_action(const http_action&) = delete;
  http_action& operator=(const http_action&) = delete;
  ~http_action() override;

  [[nodiscard]] std::string describe() const override;
  [[nodiscard]] std::vector<destination> destinations() const override;
  void resume_at(std::string_view next_page) override;
  asio::awaitable<weir::result<void>> perform(attempt& made, std::stop_token stop) override;

 private:
  [[nodiscard]] const request& asked() const noexcept { return pages_ ? pages_->current() : asked_; }
  [[nodiscard]] std::string host_name(const reply* got) const;

  asio::awaitable<reply> send(const request& sent, spool& body, const std::stop_token& stop);
  asio::awaitable<reply> send_with_fresh_headers(attempt& made, const std::stop_token& stop);
  void show(const reply& got) const;
  void hold_part() noexcept;

  [[nodiscard]] verdict judge(const reply& got, const spool& body, bool is_host_up) const;
  [[nodiscard]] bool may_be_outage(const reply& got, host_state& host);
  [[nodiscard]] weir::result<void> succeed(const reply& got, attempt& made);
  void mention_more_pages(const reply& got, const spool& body);
  [[nodiscard]] weir::result<void> fail(verdict found, const reply& got, attempt& made);
  void halt_if_hopeless(const verdict& found, const reply& got, const std::string& reason, attempt& made);
  /// Returns the body's text.
  std::string mask_body(attempt& made) const;

  http_run& run_;
  const item& input_;
  request asked_;
  std::optional<pager> pages_;
  std::optional<download> part_;
  bool holds_part_ = false;
  bool has_lost_connection_ = false;
};

}  // namespace cli
