// Sorts the people by the ground that they may walk on.
#include <fmt/format.h>

#include <algorithm>

#include "server/world/file/loading.h"

namespace townsfolk::world {
namespace {

nav::GateSet gates_that_stop(const World& world, proto::NameId role) {
  nav::GateSet gates = 0;
  for (std::size_t gate = 0; gate < world.gates.size(); ++gate) {
    if (!world.gates[gate].admits[role]) gates |= nav::gate_bit(gate);
  }
  return gates;
}

}  // namespace

void sort_into_body_kinds(Loading& loading) {
  World& world = loading.world;
  std::vector<nav::BodyKind> kinds;
  for (Group& entry : world.people) {
    nav::BodyKind kind;
    kind.stopped_by = gates_that_stop(world, entry.role);
    const auto index = static_cast<std::size_t>(std::ranges::find(kinds, kind) - kinds.begin());
    if (index == nav::kBodyKindsMax) {
      loading.read.error(entry.written_at,
                         fmt::format("people may differ in at most {} ways, by their size and the "
                                     "gates that admit them; make some of them alike",
                                     nav::kBodyKindsMax));
      return;
    }
    if (index == kinds.size()) kinds.push_back(kind);
    entry.body_kind = static_cast<std::uint8_t>(index);
  }
  for (Group& group : world.groups) group.body_kind = world.people[group.entry].body_kind;
  if (!kinds.empty()) world.body_kinds = std::move(kinds);
}

}  // namespace townsfolk::world
