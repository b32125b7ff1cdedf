#include "server/nav/crowd/doors.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "server/nav/crowd/neighbours.h"
#include "server/nav/crowd/serialize_ground.h"
#include "server/nav/level/level.h"

namespace townsfolk::nav {
namespace {

constexpr std::size_t kDoorsMax = 4096;
constexpr std::uint32_t kTurnTicks = 400;
constexpr std::uint32_t kIdleTicks = 300;
// Every walker steers at least once within this many steps.
constexpr std::uint32_t kRecentTicks = 2 * kCycleTicks;
// Distances from the door's mouth: where walkers start to obey it, where they ask for a turn, and
// where they wait.
constexpr float kObeyM = 9;
constexpr float kAskM = 3.5F;
constexpr float kWaitM = 1.5F;
// Walkers who have come out get this far before the waiting crowd may enter.
constexpr float kLeaveM = 5;
// Waiting walkers leave this much room on each side of the door's width.
constexpr float kLaneMarginM = 0.7F;
constexpr float kClearOffMS = 0.9F;

// Returns the point's offset from the door's centre, along its axis and across it.
glm::vec2 in_frame_of(const Door& door, glm::vec2 point) {
  const glm::vec2 offset = point - xz(door.centre);
  return {xz_dot(door.axis, offset), xz_cross(door.axis, offset)};
}

bool is_within(const Door& door, glm::vec3 position, float margin_m) {
  const glm::vec2 local = in_frame_of(door, xz(position));
  // The ground may climb all the way, as on a stair.
  const float rise_m = kSameFloorM + 0.3F * std::min(std::abs(local.x), door.half_length_m);
  return std::abs(local.x) <= door.half_length_m + margin_m &&
         std::abs(local.y) <= door.half_width_m + margin_m + 0.3F &&
         std::abs(position.y - door.centre.y) <= rise_m;
}

// Returns the direction of a walker that is inside the door.
int way_out(const Door& door, const Body& body, const Walk& walk) {
  const float from = in_frame_of(door, body.at()).x;
  for (std::uint32_t k = walk.next;; ++k) {
    const float onward = in_frame_of(door, walk.corner(k)).x - from;
    if (std::abs(onward) > 0.5F || k == walk.turn_count) return onward > 0 ? 0 : 1;
  }
}

// Returns the direction in which a walker outside will pass through, if its route soon enters the
// nearer mouth.
std::optional<int> way_in(const Door& door, const Body& body, const Walk& walk) {
  glm::vec2 from = in_frame_of(door, body.at());
  const float side = from.x < 0 ? -1 : 1;
  // A line a little inside the mouth, which a route along the wall does not touch.
  const float line = std::max(door.half_length_m - 0.5F, 0.0F);
  float walked_m = 0;
  for (std::uint32_t k = walk.next; k <= walk.turn_count && walked_m < 1.5F * kObeyM; ++k) {
    const glm::vec2 to = in_frame_of(door, walk.corner(k));
    if (from.x * side > line && to.x * side <= line) {
      const float across = from.y + (to.y - from.y) * (line * side - from.x) / (to.x - from.x);
      if (std::abs(across) > door.half_width_m + 0.5F) break;
      return side < 0 ? 0 : 1;
    }
    walked_m += xz_length(to - from);
    from = to;
  }
  return std::nullopt;
}

void stamp(std::uint32_t& step, std::uint32_t now) {
  std::atomic_ref(step).store(now, std::memory_order_relaxed);
}

// Walkers wait beside the lane that those coming out will take.
DoorOrder wait_beside(const Door& door, glm::vec2 local, int way) {
  const glm::vec2 forward = way == 0 ? door.axis : -door.axis;
  const glm::vec2 aside = glm::vec2(-door.axis.y, door.axis.x) * (local.y < 0 ? -1.0F : 1.0F);
  const float before_m = (way == 0 ? -local.x : local.x) - door.half_length_m;
  const float in_lane_m = door.half_width_m + kLaneMarginM - std::abs(local.y);
  DoorOrder order{.wait = true};
  if (before_m > 0) order.clear_off += aside * std::clamp(in_lane_m * 3, 0.0F, kClearOffMS);
  // The strip along the wall stays free for walkers who turn sharply as they come out.
  order.clear_off -= forward * std::clamp((kWaitM - 0.3F - before_m) * 3, 0.0F, kClearOffMS);
  if (before_m > kWaitM + 0.5F) order.draw_near = forward;
  return order;
}

DoorOrder order_for(Door& door, const Body& body, int way, bool inside, std::uint32_t now) {
  const glm::vec2 local = in_frame_of(door, body.at());
  const glm::vec2 from_mouth(std::max(std::abs(local.x) - door.half_length_m, 0.0F), local.y);
  if (xz_length(from_mouth) < kAskM + door.half_width_m || body.velocity == glm::vec2(0)) {
    stamp(door.wanted_at[way], now);
  }
  if (way == door.way && inside) stamp(door.occupied_at, now);
  if (way == door.way && (inside || door.admitting)) return {};
  stamp(door.waited_at, now);
  return wait_beside(door, local, way);
}

bool is_leaving(const Door& door, const Body& body, const Walk& walk) {
  const float sign = door.way == 0 ? 1 : -1;
  const glm::vec2 local = in_frame_of(door, body.at());
  const float beyond_m = sign * local.x - door.half_length_m;
  return beyond_m > 0 && beyond_m < kLeaveM && std::abs(local.y) < door.half_width_m + kWaitM &&
         sign * xz_dot(walk.facing, door.axis) > 0.5F;
}

void take_turns(Door& door, std::uint32_t now) {
  const auto lately = [&](std::uint32_t step) { return now - step <= kRecentTicks; };
  const std::uint32_t ticks = now - door.since;
  // The time to pass through at half a walking pace, which is enough for anybody who moves at all.
  const auto through_ticks = static_cast<std::uint32_t>(2 * door.half_length_m / (0.6F * kStepS));
  if (ticks <= kRecentTicks) return;
  if (door.admitting) {
    const bool turn_over = ticks >= kTurnTicks + through_ticks || !lately(door.wanted_at[door.way]);
    // A wall may keep a waiting walker moving, and too far away to ask for a turn.
    const bool overlooked = ticks >= kTurnTicks && lately(door.waited_at);
    if (!turn_over || !(lately(door.wanted_at[1 - door.way]) || overlooked)) return;
  } else {
    if (lately(door.occupied_at) && ticks < kTurnTicks / 2 + through_ticks) return;
    door.way = 1 - door.way;
  }
  door.admitting = !door.admitting;
  door.since = now;
}

}  // namespace

void Doors::update(Agents& agents) {
  const std::uint32_t now = agents.now;
  agents.jammed.drain([&](AgentIndex agent) {
    const Body& body = agents.bodies[agent];
    const auto known = [&](const Door& door) {
      return is_within(door, body.ground.position, 0.5F);
    };
    if (doors_.size() == kDoorsMax || std::ranges::any_of(doors_, known)) return;
    const std::optional<Narrows> narrows = find_narrows(agents.mesh(body), body.ground);
    if (!narrows) return;
    Door& door = doors_.emplace_back(Door{*narrows});
    // The side that has the shorter way to back out does so.
    door.way = in_frame_of(door, body.at()).x > 0 ? 0 : 1;
    door.since = door.occupied_at = door.waited_at = now;
    door.wanted_at = {now, now};
  });
  for (Door& door : doors_) take_turns(door, now);
  std::erase_if(doors_, [&](const Door& door) { return now - door.waited_at > kIdleTicks; });
}

void Doors::find_between(float low_z, float high_z, std::vector<Door*>& found) {
  found.clear();
  for (Door& door : doors_) {
    const float reach_m = door.half_length_m + 2 * kObeyM;
    if (door.centre.z + reach_m >= low_z && door.centre.z - reach_m <= high_z) {
      found.push_back(&door);
    }
  }
}

void Doors::serialize(StateStream& stream) {
  const std::size_t count = stream.item_count(doors_.size());
  stream.require(count <= kDoorsMax, "the number of doors");
  doors_.resize(count);
  for (Door& door : doors_) {
    serialize_position(door.centre, stream);
    stream.field_within(door.axis.x, -2, 2, "the axis of a door");
    stream.field_within(door.axis.y, -2, 2, "the axis of a door");
    stream.field_within(door.half_length_m, 0, kLevelExtentMaxM, "the length of a door");
    stream.field_within(door.half_width_m, 0, kLevelExtentMaxM, "the width of a door");
    stream.field_below(door.way, 2, "the way through a door");
    stream.fields(door.admitting, door.since, door.wanted_at, door.occupied_at, door.waited_at);
  }
}

std::optional<DoorOrder> consult_doors(std::span<Door* const> doors, const Body& body,
                                       const Walk& walk, std::uint32_t now) {
  Door* nearest = nullptr;
  float nearest_m = 0;
  int nearest_way = 0;
  for (Door* door : doors) {
    if (!is_within(*door, body.ground.position, kObeyM)) continue;
    if (is_within(*door, body.ground.position, 0)) {
      return order_for(*door, body, way_out(*door, body, walk), true, now);
    }
    if (is_leaving(*door, body, walk)) stamp(door->occupied_at, now);
    const float distance_m = xz_length(xz(door->centre) - body.at()) - door->half_length_m;
    if (nearest != nullptr && distance_m >= nearest_m) continue;
    if (const std::optional<int> way = way_in(*door, body, walk)) {
      nearest = door;
      nearest_m = distance_m;
      nearest_way = *way;
    }
  }
  if (nearest == nullptr) return std::nullopt;
  return order_for(*nearest, body, nearest_way, false, now);
}

}  // namespace townsfolk::nav
