#include "server/sim/simulation.h"

#include <tbb/info.h>

#include <cmath>
#include <optional>
#include <typeinfo>

#include "aoi/cpu_quota.h"
#include "server/sim/inspect/explain.h"
#include "server/sim/inspect/reload_report.h"
#include "server/sim/module/unhandled.h"
#include "server/sim/simulation_parts.h"

namespace townsfolk::sim {
namespace {

constexpr float kWatchedCellM = 16;
// NPCs are at full detail from a little before they can be seen.
constexpr float kWatchedMarginM = proto::kViewMarginM + 4;

int thread_count(const Options& options) {
  return options.threads > 0 ? std::min(options.threads, kThreadsMax) : aoi::default_thread_count();
}

}  // namespace

Simulation::Parts::Parts(std::shared_ptr<const world::World> rules, Options given,
                         const Parts* previous, bool to_be_restored,
                         std::span<const EarlierTown> earlier)
    : world(std::move(rules)),
      options(std::move(given)),
      threads(thread_count(options)),
      town(*world, options.record_trace, previous != nullptr ? &previous->town : nullptr,
           to_be_restored),
      watched(aoi::Coverage::create(plan_bounds(town.mesh), kWatchedCellM).value()) {
  if (threads > tbb::info::default_concurrency()) {
    thread_limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
  if (options.district) {
    town.district = options.district;
    town.roster.share_ids(options.district->id, options.district->layout.count());
    border.emplace(services, modules, [this](const auto& work) { arena.execute(work); });
  }
  for (const auto& [copy, recovery] : earlier) {
    for (const auto& [species, kept] : recovery.species_kept)
      town.returning_species.insert(species);
  }
  arena.execute([&] {
    if (previous != nullptr) {
      inherit(*previous);
      for (const auto& [copy, recovery] : earlier) recover(*copy->parts_, recovery);
      return;
    }
    if (!to_be_restored) activities.start();
    if (!to_be_restored && border) border->keep_own_share();
    start_faculties(nullptr);
  });
}

void Simulation::Parts::start_faculties(const Parts* previous) {
  modules = make_modules(services);
  for (const auto& module : modules) {
    module->start(previous != nullptr ? previous->counterpart_of(*module) : nullptr);
  }
}

void Simulation::Parts::inherit(const Parts& previous) {
  const ReloadMap reload_map(previous.town, town);
  activities.inherit(previous.activities, reload_map);
  trees.inherit_attributes(previous.trees);
  for (const auto& [id, avatar] : town.avatars) greetings.place_avatar(avatar);
  start_faculties(&previous);
  reload_report = find_turnover(previous.town, town, reload_map);
  reload_report.undisturbed = activities.resume(previous.activities, reload_map);
  if (border) border->keep_own_newcomers();
}

const Module* Simulation::Parts::counterpart_of(const Module& other) const {
  for (const auto& module : modules) {
    const Module& own = *module;
    if (typeid(own) == typeid(other)) return &own;
  }
  return nullptr;
}

proto::Changes Simulation::Parts::tick(std::vector<proto::Command> commands) {
  ++town.tick;
  town.trace_events.clear();
  town.notes.clear();

  if (border) border->place_ghosts();
  obey_all(commands);
  end(Phase::kCommands);

  for (const auto& module : modules) module->wake();
  const std::vector<Agenda::Change> new_rows = agenda.advance();
  end(Phase::kWake);

  activities.begin_rows(new_rows);
  trees.think();
  greetings.advance();
  for (const auto& module : modules) module->decide();
  end(Phase::kDecide);

  const nav::CrowdStep& step = move();
  for (const auto& module : modules) module->move();
  end(Phase::kMove);

  const std::span<const aoi::Event> events = nearby.step(step.changed);
  end(Phase::kInterest);

  react(step.arrivals, events);
  const std::vector<DetourNews> detours = activities.take_detour_news();
  for (const auto& module : modules) module->react({step.changed, events, detours});
  end(Phase::kReact);

  proto::Changes changes = take_changes(step.changed);
  changes.commands = std::move(commands);
  for (const auto& module : modules) module->publish(changes);
  town.roster.end_tick();
  end(Phase::kChanges);
  return changes;
}

void Simulation::Parts::obey_all(const std::vector<proto::Command>& commands) {
  for (const proto::Command& command : commands) {
    std::visit([this](const auto& each) { handle(each); }, command);
  }
}

proto::Changes Simulation::Parts::take_changes(std::span<const NpcId> moved) {
  proto::Changes changes = town.replicator.finish_tick(town.tick, moved);
  changes.time = {town.now().day(), town.now().time_ms() / 1000.0};
  changes.outcomes = std::exchange(outcomes, {});
  return changes;
}

void Simulation::Parts::end(Phase phase) const {
  if (options.phase_ended) options.phase_ended(phase);
}

void Simulation::Parts::handle(proto::PlaceAvatar avatar) {
  proto::PlaceAvatar& known = town.avatars.try_emplace(avatar.avatar, avatar).first->second;
  avatar.spectator = known.spectator;
  known = avatar;
  greetings.place_avatar(avatar);
}

void Simulation::Parts::handle(const proto::RemoveAvatar& command) {
  town.avatars.erase(command.avatar);
  greetings.remove_avatar(command.avatar);
}

void Simulation::Parts::handle(const proto::SetClock& command) {
  const schedule::Moment moment{schedule::Moment::on(command.time.day, 0).ms +
                                std::llround(command.time.second * 1000)};
  const bool nudge = std::abs(moment.ms - town.now().ms) <= kNudgeMaxMs;
  town.set_calendar(moment);
  if (nudge) {
    agenda.retime();
  } else {
    activities.skip_to_rows(agenda.jump());
    for (const auto& module : modules) module->calendar_jumped();
  }
}

void Simulation::Parts::handle(const proto::SetDetail& command) { town.detail = command.level; }

void Simulation::Parts::handle(const proto::ExtraTick& /*command*/) {
  for (const auto& module : modules) module->extra_tick();
}

void Simulation::Parts::handle(const proto::Order& order) {
  std::optional<proto::Outcome> outcome;
  for (const auto& module : modules) {
    if (!outcome) outcome = module->handle(order);
  }
  outcomes.push_back(outcome ? *std::move(outcome) : refuse_unheeded(*order.message));
  outcomes.back().ticket = order.ticket;
  if (outcomes.back().refusal != proto::Outcome::Refusal::kNone) return;
  for (const auto& module : modules) module->on_applied(order);
}

const nav::CrowdStep& Simulation::Parts::move() {
  using enum proto::SetDetail::Level;
  const bool all_watched =
      town.detail == kUsual && world->npc_count() <= options.full_detail_npcs_max;
  players.clear();
  if (!all_watched) watched_squares.clear();
  for (const auto& [id, avatar] : town.avatars) {
    if (!avatar.spectator) players.push_back({avatar.position, avatar.velocity_m_s});
    if (all_watched || town.detail == kNone) continue;
    const float view_m = avatar.view_range_m + kWatchedMarginM;
    watched_squares.emplace_back(
        avatar.position.x, avatar.position.z,
        town.detail == kNear ? std::min(view_m, proto::kNearDetailM) : view_m);
  }
  for (const Ghost& one : town.ghosts) players.push_back({one.position, one.velocity_m_s});
  if (!all_watched) mark_watched();
  return town.crowd.step(players, all_watched ? nullptr : &watched);
}

void Simulation::Parts::mark_watched() {
  watched.clear();
  for (const glm::vec3 square : watched_squares) watched.mark(square.x, square.y, square.z);
}

void Simulation::Parts::react(std::span<const nav::Arrival> arrivals,
                              std::span<const aoi::Event> events) {
  for (const aoi::Event& event : events) {
    const auto [kind, id] = nearby.owner(event.observer);
    if (kind == Nearby::Owner::Kind::kStage) shows.notice(id, event);
    if (kind == Nearby::Owner::Kind::kAvatar && event.change == aoi::Change::kEnter &&
        activities.may_greet(event.entity)) {
      greetings.meet(event.entity, id);
    }
  }
  for (const nav::Arrival& arrival : arrivals) activities.end_walk(arrival);
  for (const NpcId npc : shows.open_and_close()) activities.return_to_row(npc);
  const auto may_come = [this](NpcId npc) { return activities.may_be_invited(npc); };
  for (const Shows::Invitation& invitation : shows.invite(may_come)) activities.attend(invitation);
}

Simulation::Simulation(std::shared_ptr<const world::World> world, Options options)
    : parts_(std::make_unique<Parts>(std::move(world), std::move(options), nullptr)) {}

Simulation::Simulation(std::shared_ptr<const world::World> world, Options options,
                       const Simulation& previous, std::span<const EarlierTown> earlier)
    : parts_(std::make_unique<Parts>(std::move(world), std::move(options), previous.parts_.get(),
                                     false, earlier)) {}

Simulation::~Simulation() = default;

proto::Changes Simulation::tick(std::vector<proto::Command> commands) {
  proto::Changes changes;
  parts_->arena.execute([&] { changes = parts_->tick(std::move(commands)); });
  return changes;
}

proto::Changes Simulation::apply(const std::vector<proto::Command>& commands) {
  parts_->trees.forget_neighbours();
  parts_->arena.execute([&] { parts_->obey_all(commands); });
  proto::Changes changes = parts_->take_changes({});
  changes.commands = commands;
  for (const auto& module : parts_->modules) module->publish_between_ticks(changes);
  return changes;
}

void Simulation::show_everyone() {
  parts_->town.replicator.show_everyone();
  parts_->shows.show_everyone();
  for (const auto& module : parts_->modules) module->show_everyone();
}

void Simulation::skip(proto::Tick ticks) {
  parts_->town.tick += ticks;
  parts_->town.replicator.skip(ticks);
  for (const auto& module : parts_->modules) module->ticks_skipped(ticks);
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
  for (const auto& module : parts_->modules) module->measure(measures);
  const Replicator& replicator = parts_->town.replicator;
  return {
      .npcs_by_activity = {replicator.npcs_by_activity().begin(),
                           replicator.npcs_by_activity().end()},
      .indoors = replicator.indoors_count(),
      .waiting_for_room = parts_->seats.waiting_count(),
      .open_events = parts_->shows.open_count(),
      .slots_held = parts_->shows.slots_held(),
      .interest_enters = parts_->nearby.enters(),
      .interest_leaves = parts_->nearby.leaves(),
      .greetings = parts_->greetings.total(),
      .tree_ticks = parts_->trees.tick_count(),
      .tree_faults = parts_->trees.fault_count(),
      .crowd = parts_->town.crowd.counters(),
      .measures = std::move(measures),
  };
}

std::optional<proto::NpcId> Simulation::find_npc(std::string_view name_or_id) const {
  const Roster& roster = parts_->town.roster;
  const std::optional<NpcId> npc = roster.find(name_or_id);
  return npc ? std::optional(roster.id_of(*npc)) : std::nullopt;
}

Explanation Simulation::explain(proto::NpcId id) const {
  return explain_npc(parts_->town.roster.slot_of(id).value(), parts_->town, parts_->agenda,
                     parts_->activities, parts_->trees, parts_->shows);
}

bool Simulation::has_failed(proto::NpcId id) const {
  return parts_->activities.has_failed(parts_->town.roster.slot_of(id).value());
}

bool Simulation::explain_modules(proto::NpcId id, v1::Explanation& explanation) const {
  bool is_creature = false;
  for (const auto& module : parts_->modules) is_creature |= module->explain(id, explanation);
  return is_creature;
}

void Simulation::take_census(v1::Census& census) const {
  for (const auto& module : parts_->modules) module->take_census(census);
}

void Simulation::append_moving_anchors(std::vector<proto::AnchorChange>& anchors) const {
  const Town& town = parts_->town;
  for (NpcId npc = 0; npc < town.roster.slot_count(); ++npc) {
    const proto::Anchor& anchor = town.replicator.anchor(npc);
    if (anchor.moving() && !town.replicator.indoors(npc)) {
      anchors.push_back({town.roster.id_of(npc), anchor});
    }
  }
  for (const auto& module : parts_->modules) module->append_moving_anchors(anchors);
}

proto::Truth Simulation::truth() const {
  const Town& town = parts_->town;
  proto::Truth truth;
  truth.reserve(town.roster.living_count() - town.replicator.indoors_count());
  for (NpcId npc = 0; npc < town.roster.slot_count(); ++npc) {
    if (town.replicator.indoors(npc)) continue;
    const proto::Doing& doing = town.replicator.shown(npc);
    truth.push_back(
        {town.roster.id_of(npc), town.position(npc).position, doing.activity, doing.animation});
  }
  for (const auto& module : parts_->modules) module->append_truth(truth);
  return truth;
}

}  // namespace townsfolk::sim
