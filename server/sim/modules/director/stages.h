#pragma once

#include <absl/status/status.h>

#include <vector>

#include "server/sim/activity/shows.h"
#include "server/sim/module/order_handlers.h"

namespace townsfolk::v1 {
class Perform;
class SetPlaceEvent;
}  // namespace townsfolk::v1

namespace townsfolk::sim {

// Starts and ends the shows that no NPC performs: those of players, and those that the game opens.
// Shows keeps and saves them, as its guests.
class Stages {
 public:
  Stages(Town& town, Shows& shows, OrderHandlers& orders);

 private:
  absl::Status set_place_event(const v1::SetPlaceEvent& order);
  absl::Status perform(const v1::Perform& order);
  // Ends each player's performance for which `ends` is true.
  void end_performances_if(const std::function<bool(PlaceId, proto::AvatarId)>& ends);
  bool has_left(PlaceId stage, proto::AvatarId id) const;

  const Town& town_;
  Shows& shows_;
  // The places that have an event.
  std::vector<PlaceId> stages_;
};

}  // namespace townsfolk::sim
