#pragma once

#include <span>
#include <string_view>

namespace townsfolk::world {

struct BuiltinTree {
  std::string_view name;
  std::string_view yaml;
};

// The files in builtin/, which the build embeds.
std::span<const BuiltinTree> builtin_trees();
// The trees that only a world with minds has.
std::span<const BuiltinTree> builtin_mind_trees();
// The trees that only a world has which names them, or has seats.
std::span<const BuiltinTree> builtin_seat_trees();
// The trees that only a world with species has.
std::span<const BuiltinTree> builtin_creature_trees();

}  // namespace townsfolk::world
