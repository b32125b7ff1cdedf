#include "server/sim/simulation.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <cmath>
#include <optional>
#include <typeinfo>

#include "server/sim/errands.h"
#include "server/sim/explain.h"
#include "server/sim/greetings.h"
#include "server/sim/population.h"
#include "server/sim/unheeded.h"

namespace townsfolk::sim {
namespace {

// A smaller change of the calendar is a correction, and nobody is moved for it.
constexpr std::int64_t kNudgeMaxMs = std::int64_t{5} * 60 * 1000;
constexpr float kWatchedCellM = 16;
// NPCs are at full detail from a little before they can be seen.
constexpr float kWatchedMarginM = proto::kViewMarginM + 4;

int thread_count(const Options& options) {
  return options.threads > 0 ? std::min(options.threads, kThreadsMax)
                             : tbb::info::default_concurrency();
}

}  // namespace

struct Simulation::Parts {
  Parts(std::shared_ptr<const world::World> rules, Options given, const Parts* previous)
      : world(std::move(rules)),
        options(std::move(given)),
        threads(thread_count(options)),
        town(*world, options.record_happenings, previous != nullptr ? &previous->town : nullptr),
        errands(town, agenda, seats, minds, shows, nearby,
                previous != nullptr ? &previous->errands : nullptr) {
    if (previous != nullptr) minds.inherit_attributes(previous->minds);
    for (const auto& [id, avatar] : town.avatars) greetings.place_avatar(avatar);
    if (threads > tbb::info::default_concurrency()) {
      thread_limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
    }
    arena.execute([&] {
      faculties = make_faculties(core);
      for (const auto& faculty : faculties) {
        faculty->start(previous != nullptr ? previous->counterpart_of(*faculty) : nullptr);
      }
    });
  }

  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  // They refer to the modules, so they go first.
  ~Parts() { faculties.clear(); }

  const Faculty* counterpart_of(const Faculty& other) const {
    for (const auto& faculty : faculties) {
      const Faculty& own = *faculty;
      if (typeid(own) == typeid(other)) return &own;
    }
    return nullptr;
  }

  proto::Changes tick(std::vector<proto::Command> commands) {
    ++town.tick;
    town.happenings.clear();
    town.notes.clear();

    obey_all(commands);
    end(Phase::kCommands);

    for (const auto& faculty : faculties) faculty->wake();
    const std::vector<Agenda::Change> new_rows = agenda.advance();
    end(Phase::kWake);

    errands.begin_rows(new_rows);
    minds.think();
    greetings.advance();
    for (const auto& faculty : faculties) faculty->decide();
    end(Phase::kDecide);

    const nav::CrowdStep& step = move();
    for (const auto& faculty : faculties) faculty->move();
    end(Phase::kMove);

    const std::span<const aoi::Event> events = nearby.step(step.changed);
    end(Phase::kInterest);

    react(step.arrivals, events);
    const std::vector<DetourNews> detours = errands.take_detour_news();
    for (const auto& faculty : faculties) faculty->react({step.changed, events, detours});
    end(Phase::kReact);

    proto::Changes changes = take_changes(step.changed);
    changes.commands = std::move(commands);
    for (const auto& faculty : faculties) faculty->publish(changes);
    town.roster.end_tick();
    end(Phase::kChanges);
    return changes;
  }

  void obey_all(const std::vector<proto::Command>& commands) {
    for (const proto::Command& command : commands) {
      std::visit([this](const auto& each) { obey(each); }, command);
    }
  }

  proto::Changes take_changes(std::span<const NpcId> moved) {
    proto::Changes changes = town.publisher.finish_tick(town.tick, moved);
    changes.time = {town.now().day(), town.now().time_ms() / 1000.0};
    changes.outcomes = std::exchange(outcomes, {});
    return changes;
  }

  void end(Phase phase) const {
    if (options.phase_ended) options.phase_ended(phase);
  }

  void obey(proto::PlaceAvatar avatar) {
    proto::PlaceAvatar& known = town.avatars.try_emplace(avatar.avatar, avatar).first->second;
    avatar.spectator = known.spectator;
    known = avatar;
    greetings.place_avatar(avatar);
  }

  void obey(const proto::RemoveAvatar& command) {
    town.avatars.erase(command.avatar);
    greetings.remove_avatar(command.avatar);
  }

  void obey(const proto::SetClock& command) {
    const schedule::Moment moment{schedule::Moment::on(command.time.day, 0).ms +
                                  std::llround(command.time.second * 1000)};
    const bool nudge = std::abs(moment.ms - town.now().ms) <= kNudgeMaxMs;
    town.calendar.set(town.tick, moment);
    if (nudge) {
      agenda.retime();
    } else {
      errands.skip_to_rows(agenda.jump());
      for (const auto& faculty : faculties) faculty->calendar_jumped();
    }
  }

  void obey(const proto::SetDetail& command) { town.detail = command.level; }

  void obey(const proto::Order& order) {
    std::optional<proto::Outcome> outcome;
    for (const auto& faculty : faculties) {
      if (!outcome) outcome = faculty->obey(order);
    }
    outcomes.push_back(outcome ? *std::move(outcome) : refuse_unheeded(*order.message));
    outcomes.back().ticket = order.ticket;
    if (outcomes.back().refusal != proto::Outcome::Refusal::kNone) return;
    for (const auto& faculty : faculties) faculty->witness(order);
  }

  const nav::CrowdStep& move() {
    using enum proto::SetDetail::Level;
    const bool all_watched =
        town.detail == kUsual && world->npc_count() <= options.full_detail_npcs_max;
    players.clear();
    if (!all_watched) watched.clear();
    for (const auto& [id, avatar] : town.avatars) {
      if (!avatar.spectator) players.push_back({avatar.position, avatar.velocity_m_s});
      if (all_watched || town.detail == kNone) continue;
      const float view_m = avatar.view_range_m + kWatchedMarginM;
      watched.mark(avatar.position.x, avatar.position.z,
                   town.detail == kNear ? std::min(view_m, proto::kNearDetailM) : view_m);
    }
    return town.crowd.step(players, all_watched ? nullptr : &watched);
  }

  void react(std::span<const nav::Arrival> arrivals, std::span<const aoi::Event> events) {
    for (const aoi::Event& event : events) {
      const auto [kind, id] = nearby.owner(event.observer);
      if (kind == Nearby::Owner::Kind::kStage) shows.notice(id, event);
      if (kind == Nearby::Owner::Kind::kAvatar && event.change == aoi::Change::kEnter &&
          errands.may_greet(event.entity)) {
        greetings.meet(event.entity, id);
      }
    }
    for (const nav::Arrival& arrival : arrivals) errands.end_walk(arrival);
    for (const NpcId npc : shows.open_and_close()) errands.return_to_row(npc);
    const auto may_come = [this](NpcId npc) { return errands.may_be_invited(npc); };
    for (const Shows::Invitation& invitation : shows.invite(may_come)) errands.attend(invitation);
  }

  std::shared_ptr<const world::World> world;
  Options options;
  int threads;
  Town town;
  Faculties faculties;
  Seats seats{*world, town.roster};
  Agenda agenda{town, seats};
  Nearby nearby{town};
  Shows shows{town, nearby};
  Minds minds{town, shows, faculties, threads, options.warn};
  Greetings greetings{town, nearby, minds};
  Errands errands;
  Population population{core, faculties};
  Core core{town, seats, agenda, nearby, shows, minds, greetings, errands, population, threads};
  std::vector<proto::Outcome> outcomes;
  aoi::Coverage watched = aoi::Coverage::create(plan_bounds(town.mesh), kWatchedCellM).value();
  std::vector<nav::Player> players;

  // oneTBB starts no more threads than there are cores unless it is told to.
  std::optional<tbb::global_control> thread_limit;
  tbb::task_arena arena{threads};
};

Simulation::Simulation(std::shared_ptr<const world::World> world, Options options)
    : parts_(std::make_unique<Parts>(std::move(world), std::move(options), nullptr)) {}

Simulation::Simulation(std::shared_ptr<const world::World> world, Options options,
                       const Simulation& previous)
    : parts_(std::make_unique<Parts>(std::move(world), std::move(options), previous.parts_.get())) {
}

Simulation::~Simulation() = default;

proto::Changes Simulation::tick(std::vector<proto::Command> commands) {
  proto::Changes changes;
  parts_->arena.execute([&] { changes = parts_->tick(std::move(commands)); });
  return changes;
}

proto::Changes Simulation::obey(const std::vector<proto::Command>& commands) {
  parts_->arena.execute([&] { parts_->obey_all(commands); });
  proto::Changes changes = parts_->take_changes({});
  changes.commands = commands;
  return changes;
}

const world::World& Simulation::world() const { return *parts_->world; }
proto::Tick Simulation::current_tick() const { return parts_->town.tick; }
schedule::Moment Simulation::now() const { return parts_->town.now(); }
std::span<const Happening> Simulation::happenings() const { return parts_->town.happenings; }
std::span<const Note> Simulation::notes() const { return parts_->town.notes; }

proto::SetDetail::Level Simulation::detail() const { return parts_->town.detail; }

std::vector<proto::PlaceAvatar> Simulation::avatars() const {
  std::vector<proto::PlaceAvatar> placed;
  for (const auto& [id, avatar] : parts_->town.avatars) placed.push_back(avatar);
  return placed;
}

Counters Simulation::counters() const {
  std::vector<Measure> measures;
  for (const auto& faculty : parts_->faculties) faculty->measure(measures);
  const Publisher& publisher = parts_->town.publisher;
  return {
      .npcs_by_activity = {publisher.npcs_by_activity().begin(),
                           publisher.npcs_by_activity().end()},
      .indoors = publisher.indoors_count(),
      .waiting_for_room = parts_->seats.waiting_count(),
      .open_events = parts_->shows.open_count(),
      .slots_held = parts_->shows.slots_held(),
      .interest_enters = parts_->nearby.enters(),
      .interest_leaves = parts_->nearby.leaves(),
      .greetings = parts_->greetings.total(),
      .tree_ticks = parts_->minds.tick_count(),
      .tree_faults = parts_->minds.fault_count(),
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
                     parts_->errands, parts_->minds, parts_->shows);
}

bool Simulation::explain_faculties(proto::NpcId id, v1::Explanation& explanation) const {
  bool is_creature = false;
  for (const auto& faculty : parts_->faculties) is_creature |= faculty->explain(id, explanation);
  return is_creature;
}

void Simulation::take_census(v1::Census& census) const {
  for (const auto& faculty : parts_->faculties) faculty->take_census(census);
}

void Simulation::append_moving_anchors(std::vector<proto::AnchorChange>& anchors) const {
  const Town& town = parts_->town;
  for (NpcId npc = 0; npc < town.roster.slot_count(); ++npc) {
    const proto::Anchor& anchor = town.publisher.anchor(npc);
    if (anchor.moving() && !town.publisher.indoors(npc)) {
      anchors.push_back({town.roster.id_of(npc), anchor});
    }
  }
  for (const auto& faculty : parts_->faculties) faculty->append_moving_anchors(anchors);
}

proto::Truth Simulation::truth() const {
  const Town& town = parts_->town;
  proto::Truth truth;
  truth.reserve(town.roster.living_count() - town.publisher.indoors_count());
  for (NpcId npc = 0; npc < town.roster.slot_count(); ++npc) {
    if (town.publisher.indoors(npc)) continue;
    const proto::Doing& doing = town.publisher.shown(npc);
    truth.push_back(
        {town.roster.id_of(npc), town.position(npc).position, doing.activity, doing.animation});
  }
  for (const auto& faculty : parts_->faculties) faculty->append_truth(truth);
  return truth;
}

std::uint64_t Simulation::state_hash() const {
  Parts& parts = *parts_;
  Town& town = parts.town;
  StateStream out;
  out.put(world().seed, town.tick, town.now().ms, town.elapsed_game_s());
  for (const auto& [id, avatar] : town.avatars) {
    out.put(id, avatar.position.x, avatar.position.y, avatar.position.z, avatar.view_range_m);
  }
  town.roster.carry_shared_state(out);
  town.crowd.carry_shared_state(out);
  parts.agenda.carry_shared_state(out);
  parts.shows.carry_shared_state(out);
  parts.greetings.carry_shared_state(out);
  parts.minds.carry_shared_state(out);
  for (const auto& faculty : parts.faculties) faculty->carry_shared_state(out);
  std::uint64_t hash = out.drain_into(0);
  for (const NpcId npc : town.roster.living()) {
    out.put(npc);
    town.crowd.carry_state(npc, out);
    town.stations.carry_state(npc, out);
    town.publisher.carry_state(npc, out);
    parts.minds.carry_state(npc, out);
    parts.seats.carry_state(npc, out);
    parts.agenda.carry_state(npc, out);
    parts.shows.carry_state(npc, out);
    parts.errands.carry_state(npc, out);
    for (const auto& faculty : parts.faculties) faculty->carry_state(npc, out);
    hash = out.drain_into(hash);
  }
  return hash;
}

}  // namespace townsfolk::sim
