#include "tools/scenario/orders/order_feed.h"

#include <fmt/core.h>

#include <utility>

#include "server/host/answers/answers.h"
#include "server/host/instance/simulation_requests.h"
#include "tools/scenario/format/values.h"

namespace townsfolk::scenario {
namespace {

schedule::Moment moment_of(const TimedOrder& order, schedule::Moment start, schedule::Sun sun) {
  if (!order.time) return start;
  const std::int32_t time_s = order.time->seconds(sun);
  if (order.day) return schedule::Moment::on(*order.day + order.time->days_later(sun), time_s);
  return schedule::Moment::on(start.day() + (time_s < start.time_s() ? 1 : 0), time_s);
}

}  // namespace

std::optional<world::Diagnostic> OrderFeed::Given::refusal() const {
  if (!answer.has_refusal()) return std::nullopt;
  return {{order->file, order->written_at,
           fmt::format("this order was refused on {}: {}", moment_text(at),
                       answer.refusal().detail())}};
}

OrderFeed::OrderFeed(std::span<const TimedOrder> orders, const sim::Simulation& town) {
  for (const TimedOrder& order : orders) {
    waiting_.emplace(moment_of(order, town.now(), town.world().clock.sun), &order);
  }
}

std::vector<proto::Command> OrderFeed::take_due(const sim::Simulation& town) {
  const schedule::Moment next =
      schedule::Calendar(town.now(), town.world().clock.ticks_per_day).at(1);
  std::vector<proto::Command> commands;
  auto due = waiting_.lower_bound(town.now());
  for (; due != waiting_.end() && due->first <= next; due = waiting_.erase(due)) {
    const v1::Request& request = due->second->request;
    v1::Answer answer = host::done_answer();
    if (request.has_order()) {
      commands.emplace_back(
          proto::Order{given_.size(), std::make_shared<const v1::Order>(request.order())});
    } else if (const auto time =
                   host::time_asked_for(request.set_clock(), next.day(), town.world().clock.sun);
               time.ok()) {
      commands.emplace_back(proto::SetClock{*time});
    } else {
      answer = host::refusal_of(v1::REFUSAL_REASON_BAD_VALUE, std::string(time.status().message()));
    }
    given_.push_back({due->second, due->first, std::move(answer)});
  }
  return commands;
}

std::span<const OrderFeed::Given> OrderFeed::take_answers(const proto::Changes& changes) {
  for (const proto::Outcome& outcome : changes.outcomes) {
    given_.at(outcome.ticket).answer = host::answer_of(outcome);
  }
  return given().subspan(std::exchange(answered_, given_.size()));
}

std::vector<world::Diagnostic> OrderFeed::not_given() const {
  std::vector<world::Diagnostic> lines;
  lines.reserve(waiting_.size());
  for (const auto& [moment, order] : waiting_) {
    lines.push_back({order->file, order->written_at,
                     fmt::format("this order was not given, because the run never reached {}; "
                                 "change its time, or the start or the length of the run",
                                 moment_text(moment))});
  }
  return lines;
}

}  // namespace townsfolk::scenario
