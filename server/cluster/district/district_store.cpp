#include "server/cluster/district/district_store.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "proto/order_rules.h"
#include "server/cluster/persistence/checkpoint.h"

namespace townsfolk::cluster {
namespace {

// An NPC that is handed over is in no district until the next one admits it. So none is handed over
// while the log or that district is this late.
constexpr std::int64_t kHandOverLateUs = 250'000;

}  // namespace

void DistrictStore::commit(host::RoundOutput& output) {
  LogBatch log(context_.area.id, context_.area.layout.count(),
               context_.simulation().current_tick());
  bool clock_was_set = false;
  for (host::Reply& reply : std::exchange(output.replies, {})) {
    const v1::Request& request = requests_.request_of(reply.ticket);
    // Apart from orders, only a change of the pace or the calendar is answered with Done.
    const bool sets_clock = reply.answer.has_done() && !request.has_order();
    clock_was_set |= sets_clock;
    if (sets_clock ||
        (reply.answer.has_done() && log_order(request.order(), reply.answer.done(), log))) {
      requests_.address(reply, held_);
    } else {
      output.replies.push_back(std::move(reply));
    }
  }
  // The log is sent before the cells, so that NPCs arrive in time for the other's next tick.
  hand_over(log);
  for (LogEntry& entry : log.take()) context_.worker.send(std::move(entry));
  store_town_clock(output.pace, clock_was_set);
}

// Adds an order that was carried out to the log. Returns false if it need not be stored.
bool DistrictStore::log_order(const v1::Order& order, const v1::Done& done, LogBatch& log) const {
  using enum proto::Durability;
  const proto::OrderRule* rule = proto::find_order_rule(order);
  proto::Durability durability = rule != nullptr && rule->is_command ? rule->durability : kNone;
  // The gateway has already sent such an order to each district.
  if (durability == kEveryDistrict && rule->target_of(order).every_district) durability = kDistrict;
  if (durability == kDistrict) log.add(context_.area.id, order.SerializeAsString());
  if (durability == kEveryDistrict) log.add_for_all(order.SerializeAsString());
  if (durability == kSpawnedNpc) {
    const sim::Border& border = context_.border();
    for (const auto& npc : done.npcs()) {
      if (border.has(npc.npc_id())) log.add(context_.area.id, border.copy_of(npc.npc_id()));
    }
  }
  return durability != kNone;
}

void DistrictStore::hand_over(LogBatch& log) {
  const JetStreamWorker::Report report = context_.worker.report();
  const bool is_safe = context_.lease_is_sure && context_.member.nats->is_connected() &&
                       (report.waiting == 0 || report.lag_us < kHandOverLateUs);
  const std::int64_t now_us = context_.settings.host.environment().now_us();
  sim::DistrictSet open;
  for (DistrictId to = 0; to < context_.area.layout.count() && is_safe; ++to) {
    open[to] = now_us - context_.member.membership.sure_at_us(to) < kHandOverLateUs;
  }
  for (auto& [to, npc] : context_.border().send_off(open)) {
    requests_.add_departure(npc.id, npc.name);
    log.add(to, std::move(npc));
    ++context_.settings.totals.npcs_left;
  }
}

// The clock changes by a request, or because this district cannot keep up with its speed.
void DistrictStore::store_town_clock(host::Pace pace, bool was_set) {
  TownClock& clock = context_.status.town_clock;
  const bool changed = was_set || (context_.lease_is_sure && pace.speed != clock.speed);
  if (changed) {
    const sim::Simulation& town = context_.simulation();
    clock = {std::max(context_.tick, clock.set_at + 1), town.current_tick(), town.now(),
             pace.paused, pace.speed};
    context_.member.membership.hear(clock);
  }
  context_.worker.note_progress(clock, context_.border().next_id());
  if (changed) context_.worker.renew();
}

void DistrictStore::end_round(const sim::Simulation& /*town*/, host::Pace /*pace*/) {
  if (!held_.empty()) {
    context_.worker.then(
        [&member = context_.member, district = context_.area.id,
         replies = std::exchange(held_, {})] { publish_replies(member, district, replies); });
  }
  const proto::Tick period = context_.settings.checkpoint_every_ticks;
  // The first checkpoint comes soon, so that repeated failures do not leave an ever longer log.
  if (!checkpoint_due_) {
    checkpoint_due_ = context_.tick - 1 + std::min<proto::Tick>(period, proto::kTicksPerSecond);
  }
  if (context_.tick >= *checkpoint_due_ && context_.lease_is_sure &&
      !context_.worker.report().checkpointing) {
    checkpoint();
    checkpoint_due_ = context_.tick + period;
  }
}

void DistrictStore::checkpoint() {
  const auto on_failure = [warn = context_.settings.host.environment().log.warning,
                           district = context_.area.id](const std::string& cause) {
    warn(fmt::format("district {} has no new checkpoint: {}", district, cause));
  };
  context_.worker.store_checkpoint(take_checkpoint(context_.simulation(), on_failure));
}

}  // namespace townsfolk::cluster
