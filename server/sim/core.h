#pragma once

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "server/sim/activity/closings.h"
#include "server/sim/activity/greetings.h"
#include "server/sim/district/border.h"
#include "server/sim/inspect/reload_report.h"
#include "server/sim/module/module.h"
#include "server/sim/module/order_handlers.h"
#include "server/sim/module/population.h"
#include "server/sim/options.h"
#include "server/sim/spatial/detail_map.h"

namespace townsfolk::sim {

// Every part of a town, and the order in which they run in a tick.
struct Core {
  // The town is empty until it has been filled and enter() has been called.
  Core(std::shared_ptr<const world::World> rules, Options given);
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;
  // The modules refer to the other parts, so they go first.
  ~Core() { modules.clear(); }

  void enter(Entry entry);
  void show_everyone();

  proto::Changes tick(std::vector<proto::Command> commands);
  void handle_all(const std::vector<proto::Command>& commands);
  void handle(proto::PlaceAvatar avatar);
  void handle(const proto::RemoveAvatar& command);
  void handle(const proto::SetClock& command);
  void handle(const proto::SetDetail& command);
  void handle(const proto::ExtraTick& command);
  void handle(const proto::Order& order);
  void react(const nav::CrowdStep& step);
  proto::Changes take_changes(std::vector<proto::Command> commands,
                              std::span<const nav::AgentIndex> moved);
  void end(Phase phase) const;

  std::shared_ptr<const world::World> world;
  Options options;
  int threads;
  // These are made in the order in which their sections load, and their listeners run.
  Town town{*world, options.start_day, options.record_trace};
  DetailMap detail_map{town, options.full_detail_npcs_max};
  WordHandlers words;
  OrderHandlers orders;
  Reservations reservations{*world, town.roster, town.places, town.tick};
  OpeningTimes opening_times{*world, reservations};
  SpatialIndex spatial{town};
  Attributes attributes{town};
  Conditions conditions{town, spatial, words, attributes, options.warn};
  Agenda agenda{town, reservations, conditions};
  BehaviourTrees trees{town, spatial, words, attributes, threads, options.warn};
  Seats seats{town, reservations};
  Activities activities{town, agenda, reservations, trees, spatial.nearby(), seats};
  Closings closings{town, opening_times, agenda, reservations, activities};
  Shows shows{town, spatial.nearby(), reservations, trees, activities};
  Greetings greetings{town, spatial.nearby(), agenda, trees, activities, shows};
  Population population{town, activities};
  Services services{town,
                    reservations,
                    opening_times,
                    seats,
                    agenda,
                    spatial,
                    attributes,
                    conditions,
                    trees,
                    activities,
                    shows,
                    greetings,
                    population,
                    words,
                    orders,
                    threads,
                    world->npc_count() > options.full_detail_npcs_max};
  std::vector<std::unique_ptr<Module>> modules;
  std::optional<Border> border;

  std::vector<proto::Outcome> outcomes;
  ReloadReport reload_report;
  Cut::Buffers cut_buffers;

  // oneTBB starts no more threads than there are cores unless it is told to.
  std::optional<tbb::global_control> thread_limit;
  tbb::task_arena arena{threads};
};

}  // namespace townsfolk::sim
