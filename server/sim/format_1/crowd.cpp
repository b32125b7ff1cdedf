// The bodies of version 1's crowd. Queues, doors and avoidance start afresh.
#include "server/sim/format_1/parts.h"

namespace townsfolk::sim::format_1 {
namespace {

enum class Mode : std::uint8_t { kAbsent, kStanding, kAwaiting, kShuffling, kWalking, kCrossing };
// What was asked of a body while it was on an off-mesh link.
enum class OnLanding : std::uint8_t { kGoOn, kFindRoute, kStop };

void skip_blocks(Decoder& in) { in.skip_list<glm::vec3, glm::vec2, glm::vec2>(); }

// Gives the corners of a route that are still to come. On another mesh, it gives none.
std::vector<nav::GroundPoint> read_corners(Decoder& in) {
  const std::uint32_t count = in.count();
  const auto next = in.within<std::uint32_t>(0, count, "the next corner of a route");
  std::vector<nav::GroundPoint> corners;
  for (std::uint32_t corner = 0; corner < count; ++corner) {
    const glm::vec2 at = in.vec2();
    // The lowest bit says whether an off-mesh link leads to the corner.
    const std::uint32_t polygon = in.read<std::uint32_t>() / 2;
    if (corner < next || !in.same_ground()) continue;
    Decoder::require(polygon < in.world.mesh->polygon_count(), "a corner of a route");
    corners.push_back(in.world.mesh->ground(polygon, at));
  }
  return corners;
}

}  // namespace

void skip_shared_crowd(Decoder& in, std::size_t slots) {
  // The count of steps, and the map of watched ground.
  in.skip<std::uint32_t, std::uint8_t>();
  in.skip_list<std::uint8_t>();
  // Six sets of bodies, with a bit for each slot.
  in.bytes(6 * sizeof(std::uint64_t) * ((slots + 63) / 64));
  // The blocks that are cut and those that are wanted. The director's part has them with names.
  in.skip<std::uint64_t>();
  skip_blocks(in);
  if (in.flag()) skip_blocks(in);
  // The queues for routes.
  in.skip<std::uint64_t[3]>();
  in.skip_list<std::uint32_t>();
  in.skip_list<std::uint32_t>();
  // The doors at which walkers take turns.
  in.skip_list<glm::vec3, glm::vec2, float[2], std::int32_t, bool, std::uint32_t[5]>();
}

StoredBody read_body(Decoder& in) {
  StoredBody body;
  body.position = in.ground();
  in.skip<std::uint32_t>();  // Its polygon among the blocks.
  const auto mode = Mode{in.within<std::uint8_t>(0, 5, "a way of moving")};
  // Its velocity, its intent, three counts of steps, and the point that it aims at.
  in.skip<glm::vec2, std::int16_t[2], std::uint8_t[3], glm::vec2>();
  body.facing = in.vec2();
  body.indoors = mode == Mode::kAbsent;

  nav::WalkGoal goal;
  in.skip<float>();  // The nearest that it has been to its aim.
  goal.arrive_m = in.read<float>();
  goal.settle_m = in.read<float>();
  goal.pace = in.within<float>(0, 8, "a pace");
  goal.pace /= in.within<float>(0.1F, 8, "a walking speed");
  const auto on_landing = OnLanding{in.within<std::uint8_t>(0, 2, "the end of a link")};
  in.skip<std::uint16_t[2], std::uint8_t[2]>();  // How it is held up.
  const bool returns_to_its_spot = in.flag();
  in.skip<std::uint32_t>();  // Its id.
  const std::optional<nav::GroundPoint> destination = in.ground_or_none();
  std::vector<nav::GroundPoint> corners = read_corners(in);

  // A body on a link is off the ground, so it is put at the link's end.
  if (mode == Mode::kCrossing && !corners.empty()) {
    body.position = corners.front();
    corners.erase(corners.begin());
  }
  const bool walks = mode == Mode::kAwaiting || mode >= Mode::kWalking;
  if (!walks || returns_to_its_spot || on_landing == OnLanding::kStop) return body;
  Decoder::require(destination.has_value(), "the goal of a walk");
  goal.point = *destination;
  if (on_landing == OnLanding::kFindRoute) corners.clear();
  body.trip = nav::Trip{goal, std::move(corners)};
  return body;
}

}  // namespace townsfolk::sim::format_1
