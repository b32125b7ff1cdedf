#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/nav/crowd/agents.h"
#include "server/nav/crowd/narrows.h"

namespace townsfolk::nav {

// A narrow place where the two directions take turns: a doorway, or a whole alley. Doors are not
// baked. One is created where walkers have blocked each other, and removed when nobody waits.
struct Door : Narrows {
  // The direction that has the turn: 0 is along the axis, and 1 is against it.
  int way = 0;
  // Whether walkers may enter. If false, those inside are finishing, and the other direction is
  // next.
  bool admitting = true;
  // Step numbers. Walkers write the last three from any thread, all with the same value.
  std::uint32_t since = 0;
  std::array<std::uint32_t, 2> wanted_at{};
  std::uint32_t occupied_at = 0;
  std::uint32_t waited_at = 0;
};

// What a door asks of a walker whose route leads through it.
struct DoorOrder {
  bool wait = false;
  // For a waiting walker: the velocity that takes it out of the way.
  glm::vec2 clear_off{};
  // For a waiting walker: the direction to a place nearer the door.
  glm::vec2 draw_near{};
};

class Doors {
 public:
  // Creates doors where walkers are jammed, switches directions, and removes idle doors.
  void update(Agents& agents);
  // Finds the doors that affect walkers between these two values of z.
  void find_between(float low_z, float high_z, std::vector<Door*>& found);

  std::size_t size() const { return doors_.size(); }
  void serialize(StateStream& stream);

 private:
  std::vector<Door> doors_;
};

// Returns the order of the door just ahead of the walker, if there is one.
std::optional<DoorOrder> consult_doors(std::span<Door* const> doors, const Body& body,
                                       const Walk& walk, std::uint32_t now);

}  // namespace townsfolk::nav
