#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "aoi/types.h"
#include "base/state_stream.h"
#include "cognition/behaviour/vocabulary.h"
#include "proto/changes.h"
#include "server/sim/activity/activity.h"
#include "server/sim/module/metric.h"
#include "server/sim/module/npc_record.h"

namespace townsfolk::v1 {
class Census;
class Explanation;
}  // namespace townsfolk::v1

namespace townsfolk::world {
struct Recovery;
}

namespace townsfolk::sim {

struct RemoteEvent;
struct Town;
class Agenda;
class Activities;
class Greetings;
class BehaviourTrees;
class Nearby;
class Population;
class Seats;
class Shows;

// The modules that every town has.
struct Services {
  Town& town;
  Seats& seats;
  Agenda& agenda;
  Nearby& nearby;
  Shows& shows;
  BehaviourTrees& trees;
  Greetings& greetings;
  Activities& activities;
  Population& population;
  int threads;
};

// What the move and interest phases of a tick brought.
struct TickEvents {
  std::span<const world::NpcId> moved;
  std::span<const aoi::Event> events;  // From Nearby.
  // Of every borrower, since the last react().
  std::span<const DetourNews> detours;
};

// A part of the tick that a town has only where its world asks for it. NPCs are given by slot,
// except where a parameter is called `id`: see Roster.
class Module {
 public:
  virtual ~Module() = default;

  // Called once every module stands, with the same module of the town before a reload, if any.
  virtual void start(const Module* /*previous*/) {}
  // After a reload that undoes an earlier one: takes back its share of what that dropped. `earlier`
  // is the same module of the town as it was then. Whole NPCs come back as travellers do.
  virtual void recover(const Module& /*earlier*/, const world::Recovery& /*recovery*/) {}
  // One who is spawned, once it has a body and a row; one who is removed, while it still has.
  virtual void add(world::NpcId /*npc*/) {}
  virtual void remove(world::NpcId /*npc*/) {}
  // The calendar was set by more than a nudge, and everyone has been put in the current row.
  virtual void calendar_jumped() {}
  // So many ticks have gone by in which the town did not run.
  virtual void ticks_skipped(proto::Tick /*ticks*/) {}
  // The tick that is starting takes no real time of its own: see proto::ExtraTick.
  virtual void extra_tick() {}

  // Nothing for an order that is another module's. A refused order changes nothing.
  virtual std::optional<proto::Outcome> handle(const proto::Order& /*order*/) { return {}; }
  // Told of each order that was carried out, by whichever module.
  virtual void on_applied(const proto::Order& /*order*/) {}

  // The phases of the tick, each after the services's share of it. `wake` comes before the
  // agenda's.
  virtual void wake() {}
  virtual void decide() {}
  virtual void move() {}
  virtual void react(const TickEvents& /*tick_events*/) {}
  virtual void publish(proto::Changes& /*changes*/) {}
  // Adds what orders have changed in a paused town.
  virtual void publish_between_ticks(proto::Changes& /*changes*/) {}

  // A tree's question, asked from any thread while trees tick. Nothing for another module's word.
  virtual std::optional<behaviour::Value> answer(
      world::NpcId /*npc*/, const behaviour::WordInfo& /*word*/,
      std::span<const behaviour::Value> /*arguments*/) const {
    return {};
  }
  // A tree's action, after the trees have ticked. False for another module's word. One that lasts
  // ends with BehaviourTrees::end_walk, as it does by itself if it starts a walk.
  virtual bool perform(world::NpcId /*npc*/, const behaviour::WordInfo& /*word*/,
                       std::span<const behaviour::Value> /*arguments*/) {
    return false;
  }

  // Adds its part. Gives true only if the id is of a body of its own, which is not on the roster.
  virtual bool explain(proto::NpcId /*id*/, v1::Explanation& /*explanation*/) const {
    return false;
  }
  virtual void take_census(v1::Census& /*census*/) const {}
  virtual void measure(std::vector<Metric>& /*measures*/) const {}
  // For bodies of its own: as the functions of Simulation that have these names.
  virtual void append_moving_anchors(std::vector<proto::AnchorChange>& /*anchors*/) const {}
  virtual void append_truth(proto::Truth& /*truth*/) const {}
  virtual void visit_records(const RecordVisitor& /*visit*/) const {}
  // Its next publish() shows all its bodies, as its first does. The state does not change.
  virtual void show_everyone() {}
  // Adds the attributes that it keeps for one of the townsfolk. The rules for writing below hold.
  virtual void describe(world::NpcId /*npc*/, NpcRecord& /*record*/) const {}

  // All that its future depends on, both ways: see carry.h. Writing changes nothing, takes no lock
  // and starts no thread. To restore, the town calls start(nullptr) with Town::restoring set, reads
  // the whole services, and then for each module its shared state and that of each living NPC.
  virtual void serialize_shared(StateStream& /*stream*/) {}
  virtual void serialize(world::NpcId /*npc*/, StateStream& /*stream*/) {}
  // Once all is read. It may rebuild indexes and throw DamagedState, and changes no other module.
  virtual void restored(const StateStream& /*stream*/) {}

  // Between districts. Reading takes the place of add(); if it throws, remove() follows.
  virtual void carry_traveller(world::NpcId /*npc*/, StateStream& /*stream*/) {}
  // Whether it is in the middle of something that cannot go with it.
  virtual bool is_tied(world::NpcId /*npc*/) const { return false; }
  virtual void hear(const RemoteEvent& /*remote_event*/) {}
};

using Modules = std::vector<std::unique_ptr<Module>>;

// Those that the world asks for, in the order in which they run.
Modules make_modules(const Services& services);

}  // namespace townsfolk::sim
