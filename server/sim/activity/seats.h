#pragma once

#include <absl/container/btree_set.h>

#include <optional>
#include <vector>

#include "server/sim/places/reservations.h"
#include "server/sim/town/town.h"

namespace townsfolk::saved {
class Seats;
}

namespace townsfolk::sim {

// Who has which seat. An NPC that has room at a place with seats gets one of them as it sets out,
// and keeps it as long as it has the room. A seat is free, reserved, or occupied by a body.
class Seats {
 public:
  struct Use {
    Person user;
    bool is_occupied = false;
    bool was_occupied = false;
  };

  Seats(Town& town, Reservations& reservations);

  std::span<const Use> uses_at(PlaceId place) const;
  // It is a quick test, which is false for most NPCs that have no seat.
  bool may_have_one(Slot npc) const { return !has_had_one_.empty() && has_had_one_[npc]; }
  // Null unless the NPC has a seat at that place.
  const world::Seat* seat_of(Slot npc, PlaceId place) const;
  // Gives the place on whose seat the NPC's body is, or kNoPlace.
  PlaceId occupied_place(Slot npc) const;
  // As seat_of(), but it first reserves the nearest free seat if the NPC has none.
  const world::Seat* reserve(Slot npc, PlaceId place);
  // Puts the NPC's body on its seat at that place.
  void occupy(Slot npc, PlaceId place);
  // For one whose body may have left its seat, which then stays reserved.
  void notice_unseated(Slot npc);
  // A player takes that free seat and its room, or gives them up.
  void add_guest(proto::AvatarId avatar, PlaceId place, std::uint32_t number);
  void remove_guest(PlaceId place, std::uint32_t number);

  // Somebody has sat down for the first time on a seat of that place (true), or has given it up.
  Signal<Person, PlaceId, bool> stay_changed;

 private:
  // An index into World::seats.
  using Index = std::uint32_t;

  std::optional<Index> index_of(Slot npc, PlaceId place) const;
  std::optional<Index> occupied_by(Slot npc) const;
  std::uint32_t number_of(Index seat) const;
  void set_occupied(Slot npc, Index seat, bool occupied);
  void release(Slot npc, PlaceId place);
  void add_section();
  void load(Slot npc, const saved::Seats& in, const SnapshotReader& reader);
  void on_entered(std::span<const Slot> npcs, Entry entry);
  void show_to_clients(proto::PropertyId first);
  void check_invariants() const;

  Town& town_;
  Reservations& reservations_;
  // These two are by Index.
  std::vector<PlaceId> places_;
  std::vector<Use> uses_;
  absl::btree_set<std::pair<Slot, Index>> held_;
  std::vector<bool> has_had_one_;
};

}  // namespace townsfolk::sim
