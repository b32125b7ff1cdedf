#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "server/sim/module/creatures.h"
#include "server/sim/modules/minds/mind_wire.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim {
namespace {

// Further than this beyond the level, a position is a mistake.
constexpr float kStimulusMarginM = 100;

// Fills in who does it and to whom, and takes its position from them.
absl::Status find_parties(const Town& town, const v1::EmitStimulus& order, Stimulus& stimulus) {
  if (order.has_by_avatar_id() && order.has_by_npc_id()) {
    return absl::InvalidArgumentError("a stimulus has one doer; give by_avatar_id or by_npc_id");
  }
  if (order.has_by_avatar_id()) {
    const auto avatar = player_avatar(town, order.by_avatar_id());
    if (!avatar.ok()) return avatar.status();
    stimulus.actor = {kAboutPlayer, order.by_avatar_id()};
    stimulus.position = (*avatar)->position;
  }
  for (const auto& [given, id, party] :
       {std::tuple(order.has_by_npc_id(), order.by_npc_id(), &stimulus.actor),
        std::tuple(order.has_to_npc_id(), order.to_npc_id(), &stimulus.target)}) {
    if (!given) continue;
    *party = {kAboutNpc, id};
    if (const std::optional<CreatureInfo> creature = find_creature(town, id)) {
      stimulus.position = creature->position;
      continue;
    }
    const absl::StatusOr<NpcId> npc = living_npc(town, id);
    const auto ghost = std::ranges::find(town.ghosts, id, &Ghost::id);
    if (!npc.ok() && ghost == town.ghosts.end()) return npc.status();
    stimulus.position = npc.ok() ? town.position(*npc).position : ghost->position;
  }
  return absl::OkStatus();
}

absl::Status find_position(const Town& town, PlaceNames& places, const v1::EmitStimulus& order,
                           Stimulus& stimulus) {
  if (order.has_position()) {
    stimulus.position = {order.position().x(), order.position().y(), order.position().z()};
    const auto& [low, high] = town.mesh.bounds();
    absl::Status status;
    for (int axis = 0; axis < 3; ++axis) {
      status.Update(check_number(fmt::format("position.{}", "xyz"[axis]), stimulus.position[axis],
                                 low[axis] - kStimulusMarginM, high[axis] + kStimulusMarginM));
    }
    return status;
  }
  if (!order.place().empty()) {
    const std::optional<PlaceId> place = places.place(order.place());
    if (!place) return places.unknown(order.place());
    stimulus.position = town.world.places[*place].ground.position;
  } else if (stimulus.actor.sort == 0 && stimulus.target.sort == 0) {
    return absl::InvalidArgumentError(
        "a stimulus must happen somewhere; give a position, a place, an NPC or an avatar");
  }
  return absl::OkStatus();
}

absl::Status emit_as_ordered(MindParts& parts, const v1::EmitStimulus& order) {
  const std::vector<world::StimulusRule>& known = parts.pool.rules.stimuli;
  const std::optional<world::StimulusId> kind = world::find_named(known, order.name());
  if (!kind) return unknown_name("stimulus", order.name(), world::names_of(known));
  Stimulus stimulus{*kind};
  absl::Status status = find_parties(parts.services.town, order, stimulus);
  if (status.ok()) status = find_position(parts.services.town, parts.place_names, order, stimulus);
  if (!status.ok() || parts.stimuli.emit(stimulus)) return status;
  return absl::FailedPreconditionError(
      fmt::format("too many stimuli are going on, of at most {}; try again when some have ended",
                  kLiveStimuliMax));
}

}  // namespace

std::optional<proto::Outcome> obey_mind_order(MindParts& parts, const v1::Order& order) {
  if (!order.has_emit_stimulus()) return std::nullopt;
  return outcome_of(emit_as_ordered(parts, order.emit_stimulus()));
}

void witness_interaction(MindParts& parts, const v1::Order& order) {
  if (!order.has_interact()) return;
  const v1::Interact& deed = order.interact();
  const Town& town = parts.services.town;
  const std::optional<NpcId> npc = town.roster.slot_of(deed.npc_id());
  const auto avatar = town.avatars.find(deed.avatar_id());
  if (!npc || avatar == town.avatars.end()) return;
  const memory::Subject player{kAboutPlayer, deed.avatar_id()};
  world::StimulusId kind = world::kGreetingStimulus;
  if (deed.kind() == v1::INTERACTION_KIND_TALK) kind = world::kTalkStimulus;
  if (deed.kind() == v1::INTERACTION_KIND_GIVE) kind = world::kGiftStimulus;
  if (Mind* mind = parts.pool.find(*npc); mind != nullptr && kind == world::kGreetingStimulus) {
    parts.memories.greet(*mind, player);
  } else if (mind != nullptr) {
    parts.memories.deal_with(*mind, player);
    parts.memories.keep_words(*mind, player, deed.text());
  }
  parts.stimuli.emit({kind, avatar->second.position, player, {kAboutNpc, deed.npc_id()}});
}

}  // namespace townsfolk::sim
