#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "base/signal.h"
#include "base/slot.h"
#include "base/state_stream.h"
#include "server/sim/entity/roster.h"
#include "server/sim/places/place_finder.h"

namespace townsfolk::saved {
class Reservations;
}

namespace townsfolk::sim {

// An index into the town's kinds of activity.
enum class ActivityId : std::uint8_t { kSchedule };

// What activities have reserved: room at a place, a turn in the queue for room, and a numbered slot
// round a place. A reservation lasts while its activity is suspended.
class Reservations {
 public:
  // One activity of one NPC. It may have room or a turn in a queue, and also one slot. An NPC whose
  // activities have room at the same place counts there once.
  struct Holder {
    Slot npc;
    ActivityId activity = ActivityId::kSchedule;

    auto operator<=>(const Holder&) const = default;
  };
  struct PlaceSlot {
    world::PlaceId place = world::kNoPlace;
    std::uint16_t number = 0;

    auto operator<=>(const PlaceSlot&) const = default;
  };

  // `tick` is the town's own counter.
  Reservations(const world::World& world, const Roster& roster, const PlaceFinder& finder,
               const proto::Tick& tick);

  // Gives the place at which the holder has room, or kNoPlace.
  world::PlaceId room_of(Holder holder) const;
  bool is_waiting(Holder holder) const { return tickets_.contains(holder); }
  // Gives 0 unless the holder waits. A lower number has waited longer.
  std::uint64_t ticket_of(Holder holder) const;
  std::uint32_t occupants(world::PlaceId place) const { return occupants_[place]; }
  bool has_room(world::PlaceId place) const;
  // A closed place counts as full, except for its keepers.
  bool is_closed(world::PlaceId place) const { return closed_[place]; }
  void set_closed(world::PlaceId place, bool closed);
  // Whether any of the NPC's activities takes some of that place's capacity.
  bool is_inside(Slot npc, world::PlaceId place) const;
  // Whether the holder takes some of that place's capacity.
  bool counts_at(Holder holder, world::PlaceId place) const {
    return room_of(holder) == place && !is_uncounted(holder);
  }
  bool is_uncounted(Holder holder) const {
    return holder.activity == ActivityId::kSchedule && uncounted_[holder.npc];
  }
  // Gives the nearest place of the row if the NPC would take none of its capacity, because it is to
  // queue or to be served there, or keeps its seats. Otherwise it gives kNoPlace.
  world::PlaceId uncounted_place_for(Slot npc, const world::Row& row,
                                     const nav::GroundPoint& from) const;
  // For `if_full`.
  bool has_room_for(Slot npc, const world::Row& row, const nav::GroundPoint& from) const;
  // Lists all that have room at a place that `accepts`. It visits every NPC.
  std::vector<Holder> holders_at(const std::function<bool(world::PlaceId)>& accepts) const;
  std::vector<Holder> waiting_holders() const;
  std::uint32_t waiting_count() const { return tickets_.size(); }
  // Whether that place would do for the destination. False for kNoPlace.
  bool suits(Slot npc, world::DestinationId go, world::PlaceId place) const;
  // Gives the place at which the NPC's schedule would have room after reserve(), or kNoPlace.
  world::PlaceId nearest_with_room(Slot npc, world::DestinationId go,
                                   const nav::GroundPoint& from) const;
  // Gives the nearest place with room that `accepts`, among the nearest 32; or kNoPlace.
  world::PlaceId nearest_with_room_if(Slot npc, world::DestinationId go,
                                      const nav::GroundPoint& from,
                                      const std::function<bool(world::PlaceId)>& accepts);

  // Takes room at the nearest place, or joins the queue. The schedule must have neither.
  void reserve(Slot npc, world::DestinationId go, const nav::GroundPoint& from);
  // Takes room at that place, or joins its queue. The holder must have neither.
  void reserve_at(Holder holder, world::PlaceId place);
  // The schedule is at that place and takes none of its capacity. It must have no room or turn.
  void reserve_uncounted(Slot npc, world::PlaceId place);
  // A player takes room, even at a place that is full, or gives it up.
  void add_guest(world::PlaceId place);
  void remove_guest(world::PlaceId place);
  // Gives up the holder's room, or its turn in a queue.
  void release_room(Holder holder);
  // Whether a full place has got room since the last serve_queues().
  bool has_freed_room() const { return !freed_.empty(); }
  // Gives the room freed since the last call to those who have waited longest, and lists them.
  std::vector<Holder> serve_queues();
  // Another district counts the room at this place, and says whether it is full.
  void set_full_elsewhere(world::PlaceId place, bool full);

  std::optional<PlaceSlot> slot_of(Holder holder) const;
  std::vector<Holder> slot_holders(world::PlaceId place) const;
  bool holds_slot(Slot npc) const;
  std::uint32_t slots_held() const { return slots_.size(); }
  // Gives the free slot that is nearest to `from`, on the innermost ring of that place that has
  // one.
  std::optional<PlaceSlot> nearest_free_slot(
      world::PlaceId place, glm::vec3 from,
      const std::function<bool(const nav::GroundPoint&)>& accepts = {});
  const nav::GroundPoint& ground_of(PlaceSlot slot);
  // The slot must be free, and the holder must have none.
  void reserve_slot(Holder holder, PlaceSlot slot);
  // Gives the slot that the holder had.
  std::optional<PlaceSlot> release_slot(Holder holder);

  // Gives a function that saves what a holder had at the cut.
  std::function<void(Holder, saved::Reservations&, SnapshotWriter&)> capture(Cut& cut) const;
  // Takes again what still exists and suits the destination `go`, or else the one `place`. It takes
  // room even at a place that is full. `from` is where the NPC stands.
  void load(Holder holder, const saved::Reservations& in, const SnapshotReader& reader,
            std::optional<world::DestinationId> go, world::PlaceId place,
            const nav::GroundPoint& from);
  // For one who waits and has just been loaded: gives it room if there is any.
  void offer_room(Holder holder, const nav::GroundPoint& from);
  void serialize_exact(StateStream& stream);

  // Checks that each place's count is right, and lists every holder once for each reservation.
  std::vector<Holder> check_holders() const;

  // An NPC has no more room at a place with seats.
  Signal<Slot, world::PlaceId> left_seats;
  // A place with a queue was full, and has room.
  Signal<world::PlaceId> queue_has_room;

 private:
  // A destination and a component of the ground; or kOnePlace and a place.
  using Queue = std::pair<world::DestinationId, std::uint32_t>;
  // A queue, and a number that is lower for those who joined it earlier.
  using Ticket = std::pair<Queue, std::uint64_t>;
  using SlotGrounds = std::vector<std::optional<nav::GroundPoint>>;

  static constexpr world::DestinationId kOnePlace = world::kHome;

  world::PlaceId own_room_for(Slot npc, world::DestinationId go) const;
  world::PlaceId nearest_free(Slot npc, world::DestinationId go,
                              const nav::GroundPoint& from) const;
  void serve(Holder holder, world::PlaceId place, std::vector<Holder>& served);
  void take_room(Holder holder, world::PlaceId place);
  Queue queue_for(Slot npc, world::DestinationId go, const nav::GroundPoint& from) const;
  void join(Holder holder, Queue queue, std::uint64_t number);
  std::uint64_t next_ticket();
  void count_out(world::PlaceId place);
  void update_indexes(world::PlaceId place);
  std::optional<Holder> longest_waiting(world::PlaceId place) const;
  const SlotGrounds& slot_grounds(world::PlaceId place);

  const world::World& world_;
  const Roster& roster_;
  const PlaceFinder& finder_;
  const proto::Tick& tick_;
  // Every NPC has a schedule, so its room is a column. Other activities are few.
  std::vector<world::PlaceId> schedule_rooms_;
  absl::btree_map<Holder, world::PlaceId> other_rooms_;
  std::vector<std::uint32_t> occupants_;
  std::vector<bool> full_elsewhere_;
  std::vector<bool> closed_;
  // By slot, for the room of the schedule.
  std::vector<bool> uncounted_;
  absl::btree_multiset<world::PlaceId> guests_;
  // By destination.
  std::vector<world::PlaceIndex> with_room_;
  absl::btree_set<std::pair<Ticket, Holder>> waiting_;
  absl::btree_map<Holder, Ticket> tickets_;
  std::uint64_t last_ticket_ = 0;
  std::vector<world::PlaceId> freed_;
  absl::btree_map<Holder, PlaceSlot> slots_;
  absl::btree_map<PlaceSlot, Holder> slot_holders_;
  absl::flat_hash_map<world::PlaceId, SlotGrounds> slot_grounds_;
};

}  // namespace townsfolk::sim
