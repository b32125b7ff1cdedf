#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "server/cluster/district/context.h"
#include "server/cluster/replication/cell_feed.h"
#include "server/cluster/requests/batches.h"

namespace townsfolk::cluster {

using RepliesByGateway = std::map<std::uint64_t, std::vector<Reply>>;

void publish_replies(Member& member, DistrictId district, const RepliesByGateway& replies);

// The district's end of the RequestRouter. It checks that the NPCs which a forwarded request names
// are here, submits the request to the instance, and addresses the reply to its gateway.
class DistrictRequests {
 public:
  DistrictRequests(const DistrictContext& context, const CellFeed& feed)
      : context_(context), feed_(feed) {}

  // Call before the round. It adds the orders to `commands`.
  void receive(const RequestBatch& batch, std::vector<proto::Command>& commands);
  // The request that was submitted with this ticket in the current round.
  const v1::Request& request_of(std::uint64_t ticket) const {
    return *pending_.at(ticket - 1).request;
  }
  // Adds a reply of the current round to its gateway's list.
  void address(const host::Reply& reply, RepliesByGateway& replies) const;
  // Publishes these replies and those that receive() made, and forgets the round's requests.
  void end_round(std::span<const host::Reply> replies);
  // Call for each NPC that is handed over to another district.
  void add_departure(proto::NpcId id, std::string name);

 private:
  struct Pending {
    std::uint64_t gateway = 0;
    // It has no answer yet.
    Reply reply;
    std::shared_ptr<const v1::Request> request;
  };
  struct Departure {
    proto::Tick tick = 0;
    std::string name;
  };

  Reply::Presence presence_of(proto::NpcId id) const;
  bool is_in_transit(const std::string& name) const;
  std::optional<v1::Answer> check(v1::Request& request, Reply& reply);
  std::optional<v1::Answer> check_spawn(const v1::SpawnNpc& order, Reply& reply);
  std::optional<v1::Answer> check_find(v1::FindNpcs& order, Reply& reply) const;

  const DistrictContext& context_;
  const CellFeed& feed_;
  // The requests of the current round. A ticket is an index into this, plus 1.
  std::vector<Pending> pending_;
  RepliesByGateway replies_;
  std::uint32_t spawns_this_round_ = 0;
  // The NPCs that have left recently.
  absl::flat_hash_map<proto::NpcId, Departure> departures_;
};

}  // namespace townsfolk::cluster
