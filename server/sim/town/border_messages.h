#pragma once

#include <cstddef>
#include <cstdint>
#include <glm/vec3.hpp>
#include <string>
#include <vector>

#include "cognition/memory/topic.h"
#include "proto/ids.h"

// What one district's simulation tells another's.
namespace townsfolk::sim {

// An NPC that is being handed over from one district to another.
struct Traveller {
  proto::NpcId id = 0;
  // No district admits the NPC before this tick, because its memories would be of the future.
  proto::Tick tick = 0;
  // The entry, the name and the position let the NPC arrive even if its state cannot be read.
  std::uint32_t entry = 0;
  std::string name;
  glm::vec3 position{};
  // kSaveVersion where `state` is a snapshot. Release 0.1.0 gave a fingerprint of its world.
  std::uint64_t build = 0;
  std::vector<std::byte> state;

  // The NPC will then arrive with no state, which is better than never.
  void leave_state_behind() {
    state.clear();
    build = 0;
  }
};

// Another district's NPC, which this district's NPCs see and walk round.
struct Ghost {
  proto::NpcId id = 0;
  glm::vec3 position{};
  glm::vec3 velocity_m_s{};
};

// Something that happened, and may be perceived over a border.
struct RemoteEvent {
  enum class Kind : std::uint8_t { kStimulus, kTreeEvent };
  Kind kind = Kind::kStimulus;
  // A StimulusId or a Symbol.
  std::uint32_t what = 0;
  glm::vec3 position{};
  float reach_m = 0;
  // A stimulus's share, or an event's value.
  double amount = 0;
  memory::Subject actor;
  memory::Subject target;
};

// The state near a district's borders. Each report replaces the last, so one may be lost.
struct BorderReport {
  proto::Tick tick = 0;
  std::vector<Ghost> ghosts;
  // The stages whose shows have free slots.
  std::vector<proto::PlaceId> inviting;
  // Those since the last report.
  std::vector<RemoteEvent> remote_events;
};

}  // namespace townsfolk::sim
