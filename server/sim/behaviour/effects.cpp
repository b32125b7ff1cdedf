#include <algorithm>
#include <cmath>

#include "server/sim/behaviour/behaviour_trees.h"

namespace townsfolk::sim {

void BehaviourTrees::apply(const Effect& effect) {
  std::visit([&](const auto& what) { apply(effect, what); }, effect.what);
}

void BehaviourTrees::apply(const Effect& effect, const nav::Goal& goal) {
  town_.crowd.go(effect.npc, goal);
}

void BehaviourTrees::apply(const Effect& effect, const Effect::Stroll& stroll) {
  town_.crowd.go_by(effect.npc, stroll.turns, stroll.goal);
}

void BehaviourTrees::apply(const Effect& effect, Effect::Stop /*stop*/) {
  town_.crowd.stop(effect.npc);
}

void BehaviourTrees::apply(const Effect& effect, Effect::Face face) {
  if (town_.crowd.state(effect.npc) != nav::MoveState::kStanding) return;
  town_.crowd.face(effect.npc, face.direction);
}

void BehaviourTrees::apply(const Effect& effect, Effect::Play play) {
  if (effect.greeted == proto::kNoAvatar) {
    town_.replicator.set_animation(effect.npc, play.animation);
  } else {
    town_.replicator.set_aside_animation(effect.npc, play.animation);
  }
}

void BehaviourTrees::apply(const Effect& effect, const Effect::Announce& announce) {
  town_.replicator.announce(
      proto::NpcEvent{announce.kind, effect.npc, effect.greeted, announce.text});
}

void BehaviourTrees::apply(const Effect& effect, Effect::Log log) {
  town_.record({.kind = TraceEvent::Kind::kLogged,
                .npc = effect.npc,
                .place = town_.stations.place(effect.npc),
                .activity = tree_of(effect.npc, effect.greeted),
                .subject = log.message});
}

void BehaviourTrees::apply(const Effect& effect, Effect::ClaimSlot /*claim*/) {
  const bool granted = shows_.claim(effect.npc);
  Claim& claim = blackboard_.claims[effect.npc];
  // Otherwise the tree has given up already, and a release follows.
  if (claim == Claim::kAsked) claim = granted ? Claim::kGranted : Claim::kRefused;
}

void BehaviourTrees::apply(const Effect& effect, Effect::ReleaseSlot /*release*/) {
  shows_.unclaim(effect.npc);
}

void BehaviourTrees::apply(const Effect& effect, Effect::Emit emit) {
  const glm::vec3 centre = town_.position(effect.npc).position;
  post_within(centre, emit, effect.npc);
  if (!town_.district || !(emit.radius_m >= 0) || !std::isfinite(emit.value)) return;
  town_.remote_events.push_back({RemoteEvent::Kind::kTreeEvent, emit.event, centre,
                                 std::min(emit.radius_m, nav::kLevelExtentMaxM), emit.value});
}

void BehaviourTrees::hear(const RemoteEvent& remote_event) {
  if (remote_event.kind != RemoteEvent::Kind::kTreeEvent) return;
  if (remote_event.what >= town_.world.program.texts().size()) return;
  post_within(remote_event.position, {remote_event.what, remote_event.reach_m, remote_event.amount},
              proto::kNoNpc);
}

void BehaviourTrees::post_within(glm::vec3 centre, const Effect::Emit& emit, NpcId but_for) {
  blackboard_.npcs.for_each_within(centre, emit.radius_m, [&](NpcId hearer) {
    if (hearer != but_for && hearer != proto::kNoNpc) post(hearer, emit.event, emit.value);
  });
}

void BehaviourTrees::apply(const Effect& /*effect*/, const Effect::WriteShared& write) {
  const std::span<const std::byte> initial = town_.world.program.initial_attributes();
  auto& held =
      blackboard_.attributes.try_emplace(write.owner, initial.begin(), initial.end()).first->second;
  std::ranges::copy(write.bytes, held.data() + write.offset);
}

void BehaviourTrees::apply(const Effect& effect, const Effect::Perform& perform) {
  for (const auto& module : blackboard_.modules) {
    if (module->perform(effect.npc, *perform.word, perform.arguments)) return;
  }
  if (perform.word->role == behaviour::WordInfo::Role::kLasting) end_walk({effect.npc, false});
}

}  // namespace townsfolk::sim
