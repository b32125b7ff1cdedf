#include "server/world/trees/builtin_trees.h"

#include <array>

namespace townsfolk::world {

std::span<const BuiltinTree> builtin_trees() {
  static constexpr auto kTrees = std::to_array<BuiltinTree>({
#include "builtin_trees.inc"
  });
  return kTrees;
}

std::span<const BuiltinTree> builtin_mind_trees() {
  static constexpr auto kTrees = std::to_array<BuiltinTree>({
#include "builtin_mind_trees.inc"
  });
  return kTrees;
}

std::span<const BuiltinTree> builtin_seat_trees() {
  static constexpr auto kTrees = std::to_array<BuiltinTree>({
#include "builtin_seat_trees.inc"
  });
  return kTrees;
}

std::span<const BuiltinTree> builtin_creature_trees() {
  static constexpr auto kTrees = std::to_array<BuiltinTree>({
#include "builtin_creature_trees.inc"
  });
  return kTrees;
}

}  // namespace townsfolk::world
