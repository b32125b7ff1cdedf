#pragma once

#include <map>
#include <vector>

#include "cognition/schedule/calendar.h"
#include "proto/commands.h"
#include "server/nav/crowd/crowd.h"
#include "server/sim/decisions.h"
#include "server/sim/happening.h"
#include "server/sim/publisher.h"
#include "server/sim/stations.h"
#include "server/world/world.h"

namespace townsfolk::sim {

// The state that every module of the tick reads: the time, the bodies, and where they belong.
struct Town {
  // With a previous town, it goes on from that one's time, avatars and positions.
  Town(const world::World& rules, bool record_happenings, const Town* previous);

  schedule::Moment now() const { return calendar.at(tick); }
  const nav::GroundPoint& position(NpcId npc) const { return crowd.position(npc); }
  // Fills in the NPC's position.
  void record(Happening happening);
  void decide(NpcId npc, Decision::Kind kind, PlaceId place, behaviour::TreeId activity = 0);

  const world::World& world;
  const nav::Mesh& mesh;
  proto::Tick tick = 0;
  schedule::Calendar calendar;
  nav::Crowd crowd;
  Stations stations;
  Publisher publisher;
  Decisions decisions;
  std::map<proto::AvatarId, proto::PlaceAvatar> avatars;

  bool recording;
  std::vector<Happening> happenings;
};

aoi::Bounds plan_bounds(const nav::Mesh& mesh);

}  // namespace townsfolk::sim
