#pragma once

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "server/sim/activity/activities.h"
#include "server/sim/activity/greetings.h"
#include "server/sim/district/border.h"
#include "server/sim/module/population.h"
#include "server/sim/simulation.h"

namespace townsfolk::sim {

// Every module of a town, and the order in which they run.
struct Simulation::Parts {
  Parts(std::shared_ptr<const world::World> rules, Options given, const Parts* previous,
        bool to_be_restored = false, std::span<const EarlierTown> earlier = {});
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  // They refer to the modules, so they go first.
  ~Parts() { modules.clear(); }

  void start_faculties(const Parts* previous);
  void inherit(const Parts& previous);
  const Module* counterpart_of(const Module& other) const;

  // simulation_recovery.cpp.
  void recover(const Parts& earlier, const world::Recovery& recovery);
  std::vector<NpcId> recover_npcs(const Parts& earlier, const world::Recovery& recovery);

  proto::Changes tick(std::vector<proto::Command> commands);
  void obey_all(const std::vector<proto::Command>& commands);
  void handle(proto::PlaceAvatar avatar);
  void handle(const proto::RemoveAvatar& command);
  void handle(const proto::SetClock& command);
  void handle(const proto::SetDetail& command);
  void handle(const proto::ExtraTick& command);
  void handle(const proto::Order& order);
  const nav::CrowdStep& move();
  void mark_watched();
  void react(std::span<const nav::Arrival> arrivals, std::span<const aoi::Event> events);
  proto::Changes take_changes(std::span<const NpcId> moved);
  void end(Phase phase) const;

  // simulation_saved.cpp. It calls `flush_if_full` after each share, so that a writer can pass
  // bytes on.
  void serialize(StateStream& stream, const std::function<void()>& flush_if_full);
  void serialize_decisions(StateStream& stream, const std::function<void()>& flush_if_full);
  void restore(std::span<const std::byte> save);

  std::shared_ptr<const world::World> world;
  Options options;
  int threads;
  Town town;
  Modules modules;
  Seats seats{*world, town.roster};
  Agenda agenda{town, seats};
  Nearby nearby{town};
  Shows shows{town, nearby};
  BehaviourTrees trees{town, shows, modules, threads, options.warn};
  Greetings greetings{town, nearby, trees};
  Activities activities{town, agenda, seats, trees, shows, nearby};
  Population population{services, modules};
  Services services{town,  seats,     agenda,     nearby,     shows,
                    trees, greetings, activities, population, threads};
  std::optional<Border> border;
  std::vector<proto::Outcome> outcomes;
  ReloadReport reload_report;
  // The ground at full detail, and the squares that mark it: the x and z of each, and its reach.
  aoi::Coverage watched;
  std::vector<glm::vec3> watched_squares;
  std::vector<nav::Player> players;

  // oneTBB starts no more threads than there are cores unless it is told to.
  std::optional<tbb::global_control> thread_limit;
  tbb::task_arena arena{threads};
};

}  // namespace townsfolk::sim
