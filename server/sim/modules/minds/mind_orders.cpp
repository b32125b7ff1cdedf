#include "server/sim/modules/minds/mind_orders.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "server/sim/module/order_checks.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim {
namespace {

// A position that is further than this outside the level is refused.
constexpr float kStimulusMarginM = 100;

// Fills in the actor and the target, and takes the stimulus's position from them.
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
    if (const std::optional<Slot> entity = town.entities.slot_of(id)) {
      stimulus.position = town.entities.position(*entity);
      continue;
    }
    const auto ghost = std::ranges::find(town.ghosts, id, &Ghost::id);
    if (ghost == town.ghosts.end()) return living_npc(town, id).status();
    stimulus.position = ghost->position;
  }
  return absl::OkStatus();
}

absl::Status find_position(const Town& town, const v1::EmitStimulus& order, Stimulus& stimulus) {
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
    const std::optional<PlaceId> place = town.index.place(order.place());
    if (!place) return unknown_place(town.index, order.place());
    stimulus.position = town.world.places[*place].ground.position;
  } else if (stimulus.actor.sort == 0 && stimulus.target.sort == 0) {
    return absl::InvalidArgumentError(
        "a stimulus must happen somewhere; give a position, a place, an NPC or an avatar");
  }
  return absl::OkStatus();
}

absl::Status emit_as_ordered(const Town& town, Stimuli& stimuli, const v1::EmitStimulus& order) {
  const std::vector<world::StimulusRule>& known = town.world.minds->stimuli;
  const std::optional<world::StimulusId> kind = world::find_named(known, order.name());
  if (!kind) return unknown_name("stimulus", order.name(), world::names_of(known));
  Stimulus stimulus{*kind};
  absl::Status status = find_parties(town, order, stimulus);
  if (status.ok()) status = find_position(town, order, stimulus);
  if (!status.ok() || stimuli.emit(stimulus)) return status;
  return absl::FailedPreconditionError(
      fmt::format("too many stimuli are going on, of at most {}; try again when some have ended",
                  kLiveStimuliMax));
}

void on_interaction(MindPool& pool, const Acquaintances& acquaintances, Stimuli& stimuli,
                    const v1::Interact& deed) {
  const Town& town = pool.town;
  const world::BuiltInStimuli& built_in = pool.rules.built_in;
  const std::optional<Slot> npc = town.roster.slot_of(deed.npc_id());
  const auto avatar = town.avatars.find(deed.avatar_id());
  if (!npc || avatar == town.avatars.end()) return;
  const memory::Subject player{kAboutPlayer, deed.avatar_id()};
  world::StimulusId kind = built_in.greeting;
  if (deed.kind() == v1::INTERACTION_KIND_TALK) kind = built_in.talk;
  if (deed.kind() == v1::INTERACTION_KIND_GIVE) kind = built_in.gift;
  if (Mind* mind = pool.edit(*npc); mind != nullptr && kind == built_in.greeting) {
    acquaintances.greet(*mind, player);
  } else if (mind != nullptr) {
    acquaintances.deal_with(*mind, player);
    acquaintances.keep_words(*mind, player, deed.text());
  }
  stimuli.emit({kind, avatar->second.position, player, {kAboutNpc, deed.npc_id()}});
}

}  // namespace

void add_mind_orders(OrderHandlers& orders, MindPool& pool, const Acquaintances& acquaintances,
                     Stimuli& stimuli) {
  orders.add("emit_stimulus", [&](const proto::Order& order) {
    return outcome_of(emit_as_ordered(pool.town, stimuli, order.message->emit_stimulus()));
  });
  pool.town.hooks.order_applied.connect([&](const proto::Order& order) {
    if (order.message->has_interact())
      on_interaction(pool, acquaintances, stimuli, order.message->interact());
  });
}

}  // namespace townsfolk::sim
