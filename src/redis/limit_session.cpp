#include "redis/limit_session.hpp"

#include <algorithm>
#include <utility>

#include "durable/backend.hpp"

namespace weir::detail::redis {
namespace {

// A task that takes longer than this loses little by asking for its slot.
constexpr int round_trips_of_reuse = 10;
constexpr std::size_t most_due_keys = 64;
constexpr std::size_t most_places_to_give_up = 4096;  // The rest expire.

thread_local const limit_session* current_session = nullptr;

}  // namespace

limit_session::limit_session(const endpoint& where, const queue_options& limits,
                             std::weak_ptr<limit_client> client)
    : client_(std::move(client)),
      link_(where),
      protocol_(where, limits),
      lease_(to_ticks(where.options.lease), [this] {
        current_session = this;
        if (const auto alive = client_.lock()) alive->notice_lapse();
      }) {
  request_ = protocol_.make_request(action::join, {.holdings = {limit_request::holding{}}, .wants = {}});
  link_.await_ready([&](connection& server) {
    const answer given = send_to(server);
    if (given.outcome != answer::kind::disagreed) return;
    throw std::invalid_argument(std::string("weir: ") + where.unavailable(given.explanation).what());
  });
  request_.reset();
  lease_.begin(sent_);
  is_joined_ = true;
}

void limit_session::run() noexcept {
  current_session = this;
  try {
    serve();
    leave();
  } catch (const std::exception& failed) {
    if (const auto client = client_.lock()) client->give_up(failed.what());
  }
  subscriber_.reset();
  // The lease has yet to stop the running tasks, when it runs out.
  while (!is_closing()) wake_.wait(-1, std::chrono::hours{1});
}

void limit_session::close() noexcept {
  const std::scoped_lock lock{mutex_};
  is_closing_ = true;
  kept_for_leaving_ = client_.lock();
  wake_.notify();
}

bool limit_session::is_closing() {
  const std::scoped_lock lock{mutex_};
  return is_closing_;
}

bool limit_session::is_calling() const noexcept { return current_session == this; }

void limit_session::serve() {
  for (listen(); !is_closing(); listen()) {
    if (!link_.is_away() || link::clock::now() >= link_.retry_at()) exchange();
  }
}

// Sleeps until there may be something to do.
void limit_session::listen() {
  const link::clock::time_point now = link::clock::now();
  link::clock::time_point until = is_joined_ ? std::min(lease_.renewal_due(), timers_.next()) : now;
  if (link_.is_away()) until = link_.retry_at();
  wake_.wait(subscriber_ ? subscriber_->descriptor() : -1, until - now);
  if (!subscriber_) return;
  try {
    for (const reply& message : subscriber_->take_messages()) {
      if (const auto turn = protocol_.read_message(message)) {
        timers_.add(turn->key, link::clock::now() + turn->after);
      }
    }
  } catch (const fault&) {
    subscriber_.reset();
    timers_.add("", now);  // Which subscribes again, or finds the server away.
  }
}

void limit_session::exchange() {
  const std::shared_ptr<limit_client> client = client_.lock();
  if (!client) return;
  if (is_joined_ && !lease_.is_held()) {
    is_joined_ = false;
    request_.reset();
    client->notice_lapse();
    link_.where().notice("no longer holds our lease; stopping the running tasks, to run them again");
  }
  if (!request_) prepare_request(*client);
  if (!request_) return;
  std::optional<answer> given;
  if (!link_.attempt([&](connection& server) { given = send_to(server); })) return subscriber_.reset();

  switch (given->outcome) {
    case answer::kind::accepted: accept(*given, *client); break;
    case answer::kind::lease_expired:
      lease_.end();
      wake_.notify();
      break;
    case answer::kind::data_lost:
      lease_.end();
      is_joined_ = false;
      client->notice_lapse();
      link_.where().notice(given->explanation);
      break;
    case answer::kind::disagreed: throw link_.where().unavailable(given->explanation);
  }
  request_.reset();
}

void limit_session::prepare_request(limit_client& client) {
  const link::clock::time_point now = link::clock::now();
  action kind = now >= lease_.renewal_due() ? action::renew : action::update;
  if (!is_joined_) kind = action::join;
  auto stated = client.make_request(timers_.take_due(now, most_due_keys), kind != action::update);
  if (stated) request_ = protocol_.make_request(kind, *std::move(stated));
}

limit_session::answer limit_session::send_to(connection& server) {
  // After a failover, the old subscriber may still be connected to the old primary.
  if (std::exchange(subscribed_with_, link_.connections_made()) != link_.connections_made()) {
    subscriber_.reset();
  }
  if (!subscriber_) {
    connection fresh = link_.where().connect();
    fresh.call({"SUBSCRIBE", protocol_.channel()});
    subscriber_ = std::move(fresh);
  }
  sent_ = {};
  answer given = protocol_.send(server, *request_);
  round_trip_ = std::min(round_trip_, link::clock::now() - sent_.steady);
  return given;
}

void limit_session::accept(const answer& given, limit_client& client) {
  if (request_->kind == action::join) {
    lease_.begin(sent_);
    is_joined_ = true;
  } else if (request_->kind == action::renew) {
    lease_.renew(sent_);  // If it has lapsed meanwhile, the client sees that, and so does the next exchange.
  }
  for (const limit_request::holding& each : request_->stated.holdings) {
    if (!each.keeps_place) timers_.remove(each.key);
  }
  const link::clock::time_point now = link::clock::now();
  for (const limit_protocol::revisit& each : given.revisits) timers_.add(each.key, now + each.after);
  const bool may_reuse = given.is_uncontested && round_trip_ >= stored::least_distant_round_trip;
  reuse_until_ = may_reuse ? sent_.steady + round_trips_of_reuse * round_trip_ : link::clock::time_point{};
  client.apply(given.decisions);
}

// Without this, what we hold comes back only with the end of the lease.
void limit_session::leave() {
  if (!kept_for_leaving_ || link_.is_away()) return;
  const auto places = timers_.take_due(timer_queue::time_point::max(), most_places_to_give_up);
  limit_request last = kept_for_leaving_->make_request(places, true).value();
  request_ = protocol_.make_request(action::leave, std::move(last));
  link_.insist([&](connection& server) { protocol_.send(server, *request_); });
}

}  // namespace weir::detail::redis
