#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <tuple>
#include <vector>

#include "server/sim/spatial/spatial_index.h"

namespace townsfolk::sim {

// Finds who hears each of a burst of events. An NPC that can hear no more is left out of the later
// searches, so the cost follows the events that are heard, and not their reach.
class EventListeners {
 public:
  // Fills an empty list with the NPCs in the square of that centre and reach.
  using Find = std::function<void(glm::vec2, float, std::vector<Spot>&)>;

  explicit EventListeners(Find find) : find_(std::move(find)) {}

  // Calls `offer` for each listener within the radius. It gives false if that NPC can hear no more.
  void offer_within(glm::vec3 centre, float radius_m, const std::function<bool(Slot)>& offer);
  // Call it when NPCs may have moved, or have room for events again.
  void clear() {
    if (!squares_.empty()) squares_ = {};
  }

 private:
  std::vector<Spot>& listeners_in(int side_m, int column, int row);

  Find find_;
  // By the square's side, column and row.
  absl::flat_hash_map<std::tuple<int, int, int>, std::vector<Spot>> squares_;
};

}  // namespace townsfolk::sim
