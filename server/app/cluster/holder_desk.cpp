#include "server/app/cluster/holder_desk.h"

#include <absl/container/btree_set.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>

#include "server/app/answers.h"
#include "server/app/desk.h"
#include "server/cluster/requests/merging.h"
#include "server/cluster/requests/routing.h"
#include "server/stream/density.h"

namespace townsfolk::app {
namespace {

// For so long after it has left, nobody else may have an NPC yet.
constexpr proto::Tick kOnItsWayTicks = proto::Tick{2} * proto::kTicksPerSecond;

v1::Answer answer_of(const proto::Outcome& outcome) {
  if (outcome.refusal != proto::Outcome::Refusal::kNone) {
    return cluster::refusal_of(static_cast<v1::RefusalReason>(stream::reason_of(outcome.refusal)),
                               wire_text(outcome.detail));
  }
  v1::Answer answer;
  *answer.mutable_done() = outcome.done ? *outcome.done : v1::Done();
  return answer;
}

void publish_replies(cluster::Member& member, cluster::DistrictId district,
                     const std::map<std::uint64_t, std::vector<cluster::Reply>>& by_gateway) {
  for (const auto& [gateway, replies] : by_gateway) {
    const std::string subject = member.subjects.of("reply", gateway);
    cluster::ReplyBatch message{district};
    cluster::send_in_batches(replies, &cluster::Reply::answer, message.replies,
                             [&] { member.nats->publish(subject, cluster::encode(message)); });
  }
}

}  // namespace

HolderDesk::Presence HolderDesk::presence_of(proto::NpcId id) const {
  const sim::Border& border = town_.simulation().border();
  if (border.has(id)) return Presence::kHere;
  return departed_.contains(id) || border.waiting().contains(id) ? Presence::kOnItsWay
                                                                 : Presence::kNotHere;
}

bool HolderDesk::is_on_its_way(const std::string& name) const {
  if (name.empty()) return false;
  const auto has_name = [&](const auto& one) { return absl::EqualsIgnoreCase(one.name, name); };
  return std::ranges::any_of(departures_, has_name) ||
         std::ranges::any_of(town_.simulation().border().waiting(),
                             [&](const auto& entry) { return has_name(entry.second); });
}

void HolderDesk::take(const cluster::RequestBatch& asks,
                      const cluster::ClusterStatus& cluster_status, proto::Tick now,
                      std::vector<proto::Command>& commands) {
  v1::Request request;
  for (const cluster::ForwardedRequest& ask : asks.asks) {
    cluster::Reply reply{ask.ticket,
                         ask.npc == proto::kNoNpc ? Presence::kHere : presence_of(ask.npc)};
    if (reply.presence != Presence::kHere || ask.request.empty() ||
        !request.ParseFromString(ask.request)) {
      replies_[asks.gateway].push_back(reply);
    } else if (request.has_order()) {
      take_order(asks.gateway, reply, request.order(), cluster_status, commands);
    } else {
      const v1::Answer answer = carry_out_here(request, now, reply);
      const bool sets_town_clock = answer.has_done();
      town_clock_changed_ |= sets_town_clock;
      reply.answer = answer.SerializeAsString();
      (sets_town_clock ? replies_once_written_ : replies_)[asks.gateway].push_back(
          std::move(reply));
    }
  }
}

v1::Answer HolderDesk::carry_out_here(const v1::Request& request, proto::Tick now,
                                      cluster::Reply& reply) {
  if (request.has_density()) {
    v1::Answer answer;
    stream::write_density(
        member_.world_summary.info, [&](const auto& visit) { feed_.for_each_npc(now, visit); },
        *answer.mutable_density());
    return answer;
  }
  v1::Answer answer = carry_out(request, town_);
  if (request.has_explain() && answer.has_refusal()) {
    const std::string& name = request.explain().npc();
    proto::NpcId id = town_.simulation().world().find_npc(name).value_or(proto::kNoNpc);
    if (id != proto::kNoNpc || absl::SimpleAtoi(name, &id)) reply.presence = presence_of(id);
  }
  return answer;
}

bool HolderDesk::keep_those_here(v1::FindNpcs& order, cluster::Reply& reply) const {
  const absl::btree_set<proto::NpcId> named(order.npc_ids().begin(), order.npc_ids().end());
  order.clear_npc_ids();
  for (const proto::NpcId id : named) {
    const Presence presence = presence_of(id);
    if (presence == Presence::kHere) order.add_npc_ids(id);
    if (presence == Presence::kOnItsWay) reply.presence = presence;
  }
  reply.named_here = order.npc_ids_size();
  return named.empty() || reply.named_here > 0;
}

void HolderDesk::take_order(std::uint64_t gateway, cluster::Reply reply, v1::Order order,
                            const cluster::ClusterStatus& cluster_status,
                            std::vector<proto::Command>& commands) {
  const auto answer_now = [&](const proto::Outcome& outcome) {
    reply.answer = answer_of(outcome).SerializeAsString();
    replies_[gateway].push_back(std::move(reply));
  };
  const bool is_one_of_several = cluster_status.heartbeats.size() > 1;
  if (is_on_its_way(order.has_spawn_npc() ? order.spawn_npc().name() : order.find_npcs().name())) {
    reply.presence = Presence::kOnItsWay;
    // The gateway searches for the name again, and then refuses or repeats the spawn.
    if (order.has_spawn_npc())
      return answer_now({proto::Outcome::Refusal::kNotNow, "that name is in use"});
  }
  if (is_one_of_several && order.has_find_npcs() &&
      !keep_those_here(*order.mutable_find_npcs(), reply)) {
    return answer_now({});
  }
  if (is_one_of_several && order.has_spawn_npc()) {
    // They may all come to be in one district, so each needs room for all.
    std::uint32_t spawned = town_.simulation().border().spawned_count() + spawning_;
    for (const cluster::Heartbeat& other : cluster_status.heartbeats)
      spawned += other.district == district_ ? 0 : other.spawned;
    if (const std::uint32_t room = town_.simulation().world().spawn_room; spawned >= room) {
      return answer_now(
          {proto::Outcome::Refusal::kNotNow,
           fmt::format("this world has room for {} spawned NPCs; remove one, or raise "
                       "director.spawn_room in the world file",
                       room)});
    }
    ++spawning_;
  }
  obeying_.push_back(
      {gateway, std::move(reply), std::make_shared<const v1::Order>(std::move(order))});
  commands.emplace_back(proto::Order{obeying_.size(), obeying_.back().order});
}

void HolderDesk::note_outcomes(std::span<const proto::Outcome> outcomes,
                               cluster::LogBatch& log_entries) {
  const sim::Border& border = town_.simulation().border();
  for (const proto::Outcome& outcome : outcomes) {
    if (outcome.ticket == 0) continue;
    auto& [gateway, reply, order] = obeying_.at(outcome.ticket - 1);
    const bool done = outcome.refusal == proto::Outcome::Refusal::kNone;
    using proto::Durability;
    const proto::OrderRule* rule = proto::find_order_rule(*order);
    const Durability durability = done && rule != nullptr ? rule->durability : Durability::kNone;
    if (durability == Durability::kEveryDistrict) {
      log_entries.add_for_all(order->SerializeAsString());
    } else if (durability == Durability::kSpawnedNpc) {
      // Obeyed again, the order would give another id.
      const proto::NpcId id = outcome.done->npcs(0).npc_id();
      if (border.has(id)) log_entries.add(district_, border.copy_of(id));
    } else if (durability == Durability::kDistrict) {
      log_entries.add(district_, order->SerializeAsString());
    }
    reply.answer = answer_of(outcome).SerializeAsString();
    (durability == Durability::kNone ? replies_ : replies_once_written_)[gateway].push_back(
        std::move(reply));
  }
}

void HolderDesk::note_departure(const sim::Traveller& traveller, proto::Tick now) {
  departed_[traveller.id] = now;
  departures_.push_back({traveller.id, now, traveller.name});
}

void HolderDesk::send_replies(cluster::JetStreamWorker& worker, proto::Tick now) {
  obeying_.clear();
  spawning_ = 0;
  publish_replies(member_, district_, std::exchange(replies_, {}));
  if (!replies_once_written_.empty()) {
    worker.then([&member = member_, district = district_,
                 replies = std::exchange(replies_once_written_, {})] {
      publish_replies(member, district, replies);
    });
  }
  for (; !departures_.empty() && now - departures_.front().at > kOnItsWayTicks;
       departures_.pop_front()) {
    const auto& [id, at, name] = departures_.front();
    if (const auto found = departed_.find(id); found != departed_.end() && found->second == at)
      departed_.erase(found);
  }
}

}  // namespace townsfolk::app
