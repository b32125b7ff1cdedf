#include "server/cluster/district/district_requests.h"

#include <absl/container/btree_set.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>

#include "server/host/answers/answers.h"
#include "server/stream/density.h"

namespace townsfolk::cluster {
namespace {

// For this long after an NPC has left, the next district may not have it yet.
constexpr proto::Tick kInTransitTicks = proto::Tick{2} * proto::kTicksPerSecond;

}  // namespace

void publish_replies(Member& member, DistrictId district, const RepliesByGateway& replies) {
  for (const auto& [gateway, list] : replies) {
    const std::string subject = member.subjects.of("reply", gateway);
    ReplyBatch batch{district};
    send_in_batches(list, &Reply::answer, batch.replies,
                    [&] { member.nats->publish(subject, encode(batch)); });
  }
}

Reply::Presence DistrictRequests::presence_of(proto::NpcId id) const {
  using enum Reply::Presence;
  if (context_.border().has(id)) return kHere;
  return departures_.contains(id) || context_.border().waiting().contains(id) ? kOnItsWay
                                                                              : kNotHere;
}

// Whether an NPC with this name has left recently, or waits to enter. The simulation knows neither.
bool DistrictRequests::is_in_transit(const std::string& name) const {
  const auto has_name = [&](const auto& npc) {
    return absl::EqualsIgnoreCase(npc.second.name, name);
  };
  return !name.empty() && (std::ranges::any_of(departures_, has_name) ||
                           std::ranges::any_of(context_.border().waiting(), has_name));
}

void DistrictRequests::receive(const RequestBatch& batch, std::vector<proto::Command>& commands) {
  for (const ForwardedRequest& forwarded : batch.asks) {
    Reply reply{forwarded.ticket};
    if (forwarded.npc != proto::kNoNpc) reply.presence = presence_of(forwarded.npc);
    const auto request = std::make_shared<v1::Request>();
    if (reply.presence != Reply::Presence::kHere || forwarded.request.empty() ||
        !request->ParseFromString(forwarded.request)) {
      replies_[batch.gateway].push_back(std::move(reply));
    } else if (const std::optional<v1::Answer> answer = check(*request, reply)) {
      reply.answer = answer->SerializeAsString();
      replies_[batch.gateway].push_back(std::move(reply));
    } else {
      pending_.push_back({batch.gateway, std::move(reply), request});
      if (request->has_order()) {
        commands.emplace_back(proto::Order{pending_.size(), {request, &request->order()}});
      } else {
        context_.instance->submit(pending_.size(), *request);
      }
    }
  }
}

// Tells `reply` where the NPCs that the request names are. Returns an answer if the request must
// not go to the instance.
std::optional<v1::Answer> DistrictRequests::check(v1::Request& request, Reply& reply) {
  if (request.has_density()) {
    v1::Answer answer;
    stream::write_density(
        context_.member.world_summary.info,
        [this](const auto& visit) { feed_.for_each_npc(context_.tick, visit); },
        *answer.mutable_density());
    return answer;
  }
  if (request.has_explain() && !context_.simulation().find_npc(request.explain().npc())) {
    const std::string& name = request.explain().npc();
    proto::NpcId id = context_.simulation().world().find_npc(name).value_or(proto::kNoNpc);
    if (id != proto::kNoNpc || absl::SimpleAtoi(name, &id)) reply.presence = presence_of(id);
  }
  if (request.order().has_spawn_npc()) return check_spawn(request.order().spawn_npc(), reply);
  if (request.order().has_find_npcs()) {
    return check_find(*request.mutable_order()->mutable_find_npcs(), reply);
  }
  return std::nullopt;
}

std::optional<v1::Answer> DistrictRequests::check_spawn(const v1::SpawnNpc& order, Reply& reply) {
  if (is_in_transit(order.name())) {
    // The gateway searches for the name again, and then refuses or repeats the spawn.
    reply.presence = Reply::Presence::kOnItsWay;
    return host::refusal_of(v1::REFUSAL_REASON_NOT_NOW, "that name is in use");
  }
  if (context_.area.layout.count() == 1) return std::nullopt;
  // All spawned NPCs may walk into one district, so the limit is for the whole town.
  std::uint32_t spawned = context_.border().spawned_count() + spawns_this_round_;
  for (const Heartbeat& other : context_.status.heartbeats) {
    if (other.district != context_.area.id) spawned += other.spawned;
  }
  if (const std::uint32_t room = context_.simulation().world().spawn_room; spawned >= room) {
    return host::refusal_of(
        v1::REFUSAL_REASON_NOT_NOW,
        fmt::format("this world has room for {} spawned NPCs; remove one, or raise "
                    "director.spawn_room in the world file",
                    room));
  }
  ++spawns_this_round_;
  return std::nullopt;
}

// Removes from the order the ids of the NPCs that are not here.
std::optional<v1::Answer> DistrictRequests::check_find(v1::FindNpcs& order, Reply& reply) const {
  using enum Reply::Presence;
  if (is_in_transit(order.name())) reply.presence = kOnItsWay;
  if (context_.area.layout.count() == 1 || order.npc_ids().empty()) return std::nullopt;
  const absl::btree_set<proto::NpcId> named(order.npc_ids().begin(), order.npc_ids().end());
  order.clear_npc_ids();
  for (const proto::NpcId id : named) {
    const Reply::Presence presence = presence_of(id);
    if (presence == kHere) order.add_npc_ids(id);
    if (presence == kOnItsWay) reply.presence = presence;
  }
  reply.named_here = order.npc_ids_size();
  return reply.named_here == 0 ? std::optional(host::done_answer()) : std::nullopt;
}

void DistrictRequests::address(const host::Reply& reply, RepliesByGateway& replies) const {
  const Pending& pending = pending_.at(reply.ticket - 1);
  replies[pending.gateway].emplace_back(pending.reply).answer = reply.answer.SerializeAsString();
}

void DistrictRequests::end_round(std::span<const host::Reply> replies) {
  for (const host::Reply& reply : replies) address(reply, replies_);
  publish_replies(context_.member, context_.area.id, std::exchange(replies_, {}));
  pending_.clear();
  spawns_this_round_ = 0;
  absl::erase_if(departures_, [this](const auto& departure) {
    return context_.tick - departure.second.tick > kInTransitTicks;
  });
}

void DistrictRequests::add_departure(proto::NpcId id, std::string name) {
  departures_[id] = {context_.tick, std::move(name)};
}

}  // namespace townsfolk::cluster
