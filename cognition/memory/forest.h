#pragma once

#include <cstdint>
#include <span>

#include "cognition/memory/memory_cell.h"

// The shape of long-term memory is a forest. The root of each tree is a base. A base holds
// packages, and a package holds memories of one kind, which are the leaves. A new memory joins the
// newest tree, so a tree holds what was learned together.
//
// Only the leaves are stored, each with its Address. So any set of addresses is a sound forest.
namespace townsfolk::memory {

struct Capacities {
  std::uint8_t package_cells = 8;
  std::uint8_t base_packages = 5;
};

// Gives the address for a new leaf. A new branch takes the id after `last_branch_id`.
Address place_leaf(std::span<const MemoryCell> leaves, Kind kind, Capacities capacities,
                   std::uint32_t& last_branch_id);
// Call it after the leaf at `removed` has gone. If that leaf had just one sibling, the sibling
// takes the parent's place. A branch that is left empty is removed too, by the same rule.
void collapse_branches(std::span<MemoryCell> leaves, Address removed);

}  // namespace townsfolk::memory
