// The rules by which a place is used: its seats, its hours, its queue and its service.
#pragma once

#include <cstdint>
#include <optional>

#include "cognition/behaviour/program.h"
#include "proto/ids.h"
#include "server/nav/level/mesh.h"

namespace townsfolk::world {

inline constexpr std::size_t kSeatsPerPlaceMax = 256;
inline constexpr std::size_t kSeatsMax = 2'000'000;
// A seat is at most this far from the ground.
inline constexpr float kSeatReachM = 1.5F;
inline constexpr std::uint32_t kQueueMax = 200;

// Turns (forward, right) into (x, z). `facing` has the length 1.
inline glm::vec2 turned(glm::vec2 offset, glm::vec2 facing) {
  return facing * offset.x + glm::vec2(-facing.y, facing.x) * offset.y;
}

// A seat as it is written. Both are (forward, right) from its place.
struct SeatRule {
  glm::vec2 at{};
  glm::vec2 facing{1, 0};
};

// A seat on the level.
struct Seat {
  glm::vec2 position{};
  glm::vec2 facing{};
  // The nearest ground, from which it is taken.
  nav::GroundPoint ground;
};

// Seconds since midnight. The hours may go across midnight.
struct OpeningHours {
  std::int32_t open_s = 0;
  std::int32_t close_s = 0;

  auto operator<=>(const OpeningHours&) const = default;
  bool is_open(std::int32_t time_s) const {
    return open_s < close_s ? time_s >= open_s && time_s < close_s
                            : time_s >= open_s || time_s < close_s;
  }
};

struct QueueRule {
  float spacing_m = 0.7F;
  // It includes the one who is being served.
  std::uint32_t most = kQueueMax;
  std::optional<proto::Tick> patience_ticks;
};

struct ServiceRule {
  behaviour::TreeId by = 0;
  // An index into World::scenes.
  std::uint32_t scene = 0;
  bool at_seats = false;
};

}  // namespace townsfolk::world
