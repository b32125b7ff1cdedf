#include "server/sim/simulation.h"

#include <optional>

#include "server/sim/core.h"
#include "server/sim/inspect/explain.h"
#include "server/sim/inspect/read_state.h"
#include "server/sim/inspect/reload_reporting.h"
#include "server/sim/loading.h"

namespace townsfolk::sim {

Simulation::Simulation(std::shared_ptr<const world::World> world, Options options)
    : core_(std::make_shared<Core>(std::move(world), std::move(options))) {
  core_->arena.execute([&] {
    populate_town(core_->town);
    core_->enter(Entry::kNewTown);
    if (core_->border) core_->border->keep_own_share();
  });
}

Simulation::Simulation(std::shared_ptr<const world::World> world, Options options,
                       const Simulation& previous, std::span<const EarlierTown> earlier,
                       const Snapshot* state)
    : core_(std::make_shared<Core>(std::move(world), std::move(options))) {
  Town& town = core_->town;
  const Town& before = previous.core_->town;
  ReloadReport& report = core_->reload_report;
  core_->arena.execute([&] {
    reload_town(town, before, state);
    report = report_reload(before, town);
    std::vector<Slot> newcomers = core_->border ? town.roster.living() : std::vector<Slot>();
    std::erase_if(newcomers,
                  [&](Slot npc) { return before.roster.slot_of(town.roster.id_of(npc)); });
    for (const auto& [copy, recovery] : earlier) {
      add_recovery(town, recover(town, copy->core_->town, recovery), recovery, report);
    }
    core_->enter(Entry::kReload);
    report.undisturbed = std::min(core_->activities.undisturbed_count(), report.kept);
    if (core_->border) core_->border->keep_own_newcomers(newcomers);
  });
}

Simulation::Simulation(std::shared_ptr<const world::World> world, Options options,
                       std::span<const std::byte> save)
    : core_(std::make_shared<Core>(std::move(world), std::move(options))) {
  core_->arena.execute([&] {
    const Entry entry = restore_town(core_->town, save);
    core_->enter(entry);
    ReloadReport& report = core_->reload_report;
    report.kept = report.undisturbed = npc_count();
    if (entry == Entry::kExactRestore) return;
    report.undisturbed = core_->activities.undisturbed_count();
    report.lines.emplace_back(
        "another build of Townsfolk saved the town, so walkers find their routes again, and "
        "templates that this build compiles differently start again");
  });
}

Simulation::~Simulation() = default;

proto::Changes Simulation::tick(std::vector<proto::Command> commands) {
  proto::Changes changes;
  core_->arena.execute([&] { changes = core_->tick(std::move(commands)); });
  return changes;
}

proto::Changes Simulation::apply(const std::vector<proto::Command>& commands) {
  core_->spatial.invalidate();
  core_->arena.execute([&] { core_->handle_all(commands); });
  return core_->take_changes(commands, {});
}

void Simulation::show_everyone() { core_->show_everyone(); }

void Simulation::skip(proto::Tick ticks) {
  core_->town.tick += ticks;
  core_->town.replicator.skip(ticks);
  core_->town.hooks.ticks_skipped(ticks);
}

Border& Simulation::border() { return core_->border.value(); }
const Border& Simulation::border() const { return core_->border.value(); }
const ReloadReport& Simulation::reload_report() const { return core_->reload_report; }
const world::World& Simulation::world() const { return *core_->world; }
proto::Tick Simulation::current_tick() const { return core_->town.tick; }
schedule::Moment Simulation::now() const { return core_->town.now(); }
std::span<const TraceEvent> Simulation::trace_events() const { return core_->town.trace_events; }
std::span<const Note> Simulation::notes() const { return core_->town.notes; }

bool Simulation::is_jumping() const { return core_->agenda.left_to_jump() > 0; }
std::uint32_t Simulation::npc_count() const { return core_->town.roster.living_count(); }
proto::SetDetail::Level Simulation::detail() const { return core_->town.detail; }

std::vector<proto::PlaceAvatar> Simulation::avatars() const {
  std::vector<proto::PlaceAvatar> placed;
  for (const auto& [id, avatar] : core_->town.avatars) placed.push_back(avatar);
  return placed;
}

Counters Simulation::counters() const {
  std::vector<Metric> measures;
  core_->town.hooks.metrics(measures);
  const Entities& entities = core_->town.entities;
  return {
      .npcs_by_activity = {entities.npcs_by_activity().begin(), entities.npcs_by_activity().end()},
      .indoors = entities.indoors_count(),
      .waiting_for_room = core_->reservations.waiting_count(),
      .open_events = core_->shows.open_count(),
      .slots_held = core_->reservations.slots_held(),
      .interest_enters = core_->spatial.nearby().enters(),
      .interest_leaves = core_->spatial.nearby().leaves(),
      .greetings = core_->greetings.total(),
      .tree_ticks = core_->trees.tick_count(),
      .tree_faults = core_->trees.fault_count(),
      .crowd = core_->town.crowd.counters(),
      .measures = std::move(measures),
  };
}

std::optional<proto::NpcId> Simulation::find_npc(std::string_view name_or_id) const {
  const Roster& roster = core_->town.roster;
  const std::optional<Slot> npc = roster.find(name_or_id);
  return npc ? std::optional(roster.id_of(*npc)) : std::nullopt;
}

Explanation Simulation::explain(proto::NpcId id) const {
  return explain_npc(core_->town.roster.slot_of(id).value(), core_->town, core_->agenda,
                     core_->activities, core_->trees, core_->shows, core_->greetings);
}

bool Simulation::holds(behaviour::ConditionId condition, proto::NpcId id) const {
  const Slot npc = id == proto::kNoNpc ? kNoSlot : core_->town.roster.slot_of(id).value();
  return core_->conditions.holds(condition, npc, now());
}

std::optional<NpcState> Simulation::state_of(proto::NpcId id) const {
  const std::optional<Slot> npc = core_->town.roster.slot_of(id);
  if (!npc) return std::nullopt;
  return read_state(*npc, core_->town, core_->agenda, core_->activities);
}

NpcPose Simulation::pose_of(proto::NpcId id) const {
  const Transform transform =
      core_->town.entities.transform(core_->town.roster.slot_of(id).value());
  return {transform.position, transform.facing};
}

world::PlaceId Simulation::own_place_of(proto::NpcId id, world::DestinationId own) const {
  return core_->town.roster.own_place(core_->town.roster.slot_of(id).value(), own);
}

std::vector<proto::NpcId> Simulation::living_npcs() const {
  const Roster& roster = core_->town.roster;
  std::vector<proto::NpcId> ids;
  ids.reserve(roster.living_count());
  for (const Slot npc : roster.living()) ids.push_back(roster.id_of(npc));
  return ids;
}

bool Simulation::has_failed(proto::NpcId id) const {
  return core_->activities.has_failed(core_->town.roster.slot_of(id).value());
}

bool Simulation::explain_modules(proto::NpcId id, v1::Explanation& explanation) const {
  const Town& town = core_->town;
  town.hooks.explain(id, explanation);
  const std::optional<Slot> entity = town.entities.slot_of(id);
  return entity && town.entities.is_creature(*entity);
}

void Simulation::take_census(v1::Census& census) const { core_->town.hooks.census(census); }

void Simulation::append_moving_anchors(std::vector<proto::AnchorChange>& anchors) const {
  core_->town.replicator.append_moving_anchors(anchors);
}

proto::Truth Simulation::truth(const proto::TruthScope& scope) const {
  return core_->town.replicator.truth(scope);
}

std::uint64_t Simulation::state_hash() const { return hash_town(core_->town); }
void Simulation::check_invariants() const {
  core_->activities.check_invariants();
  core_->town.hooks.check_invariants();
}

void Simulation::save(const SaveSink& sink, const RecordVisitor& visit) const {
  save_town(core_->town, sink, visit);
}

Snapshot Simulation::save_for_reload(const SaveSink& sink, const RecordVisitor& visit) const {
  Snapshot durable;
  save_town(core_->town, sink, visit, &durable);
  return durable;
}

SaveWriter Simulation::capture(bool has_records) const {
  return core_->arena.execute(
      [&] { return capture_town({core_, &core_->town}, core_->cut_buffers, has_records); });
}

void Simulation::visit_records(const RecordVisitor& visit) const {
  save([](std::span<const std::byte> /*piece*/) {}, visit);
}

}  // namespace townsfolk::sim
