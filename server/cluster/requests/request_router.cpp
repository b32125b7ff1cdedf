#include "server/cluster/requests/request_router.h"

#include <algorithm>

#include "server/cluster/requests/merging.h"
#include "server/host/answers/answers.h"
#include "server/sim/module/refusals.h"
#include "server/stream/permissions.h"

namespace townsfolk::cluster {
namespace {

constexpr proto::Tick kQueueKeptTicks = proto::Tick{10} * proto::kTicksPerSecond;

v1::Answer district_is_silent() {
  return host::refusal_of(
      v1::REFUSAL_REASON_NOT_NOW,
      "a district that this needs is silent, or cannot reach JetStream: try again in "
      "a few seconds");
}

std::size_t count_named(const v1::FindNpcs& order) {
  return absl::btree_set<proto::NpcId>(order.npc_ids().begin(), order.npc_ids().end()).size();
}

}  // namespace

RequestRouter::RequestRouter(const WorldSummary& world_summary, const PlayerPublisher& players,
                             Calls calls)
    : routes_(world_summary, players),
      districts_(world_summary.layout().count()),
      calls_(std::move(calls)),
      outgoing_(districts_) {}

void RequestRouter::take(std::uint64_t asker, v1::Request request, proto::Tick now) {
  const Route route = routes_.route_of(request);
  open_[++last_ticket_] = {asker, std::move(request), route, now + kAnswerWithinTicks};
  search_for_name(open_.at(last_ticket_));
  unsent_.push_back(last_ticket_);
}

void RequestRouter::search_for_name(Call& call) const {
  if (districts_ == 1 || call.request.order().spawn_npc().name().empty()) return;
  call.spawn = std::exchange(call.request, {});
  call.request.mutable_order()->mutable_find_npcs()->set_name(
      call.spawn->order().spawn_npc().name());
  call.route = routes_.route_of(call.request);
}

void RequestRouter::conclude_search_for_name(Ticket ticket, Call& call, v1::Answer found) {
  if (found.has_refusal()) return finish(ticket, std::move(found));
  if (found.done().npcs_size() > 0) {
    const v1::Whereabouts& npc = found.done().npcs(0);
    return finish(ticket, host::refusal_of(v1::REFUSAL_REASON_NOT_NOW,
                                           sim::name_in_use(npc.name(), npc.npc_id())));
  }
  call.request = *std::exchange(call.spawn, std::nullopt);
  call.route = routes_.route_of(call.request);
  unsent_.push_back(ticket);
}

bool RequestRouter::may_wait(const Call& call) const {
  return now_ < call.deadline - kAnswerWithinTicks + kWaitForDistrictTicks;
}

void RequestRouter::send(Ticket ticket, Call& call, sim::DistrictSet to) {
  call.awaited = to;
  const proto::NpcId npc = call.route.kind == Route::Kind::kNpc ? call.route.id : proto::kNoNpc;
  const ForwardedRequest ask{ticket, npc, call.request.SerializeAsString()};
  for (DistrictId district = 0; district < districts_; ++district) {
    if (to[district]) outgoing_[district].push_back(ask);
  }
}

void RequestRouter::start(Ticket ticket, sim::DistrictSet live) {
  Call& call = open_.at(ticket);
  const auto [kind, id] = call.route;
  if (kind == Route::Kind::kNpc) {
    const auto [queue, is_new] = queues_.try_emplace(id);
    if (is_new) queue->second.district = calls_.district_of(id);
    queue->second.queued.insert(ticket);
    busy_queues_.insert(id);
    return;
  }
  call.some_silent = kind == Route::Kind::kAll ? live.count() < districts_ : !live[id];
  const bool needs_all = kind == Route::Kind::kDistrict || call.request.has_order();
  if (live.none() || (call.some_silent && needs_all)) {
    return may_wait(call) ? unsent_.push_back(ticket) : finish(ticket, district_is_silent());
  }
  send(ticket, call, kind == Route::Kind::kAll ? live : sim::DistrictSet().set(id));
}

void RequestRouter::advance_queue(proto::NpcId npc, NpcQueue& queue, sim::DistrictSet live,
                                  proto::Tick now) {
  if (queue.in_flight > 0 || queue.queued.empty()) return;
  queue.used_at = now;
  if (queue.district && live[*queue.district]) {
    for (const Ticket ticket : std::exchange(queue.queued, {})) {
      send(ticket, open_.at(ticket), sim::DistrictSet().set(*queue.district));
      ++queue.in_flight;
    }
    return;
  }
  if (queue.search == 0) {
    queue = {.queued = std::move(queue.queued),
             .search = ++last_ticket_,
             .awaited = live,
             .used_at = now};
    searches_[queue.search] = npc;
    for (DistrictId district = 0; district < districts_; ++district) {
      if (live[district]) outgoing_[district].push_back({queue.search, npc});
    }
  }
  queue.some_silent |= live.count() < districts_;
  if ((queue.awaited & live).any()) return;
  searches_.erase(std::exchange(queue.search, 0));
  if (queue.is_on_its_way) return;
  for (const Ticket ticket : std::exchange(queue.queued, {})) {
    if (queue.some_silent && may_wait(open_.at(ticket))) {
      queue.queued.insert(ticket);
      continue;
    }
    finish(ticket, queue.some_silent
                       ? district_is_silent()
                       : host::refusal_of(v1::REFUSAL_REASON_NOT_FOUND, sim::no_such_npc(npc)));
  }
}

void RequestRouter::advance(sim::DistrictSet live, proto::Tick now) {
  now_ = now;
  refuse_expired(now);
  for (const Ticket ticket : std::exchange(unsent_, {})) {
    if (open_.contains(ticket)) start(ticket, live);
  }
  absl::erase_if(busy_queues_, [&](proto::NpcId npc) {
    NpcQueue& queue = queues_.at(npc);
    advance_queue(npc, queue, live, now);
    return queue.queued.empty() && queue.in_flight == 0;
  });
  for (DistrictId district = 0; district < districts_; ++district) {
    std::vector<ForwardedRequest>& asks = outgoing_[district];
    std::ranges::sort(asks, {}, &ForwardedRequest::ticket);
    if (!asks.empty()) calls_.send(district, std::exchange(asks, {}));
  }
  if (now - pruned_at_ < kQueueKeptTicks) return;
  pruned_at_ = now;
  std::erase_if(queues_, [&](const auto& one) {
    return now - one.second.used_at > kQueueKeptTicks && !busy_queues_.contains(one.first);
  });
}

void RequestRouter::hear(const ReplyBatch& replies) {
  for (const Reply& reply : replies.replies) {
    if (const auto search = searches_.find(reply.ticket); search != searches_.end()) {
      on_search_reply(search->second, replies.district, reply);
    } else if (const auto call = open_.find(reply.ticket);
               call != open_.end() && call->second.awaited[replies.district]) {
      on_call_reply(call->second, replies.district, reply);
    }
  }
}

void RequestRouter::on_search_reply(proto::NpcId npc, DistrictId district, const Reply& reply) {
  NpcQueue& queue = queues_.at(npc);
  queue.awaited[district] = false;
  queue.is_on_its_way |= reply.presence == Reply::Presence::kOnItsWay;
  if (reply.presence != Reply::Presence::kHere || district >= districts_) return;
  queue.district = district;
  searches_.erase(std::exchange(queue.search, 0));
}

void RequestRouter::on_call_reply(Call& call, DistrictId district, const Reply& reply) {
  call.awaited[district] = false;
  if (call.route.kind == Route::Kind::kNpc) {
    NpcQueue& queue = queues_.at(call.route.id);
    --queue.in_flight;
    if (reply.presence != Reply::Presence::kHere) {
      queue.district.reset();
      queue.queued.insert(reply.ticket);
      return;
    }
  }
  call.named_found += reply.named_here;
  call.ask_again |= reply.presence == Reply::Presence::kOnItsWay;
  if (!call.answers.emplace_back().ParseFromString(reply.answer)) {
    call.answers.back() =
        host::refusal_of(v1::REFUSAL_REASON_FORGOTTEN, "the answer could not be read");
  }
  if (call.awaited.none()) conclude(reply.ticket, call);
}

void RequestRouter::conclude(Ticket ticket, Call& call) {
  if (call.request.order().has_spawn_npc() && std::exchange(call.ask_again, false)) {
    // The name was given out after the search, and this spawn was not carried out.
    call.answers.clear();
    search_for_name(call);
    return unsent_.push_back(ticket);
  }
  if (call.route.kind != Route::Kind::kAll) return finish(ticket, std::move(call.answers.front()));
  v1::Answer merged = merge_answers(call.request, std::exchange(call.answers, {}));
  const std::size_t named = count_named(call.request.order().find_npcs());
  const bool misses_some = std::exchange(call.named_found, 0) < named && !merged.has_refusal();
  const bool misses_the_one = call.request.has_explain() && merged.has_refusal();
  const bool misses_the_name = !call.request.order().find_npcs().name().empty() &&
                               merged.has_done() && merged.done().npcs().empty();
  const bool may_turn_up =
      std::exchange(call.ask_again, false) || (call.some_silent && may_wait(call));
  if (may_turn_up && (misses_some || misses_the_one || misses_the_name)) {
    unsent_.push_back(ticket);
  } else if (call.spawn) {
    conclude_search_for_name(ticket, call, std::move(merged));
  } else if (misses_some) {
    finish(ticket, host::refusal_of(
                       v1::REFUSAL_REASON_NOT_FOUND,
                       "one of npc_ids is no living NPC or creature; it may have been removed"));
  } else {
    finish(ticket, misses_the_one && call.some_silent ? district_is_silent() : std::move(merged));
  }
}

void RequestRouter::finish(Ticket ticket, v1::Answer answer) {
  calls_.answer(open_.extract(ticket).mapped().asker, std::move(answer));
}

void RequestRouter::refuse_expired(proto::Tick now) {
  while (!open_.empty() && open_.begin()->second.deadline <= now) {
    const auto& [ticket, call] = *open_.begin();
    const bool was_sent = call.awaited.any();
    if (const auto found = queues_.find(call.route.id);
        call.route.kind == Route::Kind::kNpc && found != queues_.end()) {
      NpcQueue& queue = found->second;
      queue.in_flight -= was_sent ? 1 : 0;
      queue.queued.erase(ticket);
      queue.district.reset();
      searches_.erase(std::exchange(queue.search, 0));
    }
    const bool may_be_done = was_sent && stream::permission_for(call.request).value().is_command;
    finish(ticket, may_be_done
                       ? host::refusal_of(v1::REFUSAL_REASON_FORGOTTEN,
                                          "the district did not answer in time, and may or may "
                                          "not have carried it out: look before you repeat it")
                       : district_is_silent());
  }
}

}  // namespace townsfolk::cluster
