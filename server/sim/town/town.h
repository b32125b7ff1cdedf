#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "cognition/behaviour/attribute_transfer.h"
#include "cognition/schedule/calendar.h"
#include "proto/commands.h"
#include "server/nav/crowd/crowd.h"
#include "server/sim/entity/roster.h"
#include "server/sim/places/stations.h"
#include "server/sim/replication/replicator.h"
#include "server/sim/town/border_messages.h"
#include "server/sim/town/decision_log.h"
#include "server/sim/town/district.h"
#include "server/sim/town/trace_event.h"
#include "server/world/world.h"

namespace townsfolk::sim {

class Creatures;

// A smaller change of the calendar is a correction, and nobody is moved for it.
inline constexpr std::int64_t kNudgeMaxMs = std::int64_t{5} * 60 * 1000;

// The state that every module of the tick reads: the time, the bodies, and where they belong.
struct Town {
  // With a previous town, it goes on from that one's time, avatars and positions.
  Town(const world::World& rules, bool record_trace, const Town* previous,
       bool to_be_restored = false);

  schedule::Moment now() const { return calendar.at(tick); }
  nav::GroundPoint position(NpcId npc) const { return crowd.position(npc); }
  // Game time since the town first started. Unlike the calendar it is never set, and never falls.
  double elapsed_game_s() const { return elapsed_before_s + (tick - first_tick) * game_s_per_tick; }
  void set_calendar(schedule::Moment moment);
  nav::GroundPoint nearest_ground(glm::vec3 point) const;
  // Its home, or else anywhere.
  nav::GroundPoint birthplace(NpcId npc) const;
  void record(TraceEvent happening);
  // Test `recording` first where the fields cost something to make.
  void note(NpcId npc, std::string_view event, std::vector<Note::Field> fields = {});
  void decide(NpcId npc, Decision::Kind kind, PlaceId place, behaviour::TreeId activity = 0);
  // The clock, the avatars and the roster.
  void serialize_shared(StateStream& stream);

  const world::World& world;
  const nav::Mesh& mesh;
  proto::Tick tick = 0;
  schedule::Calendar calendar;
  proto::Tick calendar_set_at = 0;
  double game_s_per_tick;
  // As of the last reload, which may change the length of a day.
  proto::Tick first_tick = 0;
  double elapsed_before_s = 0;
  Roster roster;
  nav::Crowd crowd;
  Stations stations;
  Replicator replicator;
  DecisionLog decisions;
  // Null in a town without species, and in every district but the first.
  Creatures* creatures = nullptr;
  std::map<proto::AvatarId, proto::PlaceAvatar> avatars;
  proto::SetDetail::Level detail = proto::SetDetail::Level::kUsual;
  // While it is built only to have a save read into it. Nobody has a place or a tree yet.
  bool restoring;
  // It was read from a save of a world that this release builds differently, and never ticks.
  bool drifted = false;
  // Where the trees have drifted: how the save's attributes lie, and the way to this world's.
  struct SavedAttributes {
    behaviour::Program layout;
    behaviour::AttributeTransfer transfer;
  };
  std::optional<SavedAttributes> saved_attributes;

  // While a reload builds it: the species whose creatures come back, and so need no newcomers.
  std::set<std::string> returning_species;

  // Where it is one of several that share a world: who is just over the border as the tick begins,
  // and what the others have yet to be told of.
  std::optional<District> district;
  std::vector<Ghost> ghosts;
  std::vector<RemoteEvent> remote_events;

  bool recording;
  std::vector<TraceEvent> trace_events;
  std::vector<Note> notes;
};

aoi::Bounds plan_bounds(const nav::Mesh& mesh);

}  // namespace townsfolk::sim
