#include "cognition/memory/forest.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>

namespace townsfolk::memory {
namespace {

// A package, or with the id 0 a leaf that has taken its package's place.
struct Child {
  std::uint32_t package_id = 0;
  Kind kind = Kind::kEntity;
  std::uint32_t leaves = 0;
};
using Children = absl::InlinedVector<Child, 8>;

// For a tree that has no base, gives its root package if it has one.
Children children_of_tree(std::span<const MemoryCell> leaves, Address tree) {
  Children children;
  if (tree == Address{}) return children;
  for (const MemoryCell& leaf : leaves) {
    const auto [base_id, package_id] = leaf.address;
    if (base_id != tree.base_id || (base_id == 0 && package_id != tree.package_id)) continue;
    const auto known = std::ranges::find(children, package_id, &Child::package_id);
    if (package_id != 0 && known != children.end()) {
      ++known->leaves;
    } else {
      children.push_back({package_id, leaf.kind, 1});
    }
  }
  return children;
}

}  // namespace

Address place_leaf(std::span<const MemoryCell> leaves, Kind kind, Capacities capacities,
                   std::uint32_t& last_branch_id) {
  // Leaves only ever join the newest tree, so that tree holds the newest leaf.
  const Address newest =
      leaves.empty() ? Address{} : std::ranges::max_element(leaves, {}, &MemoryCell::id)->address;
  const Children children = children_of_tree(leaves, newest);
  Address address{newest.base_id};
  for (const Child& child : children) {
    if (child.kind == kind && child.leaves < capacities.package_cells)
      address.package_id = std::max(address.package_id, child.package_id);
  }
  if (address.package_id != 0) return address;
  if (address.base_id == 0 || children.size() >= capacities.base_packages)
    address.base_id = ++last_branch_id;
  address.package_id = ++last_branch_id;
  return address;
}

void collapse_branches(std::span<MemoryCell> leaves, Address removed) {
  const auto siblings =
      removed.package_id == 0 ? 0 : std::ranges::count(leaves, removed, &MemoryCell::address);
  if (siblings == 1)
    std::ranges::find(leaves, removed, &MemoryCell::address)->address.package_id = 0;
  if (siblings > 0 || removed.base_id == 0 || children_of_tree(leaves, removed).size() != 1) return;
  for (MemoryCell& leaf : leaves) {
    if (leaf.address.base_id == removed.base_id) leaf.address.base_id = 0;
  }
}

}  // namespace townsfolk::memory
