#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "server/sim/psyche/mind_wire.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim {
namespace {

// Further than this beyond the level, a position is a mistake.
constexpr float kStimulusMarginM = 100;

proto::Outcome refuse_stimulus(proto::Outcome::Refusal refusal, std::string detail) {
  return {refusal, std::move(detail)};
}

// Fills in who does it and to whom, and takes its position from them.
std::optional<proto::Outcome> find_parties(const Town& town, const v1::EmitStimulus& order,
                                           Stimulus& stimulus) {
  using enum proto::Outcome::Refusal;
  if (order.has_by_avatar_id() && order.has_by_npc_id()) {
    return refuse_stimulus(kBadValue, "a stimulus has one doer: give by_avatar_id or by_npc_id");
  }
  if (order.has_by_avatar_id()) {
    const auto avatar = town.avatars.find(order.by_avatar_id());
    if (avatar == town.avatars.end()) {
      return refuse_stimulus(kNotFound, fmt::format("avatar {} is not in the town: place it first",
                                                    order.by_avatar_id()));
    }
    stimulus.actor = {kAboutPlayer, avatar->first};
    stimulus.position = avatar->second.position;
  }
  for (const auto& [given, id, party] :
       {std::tuple(order.has_by_npc_id(), order.by_npc_id(), &stimulus.actor),
        std::tuple(order.has_to_npc_id(), order.to_npc_id(), &stimulus.target)}) {
    if (!given) continue;
    const std::optional<NpcId> npc = town.roster.slot_of(id);
    if (!npc)
      return refuse_stimulus(kNotFound,
                             fmt::format("there is no NPC {}: it may have been removed", id));
    *party = {kAboutNpc, id};
    stimulus.position = town.position(*npc).position;
  }
  return std::nullopt;
}

std::optional<proto::Outcome> find_position(const Town& town, const v1::EmitStimulus& order,
                                            Stimulus& stimulus) {
  using enum proto::Outcome::Refusal;
  if (order.has_position()) {
    stimulus.position = {order.position().x(), order.position().y(), order.position().z()};
    const auto& [low, high] = town.mesh.bounds();
    for (int axis = 0; axis < 3; ++axis) {
      if (stimulus.position[axis] >= low[axis] - kStimulusMarginM &&
          stimulus.position[axis] <= high[axis] + kStimulusMarginM)
        continue;
      return refuse_stimulus(
          kBadValue, fmt::format("the position must be finite, and within {} m of the level",
                                 kStimulusMarginM));
    }
  } else if (!order.place().empty()) {
    const std::vector<world::Place>& places = town.world.places;
    const auto place = std::ranges::find(places, order.place(), &world::Place::name);
    if (place == places.end()) {
      return refuse_stimulus(kNotFound,
                             fmt::format("no place is called {}: give a name from Welcome.places",
                                         world::quote(order.place())));
    }
    stimulus.position = place->ground.position;
  } else if (stimulus.actor.sort == 0 && stimulus.target.sort == 0) {
    return refuse_stimulus(
        kBadValue,
        "a stimulus must happen somewhere: give a position, a place, an NPC or an avatar");
  }
  return std::nullopt;
}

}  // namespace

std::optional<proto::Outcome> obey_mind_order(MindParts& parts, const v1::Order& order) {
  using enum proto::Outcome::Refusal;
  if (!order.has_emit_stimulus()) return std::nullopt;
  const v1::EmitStimulus& asked = order.emit_stimulus();
  const std::vector<world::StimulusRule>& known = parts.pool.rules.stimuli;
  const std::optional<world::StimulusId> kind = world::find_named(known, asked.name());
  if (!kind) {
    return refuse_stimulus(
        kNotFound,
        fmt::format("there is no stimulus {}; {}", world::quote(asked.name()),
                    world::suggest(asked.name().substr(0, 200), world::names_of(known))));
  }
  Stimulus stimulus{*kind};
  if (auto refusal = find_parties(parts.core.town, asked, stimulus)) return refusal;
  if (auto refusal = find_position(parts.core.town, asked, stimulus)) return refusal;
  if (parts.stimuli.emit(stimulus)) return proto::Outcome{};
  return refuse_stimulus(
      kNotNow,
      fmt::format("too many stimuli are going on, of at most {}: try again when some have ended",
                  kLiveStimuliMax));
}

void witness_interaction(MindParts& parts, const v1::Order& order) {
  if (!order.has_interact()) return;
  const v1::Interact& deed = order.interact();
  const Town& town = parts.core.town;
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
