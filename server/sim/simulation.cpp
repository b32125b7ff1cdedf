#include "server/sim/simulation.h"

#include <optional>

#include "server/sim/inspect/explain.h"
#include "server/sim/inspect/records.h"
#include "server/sim/inspect/reload_reporting.h"
#include "server/sim/loading.h"
#include "server/sim/simulation_parts.h"

namespace townsfolk::sim {

Simulation::Simulation(std::shared_ptr<const world::World> world, Options options)
    : parts_(std::make_unique<Parts>(std::move(world), std::move(options))) {
  parts_->arena.execute([&] {
    populate_town(parts_->town);
    parts_->enter(Entry::kNewTown);
    if (parts_->border) parts_->border->keep_own_share();
  });
}

Simulation::Simulation(std::shared_ptr<const world::World> world, Options options,
                       const Simulation& previous, std::span<const EarlierTown> earlier)
    : parts_(std::make_unique<Parts>(std::move(world), std::move(options))) {
  Town& town = parts_->town;
  const Town& before = previous.parts_->town;
  ReloadReport& report = parts_->reload_report;
  parts_->arena.execute([&] {
    reload_town(town, before);
    report = report_reload(before, town);
    std::vector<Slot> newcomers = parts_->border ? town.roster.living() : std::vector<Slot>();
    std::erase_if(newcomers,
                  [&](Slot npc) { return before.roster.slot_of(town.roster.id_of(npc)); });
    for (const auto& [copy, recovery] : earlier) {
      add_recovery(town, recover(town, copy->parts_->town, recovery), recovery, report);
    }
    parts_->enter(Entry::kReload);
    report.undisturbed = std::min(parts_->activities.undisturbed_count(), report.kept);
    if (parts_->border) parts_->border->keep_own_newcomers(newcomers);
  });
}

Simulation::Simulation(std::shared_ptr<const world::World> world, Options options,
                       std::span<const std::byte> save)
    : parts_(std::make_unique<Parts>(std::move(world), std::move(options))) {
  parts_->arena.execute([&] {
    const Entry entry = restore_town(parts_->town, save);
    parts_->enter(entry);
    ReloadReport& report = parts_->reload_report;
    report.kept = report.undisturbed = npc_count();
    if (entry == Entry::kExactRestore) return;
    report.undisturbed = parts_->activities.undisturbed_count();
    report.lines.emplace_back(
        "another build of Townsfolk saved the town, so walkers find their routes again, and "
        "templates that this build compiles differently start again");
  });
}

Simulation::~Simulation() = default;

proto::Changes Simulation::tick(std::vector<proto::Command> commands) {
  proto::Changes changes;
  parts_->arena.execute([&] { changes = parts_->tick(std::move(commands)); });
  return changes;
}

proto::Changes Simulation::apply(const std::vector<proto::Command>& commands) {
  parts_->spatial.invalidate();
  parts_->arena.execute([&] { parts_->handle_all(commands); });
  return parts_->take_changes(commands, {});
}

void Simulation::show_everyone() { parts_->show_everyone(); }

void Simulation::skip(proto::Tick ticks) {
  parts_->town.tick += ticks;
  parts_->town.replicator.skip(ticks);
  parts_->town.hooks.ticks_skipped(ticks);
}

Border& Simulation::border() { return parts_->border.value(); }
const Border& Simulation::border() const { return parts_->border.value(); }
const ReloadReport& Simulation::reload_report() const { return parts_->reload_report; }
const world::World& Simulation::world() const { return *parts_->world; }
proto::Tick Simulation::current_tick() const { return parts_->town.tick; }
schedule::Moment Simulation::now() const { return parts_->town.now(); }
std::span<const TraceEvent> Simulation::trace_events() const { return parts_->town.trace_events; }
std::span<const Note> Simulation::notes() const { return parts_->town.notes; }

std::uint32_t Simulation::npc_count() const { return parts_->town.roster.living_count(); }
proto::SetDetail::Level Simulation::detail() const { return parts_->town.detail; }

std::vector<proto::PlaceAvatar> Simulation::avatars() const {
  std::vector<proto::PlaceAvatar> placed;
  for (const auto& [id, avatar] : parts_->town.avatars) placed.push_back(avatar);
  return placed;
}

Counters Simulation::counters() const {
  std::vector<Metric> measures;
  parts_->town.hooks.metrics(measures);
  const Entities& entities = parts_->town.entities;
  return {
      .npcs_by_activity = {entities.npcs_by_activity().begin(), entities.npcs_by_activity().end()},
      .indoors = entities.indoors_count(),
      .waiting_for_room = parts_->reservations.waiting_count(),
      .open_events = parts_->shows.open_count(),
      .slots_held = parts_->reservations.slots_held(),
      .interest_enters = parts_->spatial.nearby().enters(),
      .interest_leaves = parts_->spatial.nearby().leaves(),
      .greetings = parts_->greetings.total(),
      .tree_ticks = parts_->trees.tick_count(),
      .tree_faults = parts_->trees.fault_count(),
      .crowd = parts_->town.crowd.counters(),
      .measures = std::move(measures),
  };
}

std::optional<proto::NpcId> Simulation::find_npc(std::string_view name_or_id) const {
  const Roster& roster = parts_->town.roster;
  const std::optional<Slot> npc = roster.find(name_or_id);
  return npc ? std::optional(roster.id_of(*npc)) : std::nullopt;
}

Explanation Simulation::explain(proto::NpcId id) const {
  return explain_npc(parts_->town.roster.slot_of(id).value(), parts_->town, parts_->agenda,
                     parts_->activities, parts_->trees, parts_->shows, parts_->greetings);
}

bool Simulation::has_failed(proto::NpcId id) const {
  return parts_->activities.has_failed(parts_->town.roster.slot_of(id).value());
}

bool Simulation::explain_modules(proto::NpcId id, v1::Explanation& explanation) const {
  const Town& town = parts_->town;
  town.hooks.explain(id, explanation);
  const std::optional<Slot> entity = town.entities.slot_of(id);
  return entity && town.entities.is_creature(*entity);
}

void Simulation::take_census(v1::Census& census) const { parts_->town.hooks.census(census); }

void Simulation::append_moving_anchors(std::vector<proto::AnchorChange>& anchors) const {
  parts_->town.replicator.append_moving_anchors(anchors);
}

proto::Truth Simulation::truth() const { return parts_->town.replicator.truth(); }
std::uint64_t Simulation::state_hash() const { return hash_town(parts_->town); }
void Simulation::check_invariants() const { parts_->activities.check_invariants(); }
void Simulation::save(const SaveSink& sink) const { save_town(parts_->town, sink); }

void Simulation::visit_records(const RecordVisitor& visit) const {
  sim::visit_records(parts_->town, parts_->trees, visit);
}

}  // namespace townsfolk::sim
