#include "durable/item_machine.hpp"

#include <functional>
#include <vector>

#include <gtest/gtest.h>

namespace machine {
namespace {

using weir::detail::item_action;
using weir::detail::item_machine;
using weir::detail::item_stage;
using weir::detail::task_end;
using enum item_action;

constexpr int epoch = 7;

/// Takes an item that a `run` waits for along the usual path.
item_machine in(item_stage wanted) {
  item_machine item;
  item.set_has_waiters(true);
  const auto step = [&](item_stage from, const std::function<item_action()>& event, item_action expected) {
    if (from >= wanted) return;
    EXPECT_EQ(event(), expected);
  };
  step(item_stage::adding, [&] { return item.added(); }, none);
  step(item_stage::unclaimed, [&] { return item.claimed(epoch); }, submit_task);
  step(item_stage::submitting, [&] { return item.submitted(); }, none);
  step(item_stage::queued, [&] { return item.granted(); }, mark_running);
  step(item_stage::running, [&] { return item.task_ended(task_end::final); }, record_end);
  step(item_stage::recording, [&] { return item.task_destroyed(); }, none);
  step(item_stage::recording, [&] { return item.recorded(true); }, report_task_end);
  EXPECT_EQ(item.stage(), wanted);
  return item;
}

/// Gives the last action.
item_action end_task(item_machine& item, task_end how, bool is_accepted = true) {
  EXPECT_EQ(item.task_ended(how), record_end);
  EXPECT_EQ(item.recorded(is_accepted), none);
  return item.task_destroyed();
}

TEST(item_machine, answers_each_interruption_in_each_stage) {
  struct row {
    item_stage stage;
    item_action cancelled, stopped, shut_down, claims_lost, store_failed;
  };
  const std::vector<row> table{
      {item_stage::adding, report_cancelled, report_cancelled, report_cancelled, none, report_store_failure},
      {item_stage::unclaimed, report_cancelled, report_cancelled, report_cancelled, none,
       report_store_failure},
      {item_stage::submitting, none, none, none, none, none},
      {item_stage::queued, cancel_task, none, cancel_task, cancel_task, cancel_task},
      {item_stage::running, cancel_task, none, cancel_task_if_uncalled, cancel_task, cancel_task},
      {item_stage::recording, none, none, none, none, none},
  };
  for (const row& each : table) {
    SCOPED_TRACE(static_cast<int>(each.stage));
    EXPECT_EQ(in(each.stage).cancelled(), each.cancelled);
    EXPECT_EQ(in(each.stage).stopped(), each.stopped);
    EXPECT_EQ(in(each.stage).shut_down(), each.shut_down);
    EXPECT_EQ(in(each.stage).claims_lost(epoch), each.claims_lost);
    EXPECT_EQ(in(each.stage).claims_lost(epoch - 1), none);
    EXPECT_EQ(in(each.stage).store_failed(), each.store_failed);
  }
}

TEST(item_machine, repeats_a_cancel_that_came_while_its_task_was_on_its_way) {
  for (const auto event : {&item_machine::cancelled, &item_machine::stopped, &item_machine::shut_down,
                           &item_machine::store_failed}) {
    item_machine item = in(item_stage::submitting);
    EXPECT_EQ((item.*event)(), none);
    EXPECT_EQ(item.granted(), skip_call);
    EXPECT_EQ(item.submitted(), cancel_task);
  }
}

TEST(item_machine, keeps_a_success_that_beats_the_cancel) {
  item_machine item = in(item_stage::running);
  EXPECT_EQ(item.cancelled(), cancel_task);
  EXPECT_EQ(end_task(item, task_end::final), report_task_end);
}

TEST(item_machine, is_claimed_again_after_a_lost_claim_only_while_it_is_wanted) {
  item_machine item = in(item_stage::running);
  EXPECT_EQ(item.claims_lost(epoch), cancel_task);
  EXPECT_EQ(item.claimed(epoch + 1), release_claim);
  EXPECT_EQ(end_task(item, task_end::cancelled), none);
  EXPECT_EQ(item.claimed(epoch + 1), submit_task);
  EXPECT_EQ(item.granted(), mark_running);
  EXPECT_EQ(end_task(item, task_end::final, false), none);
  EXPECT_EQ(item.stage(), item_stage::unclaimed);

  item = in(item_stage::running);
  EXPECT_EQ(item.stopped(), none);
  EXPECT_EQ(end_task(item, task_end::final, false), report_cancelled);

  item = in(item_stage::running);
  item.set_has_waiters(false);
  EXPECT_EQ(end_task(item, task_end::final, false), report_cancelled);
}

TEST(item_machine, leaves_when_the_task_queue_cancels_or_refuses_its_task) {
  item_machine item = in(item_stage::queued);
  EXPECT_EQ(end_task(item, task_end::cancelled), report_cancelled);
  item = in(item_stage::queued);
  EXPECT_EQ(end_task(item, task_end::refused), report_task_end);
}

TEST(item_machine, reports_a_failed_store_once_its_task_is_gone) {
  item_machine item = in(item_stage::running);
  EXPECT_EQ(item.store_failed(), cancel_task);
  EXPECT_EQ(item.task_ended(task_end::final), none);
  EXPECT_EQ(item.task_destroyed(), report_store_failure);

  item = in(item_stage::recording);
  EXPECT_EQ(item.task_destroyed(), none);
  EXPECT_EQ(item.store_failed(), report_store_failure);

  item = in(item_stage::recording);
  EXPECT_EQ(item.recorded(true), none);
  EXPECT_EQ(item.store_failed(), none);
  EXPECT_EQ(item.task_destroyed(), report_task_end);
}

TEST(item_machine, follows_what_the_store_finds) {
  item_machine item = in(item_stage::unclaimed);
  EXPECT_EQ(item.found_missing(), add_to_store);
  EXPECT_EQ(item.found_ended(), report_stored_end);
  EXPECT_EQ(in(item_stage::gone).claimed(epoch), release_claim);
}

}  // namespace
}  // namespace machine
