#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "aoi/types.h"
#include "cognition/schedule/calendar.h"
#include "proto/commands.h"
#include "server/nav/crowd/crowd.h"
#include "server/sim/entity/entities.h"
#include "server/sim/entity/roster.h"
#include "server/sim/places/place_finder.h"
#include "server/sim/places/stations.h"
#include "server/sim/replication/replicator.h"
#include "server/sim/snapshot/sections.h"
#include "server/sim/snapshot/world_index.h"
#include "server/sim/town/border_messages.h"
#include "server/sim/town/date_tracker.h"
#include "server/sim/town/decision_log.h"
#include "server/sim/town/district.h"
#include "server/sim/town/hooks.h"
#include "server/sim/town/trace_event.h"
#include "server/world/rules/world.h"

namespace townsfolk::sim {

// A smaller change of the calendar is a correction, and nobody is moved for it.
inline constexpr std::int64_t kNudgeMaxMs = std::int64_t{5} * 60 * 1000;

// The state that every part of the tick reads: the time, the entities, and where they are.
struct Town {
  // The town starts empty, at tick 0.
  Town(const world::World& rules, std::int64_t start_day, bool record_trace);

  schedule::Moment now() const { return calendar.at(tick); }
  nav::GroundPoint position(Slot npc) const { return crowd.position(npc); }
  // Game time since the town first started. Unlike the calendar it is never set, and never falls.
  double elapsed_game_s() const { return age_s + (tick - age_tick) * game_s_per_tick; }
  void set_calendar(schedule::Moment moment);
  nav::GroundPoint nearest_ground(glm::vec3 point) const;
  // Gives kNoPlace in a world with no indoor place.
  PlaceId nearest_indoor_place(Slot npc) const {
    return places.nearest(npc, index.indoor_places(), position(npc));
  }
  // Gives the NPC's home, or a random point if it has none.
  nav::GroundPoint birthplace(Slot npc) const;
  // Gives an NPC that the roster has just admitted its entity, and a body that is not yet present.
  void add_entity(Slot npc, Entities::Cause cause);
  // Makes the body of an NPC that has just been added present, there or else at its birthplace.
  void place(Slot npc, const std::optional<nav::GroundPoint>& position = std::nullopt);
  // Puts the NPC's body there at once, and tells clients so.
  void teleport(Slot npc, const nav::GroundPoint& ground);

  // The NPC's partner, or whom it looks at, may have changed.
  void mark_attention_changed(Slot npc);
  // Adds a line to the trace, and fills in who the NPC is. It may be kNoSlot.
  void record(Slot npc, TraceEvent event);
  // Adds a module's line to the trace. The NPC may be kNoSlot. Test `recording` first if the fields
  // cost time to make.
  void note(Slot npc, std::string_view event, std::vector<Note::Field> fields = {});
  // Adds to the NPC's history for `explain`. `cause` replaces the kind's usual reason.
  void decide(Slot npc, Decision::Kind kind, PlaceId place, behaviour::TreeId activity = 0,
              std::string_view cause = {});

  const world::World& world;
  const nav::Mesh& mesh;
  WorldIndex index{world};
  Sections sections;
  Hooks hooks;

  proto::Tick tick = 0;
  schedule::Calendar calendar;
  proto::Tick calendar_set_at = 0;
  double game_s_per_tick;
  // The town's age was `age_s` at `age_tick`. They change when the length of a day does.
  proto::Tick age_tick = 0;
  double age_s = 0;
  TownValues values{world.program};
  DateTracker date{world, values};
  std::map<proto::AvatarId, proto::PlaceAvatar> avatars;
  proto::SetDetail::Level detail = proto::SetDetail::Level::kUsual;

  Roster roster{world};
  nav::Crowd crowd;
  PlaceFinder places{world, roster, crowd};
  Entities entities{world, roster, crowd};
  Replicator replicator{world, entities};
  Stations stations{world, roster.slot_count()};
  DecisionLog decisions{roster.slot_count()};

  // Set where this is one of several districts that share a world.
  std::optional<District> district;
  // Other districts' NPCs that are near the border as the tick begins.
  std::vector<Ghost> ghosts;
  // Events that the other districts have yet to be told of.
  std::vector<RemoteEvent> remote_events;

  bool recording;
  std::vector<TraceEvent> trace_events;
  std::vector<Note> notes;
};

// Makes an empty crowd on the world's ground.
nav::Crowd make_crowd(const world::World& world);

aoi::Bounds plan_bounds(const nav::Mesh& mesh);

}  // namespace townsfolk::sim
