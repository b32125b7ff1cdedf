#include "server/sim/behaviour/behaviour_trees.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/check.h"

namespace townsfolk::sim {
namespace {

template <typename... Cases>
struct Overloads : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
Overloads(Cases...) -> Overloads<Cases...>;

}  // namespace

BehaviourTrees::BehaviourTrees(Town& town, SpatialIndex& spatial, const WordHandlers& words,
                               Attributes& attributes, int threads, Warn warn)
    : town_(town),
      warn_(std::move(warn)),
      states_(town.world, town.roster.slot_count()),
      attributes_(attributes),
      blackboard_(town, spatial, words),
      alarms_(town.roster.slot_count()),
      has_writers_(
          std::ranges::any_of(town.world.program.code().trees, &behaviour::Tree::writes_shared)),
      listeners_(std::bind_front(&BehaviourTrees::find_listeners, this)) {
  for (int i = 0; i < threads; ++i) workers_.push_back(std::make_unique<Worker>(town, blackboard_));
  town.sections.add("tree_starts").exact([this](StateStream& stream) {
    stream.field_within(next_start_turn_, 0, std::int64_t{1} << 60, "the next start of a tree");
  });
  town.hooks.remote_event.connect([this](const RemoteEvent& event) {
    if (event.kind != RemoteEvent::Kind::kTreeEvent) return;
    if (event.what >= town_.world.program.texts().size()) return;
    post_within(event.position, {event.what, event.reach_m, event.amount}, kNoSlot);
  });
}

behaviour::Instance BehaviourTrees::instance(Slot npc) {
  return {states_.tree(npc), states_.state(npc), attributes_of(npc), npc.index()};
}

BehaviourTrees::Worker& BehaviourTrees::ready_worker() {
  Worker& worker = *workers_[worker_index()];
  worker.runner.set_time(town_.tick);
  return worker;
}

void BehaviourTrees::apply_own_effects(Slot npc) {
  attributes_.notice_changes(npc);
  // A module that performs one of these may stop another tree, which has effects of its own.
  for (const Effect& effect : std::exchange(own_effects_, {})) apply(effect);
  listeners_.clear();
}

void BehaviourTrees::start(Slot npc, const behaviour::Invocation& activity, Start when) {
  town_.world.program.start(activity, states_.add(npc, activity.tree));
  proto::Tick turn = town_.tick;
  if (when == Start::kWithinBudget) {
    next_start_turn_ = std::max(next_start_turn_, town_.tick * kTreeStartsPerTick);
    turn = next_start_turn_++ / kTreeStartsPerTick;
  }
  // This tick's think() may be over, and its trees then run in the next tick.
  alarms_.set(npc, turn == town_.tick ? turn : turn + 1);
}

void BehaviourTrees::stop(Slot npc) {
  if (!has_tree(npc)) return;
  Worker& worker = ready_worker();
  worker.actions.act_for(npc, own_effects_);
  worker.runner.abort(instance(npc));
  apply_own_effects(npc);
  discard(npc);
}

void BehaviourTrees::discard(Slot npc) {
  states_.remove(npc);
  blackboard_.waits[npc] = {};
  posted_.erase(npc);
  alarms_.set(npc, Alarms::kOff);
}

BehaviourTrees::Captured BehaviourTrees::capture(Cut& cut) const {
  return {town_.world.program, cut.copy(states_), cut.copy(alarms_), cut.copy(blackboard_.waits),
          cut.copy(posted_)};
}

void BehaviourTrees::Captured::copy(Slot npc, SuspendedTree& out) const {
  out.tree = states.tree(npc);
  const std::byte* state = states.state(npc);
  out.state.assign(state, state + program.state_bytes(out.tree));
  out.wake_tick = alarms.due(npc);
  out.waits = waits[npc];
  out.events.clear();
  if (const auto inbox = posted.find(npc); inbox != posted.end()) out.events = inbox->second;
}

void BehaviourTrees::copy(Slot npc, SuspendedTree& out) const {
  Cut now;
  capture(now).copy(npc, out);
}

void BehaviourTrees::resume(Slot npc, const SuspendedTree& tree) {
  std::ranges::copy(tree.state, states_.add(npc, tree.tree));
  alarms_.set(npc, tree.wake_tick);
  blackboard_.waits[npc] = tree.waits;
  if (!tree.events.empty()) posted_[npc] = tree.events;
}

void BehaviourTrees::abort(Slot npc, SuspendedTree& tree) {
  // The hooks would otherwise change what the tree that runs now waits for.
  const TreeWaits waits = std::exchange(blackboard_.waits[npc], tree.waits);
  Worker& worker = ready_worker();
  worker.actions.act_for(npc, own_effects_);
  worker.runner.abort({tree.tree, tree.state.data(), attributes_of(npc), npc.index()});
  blackboard_.waits[npc] = waits;
  std::erase_if(own_effects_, [](const Effect& effect) { return effect.controls_body(); });
  for (Effect& effect : own_effects_) {
    if (auto* log = std::get_if<Effect::Log>(&effect.what)) log->tree = tree.tree;
  }
  apply_own_effects(npc);
}

bool BehaviourTrees::is_running(Slot npc) const {
  return has_tree(npc) &&
         !behaviour::has_ended(town_.world.program, states_.tree(npc), states_.state(npc));
}

void BehaviourTrees::end_walk(Slot npc, bool succeeded) {
  TreeWaits& waits = blackboard_.waits[npc];
  waits.walk = succeeded ? behaviour::Status::kSuccess : behaviour::Status::kFailure;
  if ((waits.signals & behaviour::kArrival) != 0) alarms_.set(npc, town_.tick);
}

void BehaviourTrees::fail_lost_walk(Slot npc) {
  const bool is_led = walk_handler != nullptr && walk_handler->leads(npc);
  if (waits_for_handler(npc) && !is_led && !town_.crowd.goal(npc)) end_walk(npc, false);
}

void BehaviourTrees::arrive(Slot npc, bool reached) {
  if (!has_tree(npc)) return;
  TreeWaits& waits = blackboard_.waits[npc];
  const bool may_wake =
      alarms_.due(npc) != Alarms::kOff || (waits.signals & ~behaviour::kArrival) != 0;
  if (reached && waits.enters_door && !(waits.only_sleeps && may_wake)) return enter_door(npc);
  waits.enters_door = false;
  end_walk(npc, reached);
  if (waits.walks_route) town_.stations[npc].waypoint_visited = true;
  if (reached) waits.stranded = false;
  if (!reached) strand(npc, town_.crowd.last_goal(npc));
  if (reached && !waits.walks_route) face_front_if_at_post(npc);
}

// A spectator's post is a slot, from which it faces the place.
void BehaviourTrees::face_front_if_at_post(Slot npc) {
  const std::optional<glm::vec2> front = town_.stations.front(npc);
  if (!front || town_.crowd.state(npc) != nav::MoveState::kStanding || holds_slot(npc)) return;
  const nav::WalkGoal post = town_.stations.post(npc);
  if (nav::xz_length(nav::xz(town_.position(npc).position - post.point.position)) <=
      post.arrive_m + post.settle_m) {
    town_.crowd.face(npc, *front);
  }
}

// A tree may try again and again, so only the first failure in a row is reported.
void BehaviourTrees::strand(Slot npc, const nav::WalkGoal& goal) {
  TreeWaits& waits = blackboard_.waits[npc];
  if (waits.stranded || !has_tree(npc)) return;
  waits.stranded = true;
  const PlaceId place = town_.stations.place(npc);
  town_.record(npc, {TraceEvent::Kind::kUnreachable, place, states_.tree(npc)});
  std::string cause =
      "no way leads to where " + town_.world.templates[states_.tree(npc)] + " goes next";
  if (const auto gate = town_.crowd.gate_in_the_way(npc, goal.point, goal.arrive_m)) {
    cause += ", because the gate " + town_.world.gates[*gate].name + " is shut";
    shut_out(npc, *gate);
  }
  town_.decide(npc, Decision::Kind::kFoundNoWay, place, states_.tree(npc), cause);
}

bool BehaviourTrees::post(Slot npc, behaviour::Symbol event, double value) {
  if ((blackboard_.waits[npc].signals & behaviour::kEvent) == 0) return false;
  std::vector<Effect::Emit>& inbox = posted_[npc];
  if (inbox.size() < kEventsHeardPerTickMax) inbox.push_back({event, 0, value});
  alarms_.set(npc, town_.tick);
  return inbox.size() < kEventsHeardPerTickMax;
}

void BehaviourTrees::find_listeners(glm::vec2 centre, float reach_m,
                                    std::vector<Spot>& found) const {
  std::vector<nav::AgentIndex> near;
  town_.crowd.find_near(centre, reach_m, nav::Crowd::Whom::kPresent, near);
  for (const nav::AgentIndex agent : near) {
    if ((blackboard_.waits[agent].signals & behaviour::kEvent) != 0)
      found.push_back({town_.crowd.coordinates(agent), Slot(agent)});
  }
}

void BehaviourTrees::post_within(glm::vec3 centre, const Effect::Emit& emit, Slot but_for) {
  listeners_.offer_within(centre, emit.radius_m, [&](Slot npc) {
    return npc == but_for || post(npc, emit.event, emit.value);
  });
}

void BehaviourTrees::rouse(Slot npc) {
  if (has_tree(npc)) alarms_.set(npc, town_.tick);
}

// A tree that hears an event runs at once, and that counts as its tick.
behaviour::TickResult BehaviourTrees::tick(Slot npc, behaviour::Runner& runner) {
  const behaviour::Instance running = instance(npc);
  const auto inbox = delivered_.find(npc);
  if (inbox == delivered_.end()) return runner.tick(running);
  std::optional<behaviour::TickResult> outcome;
  for (const Effect::Emit& event : inbox->second) {
    const behaviour::Value value = behaviour::Value::of_real(event.value);
    if (runner.hear(running, event.event, {&value, 1})) outcome = runner.tick(running);
    if (outcome && outcome->fault != behaviour::Fault::kNone) break;
  }
  return outcome ? *outcome : runner.tick(running);
}

void BehaviourTrees::report_fault(Slot npc, behaviour::TreeId tree,
                                  const behaviour::TickResult& outcome) {
  ++fault_count_;
  town_.record(npc, {.kind = TraceEvent::Kind::kTreeFailed,
                     .place = town_.stations.place(npc),
                     .activity = tree,
                     .subject = outcome.fault_node,
                     .fault = outcome.fault});
  if (!warn_ || !nodes_warned_of_.insert(outcome.fault_node).second) return;
  const behaviour::NodeInfo& node = town_.world.program.nodes()[outcome.fault_node];
  warn_(fmt::format("{}:{}:{}: warning: the template {} failed for NPC {}: {}", node.file,
                    node.line, node.column, world::quote(town_.world.templates[tree]),
                    town_.roster.id_of(npc), describe(outcome.fault)));
}

// The runner has aborted the tree already. The NPC shows no activity until it is given another.
void BehaviourTrees::end_failed_activity(Slot npc) {
  const behaviour::TreeId tree = states_.tree(npc);
  const PlaceId place = town_.stations.place(npc);
  release_slot(npc);
  discard(npc);
  town_.entities.set_activity(npc, 0, town_.tick);
  town_.record(npc, {TraceEvent::Kind::kActivityEnded, place, tree});
  town_.decide(npc, Decision::Kind::kTreeFailed, place, tree);
}

void BehaviourTrees::warn_of_creature_fault(const std::string& fault) {
  if (warn_ && creature_faults_warned_of_.insert(fault).second) {
    warn_("a creature's template failed at " + fault);
  }
}

void BehaviourTrees::tick_chunk(std::span<const Slot> npcs, std::vector<Effect>& effects,
                                std::span<behaviour::TickResult> outcomes) {
  Worker& worker = ready_worker();
  worker.actions.act_for(npcs.front(), effects);
  for (const Slot npc : npcs) {
    prefetch(npc);
    aoi::prefetch(&town_.stations[npc]);
    town_.crowd.prefetch(npc);
  }
  for (const Slot npc : npcs) town_.stations.prefetch_place(npc);
  if (delivered_.lower_bound(npcs.front()) == delivered_.upper_bound(npcs.back())) {
    worker.instances.clear();
    for (const Slot npc : npcs) aoi::prefetch(worker.instances.emplace_back(instance(npc)).state);
    worker.runner.tick_all(worker.instances, outcomes);
    return;
  }
  for (std::size_t i = 0; i < npcs.size(); ++i) {
    worker.actions.select(npcs[i].index());
    outcomes[i] = tick(npcs[i], worker.runner);
  }
}

// Gives the number of the others. Both parts stay in order.
std::size_t BehaviourTrees::put_writers_last() {
  if (!has_writers_) return due_.size();
  const std::vector<behaviour::Tree>& trees = town_.world.program.code().trees;
  const auto writers = std::ranges::stable_partition(
      due_, [&](Slot npc) { return !trees[states_.tree(npc)].writes_shared; });
  return due_.size() - writers.size();
}

// Trees that write the town's values tick after the others and one at a time, so each sees what
// those before it have written.
void BehaviourTrees::think() {
  constexpr std::size_t kChunkNpcs = 128;
  alarms_.take_due(town_.tick, due_);
  outcomes_.resize(due_.size());
  delivered_ = std::exchange(posted_, {});
  listeners_.clear();
  tick_count_ += due_.size();
  const auto tick_part = [&](std::span<const Slot> chunk, std::vector<Effect>& effects) {
    tick_chunk(chunk, effects,
               std::span(outcomes_).subspan(chunk.data() - due_.data(), chunk.size()));
  };
  const std::size_t readers = put_writers_last();
  effects_.run<Slot>(std::span(due_).first(readers), kChunkNpcs, tick_part);
  writers_effects_.clear();
  for (std::size_t first = readers; first < due_.size(); first += kChunkNpcs) {
    tick_part(std::span(due_).subspan(first, std::min(kChunkNpcs, due_.size() - first)),
              writers_effects_);
  }
  for (std::size_t i = 0; i < due_.size(); ++i) {
    alarms_.set(due_[i], outcomes_[i].wake_tick);
    blackboard_.waits[due_[i]].signals = outcomes_[i].signals;
    attributes_.notice_changes(due_[i]);
  }
  effects_.for_each_fetched_result([&](const Effect& effect) { prefetch_for(effect); },
                                   [&](const Effect& effect) { apply(effect); });
  for (const Effect& effect : writers_effects_) apply(effect);
  listeners_.clear();
  for (std::size_t i = 0; i < due_.size(); ++i) {
    if (outcomes_[i].status == behaviour::Status::kRunning || !has_tree(due_[i])) continue;
    finished(due_[i], outcomes_[i].status == behaviour::Status::kSuccess);
    if (outcomes_[i].fault == behaviour::Fault::kNone) continue;
    report_fault(due_[i], states_.tree(due_[i]), outcomes_[i]);
    end_failed_activity(due_[i]);
  }
}

behaviour::TickResult BehaviourTrees::tick_greeting(Slot npc, proto::AvatarId avatar,
                                                    std::span<std::byte> state) {
  const behaviour::Instance greeting{town_.world.greeting.activity.tree, state.data(),
                                     attributes_of(npc), npc.index()};
  Worker& worker = ready_worker();
  worker.actions.act_for(npc, own_effects_, avatar);
  const behaviour::TickResult outcome = worker.runner.tick(greeting);
  apply_own_effects(npc);
  if (outcome.fault != behaviour::Fault::kNone) report_fault(npc, greeting.tree, outcome);
  return outcome;
}

std::vector<std::uint32_t> BehaviourTrees::running_nodes(Slot npc) const {
  if (!has_tree(npc)) return {};
  return behaviour::running_nodes(town_.world.program, states_.tree(npc), states_.state(npc));
}

void BehaviourTrees::prefetch_for(const Effect& effect) const {
  if (std::holds_alternative<Effect::Play>(effect.what)) {
    town_.entities.prefetch_doing(effect.npc);
  } else {
    town_.crowd.prefetch_for_order(effect.npc);
    if (walk_handler != nullptr) walk_handler->prefetch(effect.npc);
  }
}

void BehaviourTrees::apply(const Effect& effect) {
  const Slot npc = effect.npc;
  const bool is_greeting = effect.greeted != proto::kNoAvatar;
  TreeWaits& waits = blackboard_.waits[npc];
  const auto drop_walk = [&] {
    if (walk_handler != nullptr) walk_handler->drop_walk(npc);
  };
  std::visit(
      Overloads{
          [&](const nav::Trip& trip) {
            drop_walk();
            town_.crowd.go_by(npc, trip);
          },
          [&](const Effect::JointTrip& joint) {
            drop_walk();
            walk_handler->walk_together(npc, joint.trip, joint.purpose);
          },
          [&](Effect::Stop) {
            drop_walk();
            town_.crowd.stop(npc);
          },
          [&](Effect::Strand) {
            strand(npc, town_.stations.entrance(town_.stations.place(npc), town_.position(npc), 1));
          },
          [&](Effect::Face face) {
            if (town_.crowd.state(npc) == nav::MoveState::kStanding)
              town_.crowd.face(npc, face.direction);
          },
          [&](Effect::FaceFront) { face_front_if_at_post(npc); },
          [&](Effect::Play play) {
            if (is_greeting) return town_.entities.set_aside_animation(npc, play.animation);
            town_.entities.set_animation(npc, play.animation);
            // The NPC would otherwise go on to the very point of its route while it plays.
            if (waits.walks_route && waits.walk == behaviour::Status::kSuccess)
              town_.crowd.stop(npc);
          },
          [&](const Effect::Announce& announce) {
            town_.replicator.announce(npc, announce.kind, effect.greeted, announce.text);
          },
          [&](const Effect::Log& log) {
            const behaviour::TreeId tree = is_greeting ? town_.world.greeting.activity.tree
                                                       : log.tree.value_or(states_.tree(npc));
            town_.record(npc, {.kind = TraceEvent::Kind::kLogged,
                               .place = town_.stations.place(npc),
                               .activity = tree,
                               .message = log.message});
          },
          [&](Effect::ClaimSlot) {
            const bool granted = claim_slot(npc);
            // Otherwise the tree has given up already, and a release follows.
            if (waits.claim == Claim::kAsked)
              waits.claim = granted ? Claim::kGranted : Claim::kRefused;
          },
          [&](Effect::ReleaseSlot) { release_slot(npc); },
          [&](Effect::Emit event) { emit(npc, event); },
          [&](const Effect::Perform& perform) {
            if (perform.is_lasting()) drop_walk();
            const bool started = blackboard_.words.perform(npc, *perform.word, perform.arguments);
            if (!started && perform.is_lasting()) end_walk(npc, false);
          },
          [](const Effect::Custom&) { check(false, "only creatures have custom effects"); },
      },
      effect.what);
}

void BehaviourTrees::emit(Slot npc, const Effect::Emit& event) {
  const glm::vec3 centre = town_.position(npc).position;
  post_within(centre, event, npc);
  if (!town_.district || !(event.radius_m >= 0) || !std::isfinite(event.value)) return;
  town_.remote_events.push_back({RemoteEvent::Kind::kTreeEvent, event.event, centre,
                                 std::min(event.radius_m, nav::kLevelExtentMaxM), event.value});
}

}  // namespace townsfolk::sim
