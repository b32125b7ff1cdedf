#pragma once

#include <absl/container/btree_set.h>

#include "server/sim/activity/activities.h"
#include "server/sim/places/opening_times.h"

namespace townsfolk::sim {

// Sends the users of a place away over a few game minutes after it has closed. Its keepers stay.
class Closings {
 public:
  Closings(Town& town, OpeningTimes& times, const Agenda& agenda, Reservations& reservations,
           Activities& activities);

  // Call it once a tick, after the rows have begun.
  void advance();

 private:
  using Holder = Reservations::Holder;

  bool must_leave(Holder holder, PlaceId place) const;
  void give_notice(Holder holder, PlaceId place);
  void send_away(Holder holder, PlaceId closed);

  Town& town_;
  const Agenda& agenda_;
  Reservations& reservations_;
  Activities& activities_;
  // When each NPC leaves a closed place at which it has room, or for which it waits.
  absl::btree_set<std::pair<proto::Tick, std::pair<Slot, PlaceId>>> due_;
  // It stays false in a town with no hours.
  bool has_started_ = false;
};

}  // namespace townsfolk::sim
