#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>
#include <absl/status/status.h>

#include <vector>

#include "server/sim/module/module.h"
#include "server/sim/module/order_checks.h"

namespace townsfolk::v1 {
class Perform;
class SetPlaceEvent;
}  // namespace townsfolk::v1

namespace townsfolk::sim {

// The shows that no NPC performs: those of players, and those that the game has opened.
class Stages {
 public:
  Stages(const Services& services, PlaceNames& names);
  void inherit(const Stages& previous);

  absl::Status handle(const v1::SetPlaceEvent& order);
  absl::Status handle(const v1::Perform& order);

  // Ends the performances of players who have walked off or gone.
  void watch_players();

  void serialize(StateStream& stream);

 private:
  void begin(proto::AvatarId avatar, PlaceId stage);
  void end(proto::AvatarId avatar);

  const Services& services_;
  PlaceNames& names_;
  std::vector<PlaceId> stages_;
  absl::btree_set<PlaceId> opened_;
  absl::btree_map<proto::AvatarId, PlaceId> performing_;
};

}  // namespace townsfolk::sim
