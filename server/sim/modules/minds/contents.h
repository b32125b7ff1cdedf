#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <type_traits>

#include "server/sim/modules/minds/mind.h"

// What each kind of memory is about, and what its cells hold.
namespace townsfolk::sim {

// Of an entity. What the player last said or gave follows it, as text.
struct Acquaintance {
  float regard = 0;
};

// Of a scene or a path: what may be passed on.
struct Report {
  float x = 0;
  float z = 0;
  float happened_s = 0;
  // The player who was seen to do it.
  proto::AvatarId culprit = proto::kNoAvatar;
  // In 65,535ths: the strength with which this NPC came by it.
  std::uint16_t first_strength = UINT16_MAX;
  std::uint8_t tellings = 0;
  // For how long it shuns the place: not at all (0), until it forgets (1), or else for so many half
  // hours less one, counted from the start of the half hour of `happened_s`.
  std::uint8_t shunned = 0;

  // In elapsed game time.
  double shunned_until_s() const {
    if (shunned == 0) return 0;
    if (shunned == kUntilForgotten) return std::numeric_limits<double>::infinity();
    return (std::floor(happened_s / kHalfHourS) + shunned - 1) * kHalfHourS;
  }
  // Set `happened_s` first. The time is rounded up to a half hour.
  void shun_until(double until_s) {
    const double half_hours = std::ceil(until_s / kHalfHourS) - std::floor(happened_s / kHalfHourS);
    if (half_hours >= UINT8_MAX) {
      shunned = kUntilForgotten;
    } else {
      shunned = static_cast<std::uint8_t>(half_hours >= 1 ? half_hours + 1 : 0);
    }
  }

  static constexpr std::uint8_t kUntilForgotten = 1;
  static constexpr double kHalfHourS = 1800;
};

struct Mission {
  PlaceId place = world::kNoPlace;
  std::uint32_t ticks_left = 0;
};

template <typename Value>
std::span<const std::byte> bytes_of(const Value& value) {
  return std::as_bytes(std::span(&value, 1));
}

template <typename Value>
Value content_of(const Mind& mind, const memory::Cell& cell) {
  static_assert(std::is_trivially_copyable_v<Value>);
  const memory::Content content = mind.long_term.content(cell);
  Value value;
  std::memcpy(static_cast<void*>(&value), content.bytes.data(),
              std::min(sizeof(Value), content.size));
  return value;
}

inline memory::Topic person_topic(memory::Subject who) { return {who, memory::Kind::kEntity}; }
inline memory::Topic stimulus_topic(world::StimulusId id) {
  return {{kAboutStimulus, id}, memory::Kind::kScene};
}
inline memory::Topic path_topic(PlaceId place) {
  return {{kAboutPlace, place}, memory::Kind::kPath};
}
inline memory::Topic mission_topic(world::ErrandId id) {
  return {{kAboutErrand, id}, memory::Kind::kMission};
}
inline memory::Topic lesson_topic(world::LessonId id) {
  return {{kAboutLesson, id}, memory::Kind::kRule};
}

// The same thing on the same patch of ground is one memory, however often it happens.
inline memory::Topic incident_topic(world::StimulusId id, glm::vec2 at) {
  const auto patch = [](float metres) {
    constexpr float kPatchM = 8;
    return static_cast<std::uint32_t>(
        std::clamp((metres + nav::kLevelExtentMaxM) / kPatchM, 0.0F, 4095.0F));
  };
  return {{kAboutIncident, std::uint32_t{id} << 24 | patch(at.x) << 12 | patch(at.y)},
          memory::Kind::kScene};
}
inline world::StimulusId stimulus_of_incident(memory::Subject incident) {
  return incident.id >> 24;
}

}  // namespace townsfolk::sim
