#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <numbers>

#include "proto/ids.h"

namespace townsfolk::proto {

// How far a client's extrapolation may drift before it is given a new anchor.
inline constexpr float kAnchorToleranceM = 0.10F;
inline constexpr float kHeadingStepRad = 2 * std::numbers::pi_v<float> / 128;

// Where a body was at one tick and how it was moving, in the integers that clients are sent.
struct Anchor {
  glm::ivec3 position_cm{};
  // The low 32 bits. Only differences are used, so it may wrap.
  std::uint32_t tick = 0;
  glm::vec<3, std::int16_t> velocity_mm_per_tick{};
  // In steps of kHeadingStepRad from +x towards +z. 0 while moving: a body faces its velocity.
  std::uint8_t heading = 0;

  bool moving() const { return (velocity_mm_per_tick.x | velocity_mm_per_tick.z) != 0; }
  bool operator==(const Anchor&) const = default;
};

inline std::int32_t ticks_since(const Anchor& anchor, Tick tick) {
  return static_cast<std::int32_t>(static_cast<std::uint32_t>(tick) - anchor.tick);
}

// In metres, `ticks` after the anchor's own tick.
inline glm::vec3 position_after(const Anchor& anchor, float ticks) {
  return glm::vec3(anchor.position_cm) * 0.01F +
         glm::vec3(anchor.velocity_mm_per_tick) * (ticks * 0.001F);
}

inline glm::vec3 position_at(const Anchor& anchor, Tick tick) {
  return position_after(anchor, static_cast<float>(ticks_since(anchor, tick)));
}

// From +x towards +z.
inline float heading_rad(const Anchor& anchor) {
  if (!anchor.moving()) return static_cast<float>(anchor.heading) * kHeadingStepRad;
  return std::atan2(static_cast<float>(anchor.velocity_mm_per_tick.z),
                    static_cast<float>(anchor.velocity_mm_per_tick.x));
}

inline std::int32_t round_to_int(float value) {
  return static_cast<std::int32_t>(value + std::copysign(0.5F, value));
}

inline glm::ivec3 to_cm(glm::vec3 metres) {
  return {round_to_int(metres.x * 100), round_to_int(metres.y * 100), round_to_int(metres.z * 100)};
}

// `facing` is a direction (x, z) of any length, and is read only if the body stands still.
inline Anchor make_anchor(Tick tick, glm::vec3 position, glm::vec3 velocity_m_s, glm::vec2 facing) {
  const auto per_tick = [](float m_s) {
    return round_to_int(std::clamp(m_s * (1000.0F / kTicksPerSecond), -32767.0F, 32767.0F));
  };
  Anchor anchor{to_cm(position),
                static_cast<std::uint32_t>(tick),
                {per_tick(velocity_m_s.x), per_tick(velocity_m_s.y), per_tick(velocity_m_s.z)}};
  if (!anchor.moving()) {
    anchor.velocity_mm_per_tick.y = 0;
    anchor.heading = round_to_int(std::atan2(facing.y, facing.x) / kHeadingStepRad) & 127;
  }
  return anchor;
}

// Whether a body needs a new anchor. Ask at each tick that it moves, and at the tick that it
// stops (with a velocity of exactly zero). One that turns on the spot needs one without asking.
inline bool anchor_is_stale(const Anchor& anchor, Tick tick, glm::vec3 position,
                            glm::vec3 velocity_m_s, int ticks_ahead = 1) {
  const glm::vec3 error = position_at(anchor, tick) - position;
  // Frames go every other tick, so the anchor may have to serve for the next tick at least. Both
  // motions are straight, so the error is worst at one end.
  const glm::vec3 drift =
      glm::vec3(anchor.velocity_mm_per_tick) * 0.001F - velocity_m_s * (1.0F / kTicksPerSecond);
  const glm::vec3 next_error = error + drift * static_cast<float>(ticks_ahead);
  const float error_m2 = std::max(glm::dot(error, error), glm::dot(next_error, next_error));
  const bool stopped = velocity_m_s.x == 0 && velocity_m_s.z == 0 && anchor.moving();
  return error_m2 > kAnchorToleranceM * kAnchorToleranceM || stopped;
}

}  // namespace townsfolk::proto
