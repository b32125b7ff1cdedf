#pragma once

#include <cstddef>
#include <cstdint>
#include <glm/vec3.hpp>
#include <string>
#include <vector>

#include "base/state_stream.h"
#include "cognition/memory/topic.h"
#include "proto/ids.h"
#include "server/nav/crowd/serialize_ground.h"

// What one district's simulation has to tell another's.
namespace townsfolk::sim {

// An NPC on its way from one to the other, whole.
struct Traveller {
  proto::NpcId id = 0;
  // No district takes it in before this tick, for its memories would be of the future.
  proto::Tick tick = 0;
  // With these three it can arrive even where its state cannot be read.
  std::uint32_t entry = 0;
  std::string name;
  glm::vec3 position{};
  // The fingerprint of the mesh, the trees' code and the format that `state` was written with.
  std::uint64_t build = 0;
  std::vector<std::byte> state;

  // It will then arrive afresh, which is better than never.
  void leave_state_behind() {
    state.clear();
    build = 0;
  }
  void serialize(StateStream& stream) {
    stream.fields(id, tick, entry, name, build, state);
    nav::serialize_position(position, stream);
  }
};

// Another district's NPC, which this one's see and walk round.
struct Ghost {
  proto::NpcId id = 0;
  glm::vec3 position{};
  glm::vec3 velocity_m_s{};

  void serialize(StateStream& stream) {
    stream.fields(id);
    nav::serialize_position(position, stream);
    nav::serialize_position(velocity_m_s, stream);
  }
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

  void serialize(StateStream& stream) {
    stream.field_within(kind, Kind::kStimulus, Kind::kTreeEvent, "a kind of happening");
    stream.fields(what, actor.sort, actor.id, target.sort, target.id);
    nav::serialize_position(position, stream);
    stream.field_within(reach_m, 0, 1e6F, "the reach of a happening");
    stream.finite_fields(amount);
  }
};

// How things stand near a district's borders. Each replaces the last, so one may be lost.
struct BorderReport {
  proto::Tick tick = 0;
  std::vector<Ghost> ghosts;
  // The stages whose shows have free slots.
  std::vector<proto::PlaceId> inviting;
  // Since the last.
  std::vector<RemoteEvent> remote_events;

  void serialize(StateStream& stream) {
    stream.field_within(tick, 0, proto::Tick{1} << 60, "a tick");
    stream.fields(ghosts, inviting, remote_events);
  }
};

}  // namespace townsfolk::sim
