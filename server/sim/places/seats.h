#pragma once

#include <absl/container/btree_map.h>

#include <functional>
#include <vector>

#include "base/state_stream.h"
#include "server/sim/entity/roster.h"

namespace townsfolk::sim {

// Room at places. An NPC holds one seat, from when it sets out, or else waits its turn for one.
class Seats {
 public:
  Seats(const world::World& world, const Roster& roster);

  // kNoPlace for none.
  world::PlaceId seat_of(world::NpcId npc) const { return seats_[npc]; }
  std::uint32_t occupants(world::PlaceId place) const { return occupants_[place]; }
  bool has_room(world::PlaceId place) const;
  std::uint32_t waiting_count() const { return tickets_.size(); }
  // Whether the seat that it holds would do for that destination.
  bool suits(world::NpcId npc, world::DestinationId go) const;
  // The seat that it would hold after a claim, or kNoPlace.
  world::PlaceId nearest_with_room(world::NpcId npc, world::DestinationId go,
                                   const nav::GroundPoint& from) const;

  // Takes the nearest seat, or joins the queue. The NPC must have neither.
  void claim(world::NpcId npc, world::DestinationId go, const nav::GroundPoint& from);
  // Likewise, but only at a place that `accepts`, among the nearest few. False if it took none.
  bool claim_if(world::NpcId npc, world::DestinationId go, const nav::GroundPoint& from,
                const std::function<bool(world::PlaceId)>& accepts);
  // Gives up its seat, or its place in the queue.
  void release(world::NpcId npc);
  // Gives the seats freed since the last call to those who have waited longest, and lists them.
  std::vector<world::NpcId> serve_queues();

  // Takes that very seat, if it would do for the destination and is free. It must have none.
  void claim_at(world::NpcId npc, world::DestinationId go, world::PlaceId place);

  // Likewise, but even if it is full: for a place whose seats another district counts.
  void keep_at(world::NpcId npc, world::DestinationId go, world::PlaceId place);
  // What that district says of it.
  void set_full_elsewhere(world::PlaceId place, bool full);

  // The shared state is read first.
  void serialize_shared(StateStream& stream);
  void serialize(world::NpcId npc, StateStream& stream);

 private:
  // A destination and a component of the ground; or kHome and the home.
  using Queue = std::pair<world::DestinationId, std::uint32_t>;
  using Ticket = std::pair<Queue, std::uint64_t>;

  bool would_suit(world::NpcId npc, world::DestinationId go, world::PlaceId place) const;
  void seat(world::NpcId npc, world::PlaceId place);
  void update_indexes(world::PlaceId place);
  std::optional<world::NpcId> longest_waiting(world::PlaceId place) const;

  const world::World& world_;
  const Roster& roster_;
  std::vector<world::PlaceId> seats_;
  std::vector<std::uint32_t> occupants_;
  std::vector<bool> full_elsewhere_;
  std::vector<world::PlaceIndex> with_room_;  // By destination.
  absl::btree_map<Ticket, world::NpcId> waiting_;
  absl::btree_map<world::NpcId, Ticket> tickets_;
  std::uint64_t tickets_issued_ = 0;
  std::vector<world::PlaceId> freed_;
};

}  // namespace townsfolk::sim
