#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <memory>
#include <variant>

#include "proto/ids.h"

namespace townsfolk::v1 {
class Order;
}

namespace townsfolk::proto {

// A view is the square that reaches `view_range_m` along x and z from its avatar. A body leaves
// it this much further out than it enters.
inline constexpr float kViewMarginM = 1;
inline constexpr float kViewRangeMaxM = 250;

// An avatar joins (if its id is new) or moves. The sender has checked that every number is
// finite, that the position is in or near the world's bounds, and that the range is allowed.
struct PlaceAvatar {
  AvatarId avatar = kNoAvatar;
  glm::vec3 position{};
  glm::vec3 velocity_m_s{};
  glm::vec2 facing{1, 0};
  float view_range_m = 0;
  // A spectator only watches: nobody sees, greets or avoids it. Fixed when the avatar joins.
  bool spectator = false;
};

struct RemoveAvatar {
  AvatarId avatar = kNoAvatar;
};

// A moment of the game's calendar.
struct GameTime {
  std::int64_t day = 1;
  // Game seconds since midnight, in [0, 86400).
  double second = 0;
};

// Sets the calendar. The tick count goes on as before.
struct SetClock {
  GameTime time;
};

// How many NPCs move at every step and avoid each other. An overloaded server lowers it.
struct SetDetail {
  enum class Level : std::uint8_t {
    kUsual,
    kInView,  // Those in an avatar's view, however small the town.
    kNear,    // Those within kNearDetailM of an avatar.
    kNone,
  };
  Level level = Level::kUsual;
};

inline constexpr float kNearDetailM = 16;

// An order as it came over the wire, so that a recording can keep it as it is. The sender has
// checked that whoever gave it may, and has filled in a player's own avatar. The simulation checks
// every value, and gives one Outcome.
struct Order {
  // Any number of the sender's. The Outcome returns it.
  std::uint64_t ticket = 0;
  std::shared_ptr<const v1::Order> message;
  // It is replayed from a journal of the first release, which let two NPCs share a name and removed
  // no creature. It must get the same answer as it did then.
  bool from_first_release = false;
  // A district of a cluster has read it from the log, so another holder may have carried it out.
  bool is_repeated = false;
};

// Marks a tick that takes no real time of its own, because the town is sped up or stepped.
struct ExtraTick {};

// All that enters the simulation from outside, applied in order at a tick's edge.
using Command = std::variant<PlaceAvatar, RemoveAvatar, SetClock, Order, SetDetail, ExtraTick>;

}  // namespace townsfolk::proto
