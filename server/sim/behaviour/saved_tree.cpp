#include "server/sim/behaviour/saved_tree.h"

#include "server/sim/snapshot/core.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim {

void save_tree(const SuspendedTree& tree, saved::RunningTree& out, SnapshotWriter& writer) {
  writer.write(tree.tree, tree.state.data(), *out.mutable_state());
  if (tree.wake_tick != Alarms::kOff) out.set_wake_tick(tree.wake_tick);
  out.set_signals(tree.waits.signals);
  out.set_walk(static_cast<std::uint32_t>(tree.waits.walk));
  out.set_claim(static_cast<std::uint32_t>(tree.waits.claim));
  out.set_walks_route(tree.waits.walks_route);
  out.set_only_sleeps(tree.waits.only_sleeps);
  out.set_enters_door(tree.waits.enters_door);
  out.set_is_handled(tree.waits.is_handled);
  out.set_stranded(tree.waits.stranded);
  for (const Effect::Emit& event : tree.events) {
    saved::RunningTree::Event& written = *out.add_events();
    written.set_name(writer.symbol(event.event));
    written.set_value(event.value);
  }
}

bool load_tree(const saved::RunningTree& in, const SnapshotReader& reader, behaviour::TreeId tree,
               SuspendedTree& out) {
  out.tree = tree;
  out.state.resize(reader.index().world.program.state_bytes(tree));
  if (!reader.read(in.state(), tree, out.state.data())) return false;
  out.wake_tick = in.has_wake_tick() ? in.wake_tick() : Alarms::kOff;
  out.waits = {static_cast<std::uint8_t>(in.signals()),
               static_cast<behaviour::Status>(reader.within(in.walk(), 0, 2, "the end of a walk")),
               static_cast<Claim>(reader.within(in.claim(), 0, 3, "a claim")),
               in.walks_route(),
               in.stranded(),
               in.enters_door(),
               in.only_sleeps(),
               in.is_handled()};
  out.events.clear();
  for (const saved::RunningTree::Event& event : in.events()) {
    const std::optional<behaviour::Symbol> name = reader.symbol(event.name());
    if (name) out.events.push_back({*name, 0, reader.finite(event.value(), "an event's value")});
  }
  return true;
}

}  // namespace townsfolk::sim
