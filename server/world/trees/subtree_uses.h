#pragma once

#include <map>
#include <set>
#include <string>

#include "cognition/behaviour/compiler.h"

namespace townsfolk::world {

// What a tree says about the other trees that it runs.
struct SubtreeUses {
  std::map<std::string, behaviour::Where> named;
  // The tree runs a subtree whose name comes from a variable or a method. It may be any of `texts`.
  bool computes_a_name = false;
  std::set<std::string> texts;
};

SubtreeUses find_subtree_uses(const behaviour::Definition& tree,
                              const behaviour::Bindings& methods);

}  // namespace townsfolk::world
