#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "server/cluster/membership/membership.h"
#include "server/cluster/requests/batches.h"
#include "server/cluster/requests/routing.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::cluster {

// Sends a gateway's requests to the right districts, and gives each request one answer. A command
// for an NPC goes to one district at a time, so it is never carried out twice. The commands for one
// NPC keep their order while it crosses a border.
class RequestRouter {
 public:
  static constexpr proto::Tick kAnswerWithinTicks = proto::Tick{5} * proto::kTicksPerSecond;
  // A request waits this long for a silent district. That is enough for a small district to get a
  // new holder.
  static constexpr proto::Tick kWaitForDistrictTicks = proto::Tick{2} * proto::kTicksPerSecond;

  struct Calls {
    std::function<void(DistrictId, std::vector<ForwardedRequest>)> send;
    std::function<void(std::uint64_t asker, v1::Answer)> answer;
    // Guesses an NPC's district, which saves asking all of them.
    std::function<std::optional<DistrictId>(proto::NpcId)> district_of;
  };

  RequestRouter(const WorldSummary& world_summary, const PlayerPublisher& players, Calls calls);

  void take(std::uint64_t asker, v1::Request request, proto::Tick now);
  void hear(const ReplyBatch& replies);
  // Sends the requests that can be sent, and refuses those that are past their deadline.
  void advance(sim::DistrictSet live, proto::Tick now);

 private:
  using Ticket = std::uint64_t;

  struct Call {
    std::uint64_t asker = 0;
    v1::Request request;
    Route route;
    proto::Tick deadline = 0;
    // The districts that were sent the request, and have not replied.
    sim::DistrictSet awaited;
    std::vector<v1::Answer> answers;
    std::size_t named_found = 0;
    bool ask_again = false;
    bool some_silent = false;
    // A spawn with a name waits here while `request` searches every district for that name.
    std::optional<v1::Request> spawn;
  };
  // The calls for one NPC. No more are sent until all that were sent have their replies.
  struct NpcQueue {
    std::optional<DistrictId> district;
    absl::btree_set<Ticket> queued;
    std::size_t in_flight = 0;
    // The ticket of the search that asks every district for the NPC, or 0.
    Ticket search = 0;
    sim::DistrictSet awaited;
    bool is_on_its_way = false;
    bool some_silent = false;
    proto::Tick used_at = 0;
  };

  bool may_wait(const Call& call) const;
  void send(Ticket ticket, Call& call, sim::DistrictSet to);
  void start(Ticket ticket, sim::DistrictSet live);
  void advance_queue(proto::NpcId npc, NpcQueue& queue, sim::DistrictSet live, proto::Tick now);
  void on_search_reply(proto::NpcId npc, DistrictId district, const Reply& reply);
  void on_call_reply(Call& call, DistrictId district, const Reply& reply);
  // For a spawn with a name: turns the call into a search for that name.
  void search_for_name(Call& call) const;
  void conclude_search_for_name(Ticket ticket, Call& call, v1::Answer found);
  void conclude(Ticket ticket, Call& call);
  void finish(Ticket ticket, v1::Answer answer);
  void refuse_expired(proto::Tick now);

  RouteTable routes_;
  std::uint32_t districts_;
  Calls calls_;
  Ticket last_ticket_ = 0;
  // The order of tickets is also the order of deadlines.
  std::map<Ticket, Call> open_;
  std::vector<Ticket> unsent_;
  std::map<proto::NpcId, NpcQueue> queues_;
  absl::btree_set<proto::NpcId> busy_queues_;
  absl::btree_map<Ticket, proto::NpcId> searches_;
  std::vector<std::vector<ForwardedRequest>> outgoing_;  // By district.
  proto::Tick now_ = 0;
  proto::Tick pruned_at_ = 0;
};

}  // namespace townsfolk::cluster
