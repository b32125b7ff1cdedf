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
// baked. One is set up where walkers have blocked each other, and forgotten when nobody waits.
struct Door : Narrows {
  // Way 0 runs along the axis, and way 1 against it.
  int way = 0;
  // If not, those inside are finishing, and the other way comes next.
  bool admitting = true;
  // Steps. Walkers stamp the last three from any thread, all with the same value.
  std::uint32_t since = 0;
  std::array<std::uint32_t, 2> wanted_at{};
  std::uint32_t occupied_at = 0;
  std::uint32_t waited_at = 0;
};

// What a door asks of a walker whose route leads through it.
struct DoorOrder {
  bool wait = false;
  // For one who waits: how to get out of the way, and the way to a place nearer the door.
  glm::vec2 clear_off{};
  glm::vec2 draw_near{};
};

class Doors {
 public:
  // Sets up doors where walkers are jammed, changes turns, and drops idle doors.
  void update(Agents& agents);
  // Those that matter to walkers between these two values of z.
  void find_between(float low_z, float high_z, std::vector<Door*>& found);

  std::size_t size() const { return doors_.size(); }
  void serialize(StateStream& stream);

 private:
  std::vector<Door> doors_;
};

// Nothing if none of the doors lies just ahead.
std::optional<DoorOrder> consult_doors(std::span<Door* const> doors, const Body& body,
                                       const Walk& walk, std::uint32_t now);

}  // namespace townsfolk::nav
