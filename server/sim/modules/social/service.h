#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <tuple>

#include "server/sim/modules/social/lines.h"
#include "server/sim/modules/social/scenes.h"

namespace townsfolk::sim {

// The keepers of places, who serve the front of a line or walk to those who sit.
class Service {
 public:
  Service(const Services& services, Lines& lines, Scenes& scenes);

  bool has_keeper(PlaceId place) const;
  bool keeps(Slot npc, PlaceId place) const { return keepers_.contains({place, npc}); }
  bool has_order(Person who, PlaceId place) const;
  // Gives the number of the order of one who sits and has yet to be served, or else 0.
  std::uint64_t order_of(Person who) const;
  // For a player who has been loaded.
  void restore_order(Person who, PlaceId place, std::uint64_t number);
  void mark(PlaceId place);
  bool settle();

  // A listener sets the flag if that person, in that place's line, stands ready to be served.
  Signal<Person, PlaceId, bool&> find_ready;

 private:
  struct Order {
    PlaceId place = world::kNoPlace;
    std::uint64_t number = 0;
  };

  void on_row_running(Slot npc, PlaceId place, bool is_running);
  void add_keeper(Slot npc, PlaceId place);
  void on_stay_changed(Person who, PlaceId place, bool has_sat_down);
  void drop_order(Person who);
  std::vector<Slot> keepers_of(PlaceId place) const;
  bool is_idle(Slot keeper, PlaceId place) const;
  bool can_be_served_seated(Person who, PlaceId place) const;
  // Gives those whose turn it is and who are not being served, in order.
  std::vector<Person> next_customers(PlaceId place, std::size_t keepers) const;
  void review(PlaceId place);
  bool is_out_of_reach(PlaceId place, Slot customer) const;
  void add_section();
  void on_entered(std::span<const Slot> npcs, Entry entry);

  Town& town_;
  const Agenda& agenda_;
  const Reservations& reservations_;
  const Seats& seats_;
  const Activities& activities_;
  Lines& lines_;
  Scenes& scenes_;
  // It includes those whose row is suspended.
  absl::btree_set<std::pair<PlaceId, Slot>> keepers_;
  absl::btree_map<Person, Order> orders_;
  absl::btree_set<std::tuple<PlaceId, std::uint64_t, Person>> orders_by_place_;
  // No scene begins at a counter until its pause has ended.
  absl::btree_map<PlaceId, proto::Tick> pauses_;
  absl::btree_set<std::pair<proto::Tick, PlaceId>> due_;
  absl::btree_set<PlaceId> marked_;
};

}  // namespace townsfolk::sim
