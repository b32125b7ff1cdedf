#include "server/sim/town/serialize.h"

#include <algorithm>

#include "cognition/behaviour/soundness.h"

namespace townsfolk::sim {
namespace {

template <typename Id>
Id follow_drift(Id saved, const std::vector<Id>& now, const StateStream& stream) {
  if (!stream.drift().trees) return saved;
  stream.require(saved < now.size(), "a template or a text");
  return now[saved];
}

}  // namespace

void serialize_place(const world::World& world, PlaceId& place, StateStream& stream) {
  stream.field_below(place, world.places.size(), "a place");
}

void serialize_place_or_none(const world::World& world, PlaceId& place, StateStream& stream) {
  stream.fields(place);
  stream.require(place == world::kNoPlace || place < world.places.size(), "a place");
}

void serialize_slot(const Town& town, NpcId& npc, StateStream& stream) {
  stream.fields(npc);
  stream.require(town.roster.is_living(npc), "an NPC");
}

void serialize_any_slot(const Town& town, NpcId& npc, StateStream& stream) {
  stream.field_below(npc, town.roster.slot_count(), "an NPC");
}

void serialize_tick(proto::Tick& tick, StateStream& stream) {
  constexpr proto::Tick kTicksMax = proto::Tick{1} << 60;
  stream.field_within(tick, -kTicksMax, kTicksMax, "a tick");
}

void serialize_tree(const world::World& world, behaviour::TreeId& tree, StateStream& stream) {
  stream.fields(tree);
  if (!stream.reading()) return;
  tree = follow_drift(tree, stream.drift().tree_ids, stream);
  stream.require(tree < world.templates.size(), "a template");
}

void serialize_activity(const world::World& world, proto::NameId& activity, StateStream& stream) {
  stream.fields(activity);
  if (!stream.reading() || activity == 0) return;
  const auto tree = follow_drift<behaviour::TreeId>(activity - 1, stream.drift().tree_ids, stream);
  stream.require(tree < world.templates.size(), "an activity");
  activity = world::activity_id(tree);
}

void serialize_animation(const world::World& world, proto::NameId& animation, StateStream& stream) {
  stream.fields(animation);
  if (stream.drift().trees) animation = 0;
  stream.require(animation == 0 || animation < world.program.animations().size(), "an animation");
}

void serialize_symbol(const world::World& world, behaviour::Symbol& text, StateStream& stream) {
  stream.fields(text);
  if (!stream.reading()) return;
  text = follow_drift(text, stream.drift().symbols, stream);
  stream.require(text < world.program.texts().size(), "a text");
}

void serialize_invocation(const world::World& world, behaviour::Invocation& invocation,
                          StateStream& stream) {
  serialize_tree(world, invocation.tree, stream);
  stream.fields(invocation.frame);
  if (stream.drift().trees) invocation.frame.clear();
  stream.require(!stream.reading() || behaviour::is_sound(world.program, invocation),
                 "the parameters of a template");
}

void serialize_tree_state(const world::World& world, behaviour::TreeId tree, std::byte* state,
                          StateStream& stream) {
  const std::size_t bytes = world.program.state_bytes(tree);
  if (stream.drift().trees) {
    (void)stream.value(std::vector<std::byte>());
    world.program.start({tree, {}}, state);
    return;
  }
  stream.require(stream.item_count(bytes) == bytes, "the size of a running tree");
  stream.raw_bytes({state, bytes});
  stream.require(!stream.reading() || behaviour::is_sound_state(world.program, tree, state),
                 "a running tree");
}

void serialize_attributes(const Town& town, std::byte* attributes, StateStream& stream) {
  const behaviour::Program& program = town.world.program;
  if (!stream.drift().trees) {
    stream.raw_bytes({attributes, program.initial_attributes().size()});
    stream.require(!stream.reading() || behaviour::are_sound_attributes(program, attributes),
                   "an attribute");
    return;
  }
  const Town::SavedAttributes& saved = town.saved_attributes.value();
  std::vector<std::byte> bytes(saved.layout.initial_attributes().size());
  stream.raw_bytes(bytes);
  stream.require(behaviour::are_sound_attributes(saved.layout, bytes.data()), "an attribute");
  std::ranges::copy(program.initial_attributes(), attributes);
  saved.transfer.copy(bytes.data(), attributes);
}

}  // namespace townsfolk::sim
