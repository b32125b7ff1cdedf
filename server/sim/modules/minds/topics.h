#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "server/sim/modules/minds/mind.h"

// What each kind of memory is about, and what its cells hold. The indices and the layouts here last
// only while a town runs: a save holds names and plain values.
namespace townsfolk::sim {

// The content of a memory of a person. What a player last said or gave follows it, as text.
struct Acquaintance {
  float regard = 0;
};

// The content of a memory of a scene or of a blocked way. NPCs can tell it to each other.
struct Report {
  static constexpr std::uint8_t kUntilForgotten = UINT8_MAX;

  // Gives the town's age at which the NPC stops avoiding the spot, or 0 if it does not avoid it.
  double shunned_until_s() const;
  // Set `happened_s` first. The time is rounded up to a half hour.
  void shun_until(double until_s);

  float x = 0;
  float z = 0;
  float happened_s = 0;
  // The player who was seen to do it.
  proto::AvatarId culprit = proto::kNoAvatar;
  // The strength with which this NPC learned of it, in 65,535ths.
  std::uint16_t first_strength = UINT16_MAX;
  // How often it was told on its way to this NPC.
  std::uint8_t tellings = 0;
  // How long the NPC avoids the spot, from the start of the half hour in which it happened.
  std::uint8_t shunned_half_hours = 0;
};
static_assert(sizeof(Report) <= memory::kCellBytesMax, "a report takes one cell by default");

// The content of a memory of an unfinished errand.
struct Mission {
  PlaceId place = world::kNoPlace;
  std::uint32_t ticks_left = 0;
};

template <typename Value>
std::span<const std::byte> bytes_of(const Value& value) {
  return std::as_bytes(std::span(&value, 1));
}

template <typename Value>
Value content_of(const Mind& mind, const memory::MemoryCell& cell) {
  static_assert(std::is_trivially_copyable_v<Value>);
  const memory::Content content = mind.long_term.content(cell);
  Value value;
  std::memcpy(static_cast<void*>(&value), content.bytes.data(),
              std::min(sizeof(Value), content.size));
  return value;
}

// Makes the content of a memory of a person. Words that do not fit are cut between two characters.
memory::Content person_content(float regard, std::string_view words = {});
// Gives the words in the content of a memory of a person.
std::string_view words_in(const memory::Content& content);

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
// The same stimulus on the same 8 m square of ground is one topic, however often it happens.
memory::Topic incident_topic(world::StimulusId id, glm::vec2 at);

inline world::StimulusId stimulus_of_incident(memory::Subject incident) {
  return incident.id >> 24;
}
// Gives the centre of the incident's square of ground.
glm::vec2 position_of_incident(memory::Subject incident);

// Gives the subject's name, for `explain`, the trace and saves.
std::string subject_name(const Town& town, memory::Subject subject);

}  // namespace townsfolk::sim
