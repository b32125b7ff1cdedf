#include "cognition/memory/forest.h"

#include <algorithm>

namespace townsfolk::memory {

Forest::Node Forest::make_branch(std::uint8_t kind, float now_s) {
  Node node = free_branch_;
  if (node == kNone) {
    node = static_cast<Node>(branches_.size() | kBranch);
    branches_.emplace_back();
  } else {
    free_branch_ = branch(node).next;
  }
  edit(node) = {.id = ++last_id_, .created_s = now_s, .kind = kind};
  return node;
}

void Forest::free_branch(Node node) {
  edit(node) = {.next = free_branch_};
  free_branch_ = node;
}

void Forest::adopt(Node elder, Node child) {
  parent_link(child) = elder;
  next_link(child) = branch(elder).first_child;
  edit(elder).first_child = child;
  ++edit(elder).child_count;
}

Forest::Node Forest::package_with_room(Kind kind, float now_s, Capacities capacities) {
  const auto wanted = static_cast<std::uint8_t>(kind);
  const auto has_room = [&](Node node) {
    return !is_leaf(node) && branch(node).kind == wanted &&
           branch(node).child_count < capacities.package_cells;
  };
  Node base = trees_.empty() ? kNone : trees_.back().root;
  if (base != kNone && has_room(base)) return base;
  // Forgetting may have left a package or a cell as the root, and nothing can be added beside that.
  if (base != kNone && (is_leaf(base) || branch(base).kind != kBase)) base = kNone;
  if (base != kNone) {
    for (Node child = branch(base).first_child; child != kNone; child = next_sibling(child)) {
      if (has_room(child)) return child;
    }
  }
  if (base == kNone || branch(base).child_count >= capacities.base_packages) {
    base = make_branch(kBase, now_s);
    trees_.push_back({now_s, base});
  }
  const Node package = make_branch(wanted, now_s);
  adopt(base, package);
  return package;
}

void Forest::add_leaf(Node leaf, Kind kind, float now_s, Capacities capacities) {
  while (leaves_.size() <= leaf) leaves_.emplace_back();
  adopt(package_with_room(kind, now_s, capacities), leaf);
}

Forest::Node& Forest::link_to(Node node) {
  if (parent(node) == kNone) return std::ranges::find(trees_, node, &Tree::root)->root;
  Node* link = &edit(parent(node)).first_child;
  while (*link != node) link = &next_link(*link);
  return *link;
}

void Forest::remove_leaf(Node leaf) {
  for (Node node = leaf; node != kNone;) {
    const Node elder = parent(node);
    if (elder == kNone) {
      trees_.erase(std::ranges::find(trees_, node, &Tree::root));
    } else {
      link_to(node) = next_sibling(node);
      --edit(elder).child_count;
    }
    if (!is_leaf(node)) free_branch(node);
    if (elder == kNone || branch(elder).child_count >= 2) return;
    if (branch(elder).child_count == 1) {
      const Node heir = branch(elder).first_child;
      link_to(elder) = heir;
      parent_link(heir) = parent(elder);
      next_link(heir) = next_sibling(elder);
      return free_branch(elder);
    }
    node = elder;
  }
}

std::size_t Forest::heap_bytes() const {
  return trees_.capacity() * sizeof(Tree) + branches_.capacity() * sizeof(Branch) +
         leaves_.capacity() * sizeof(Leaf);
}

void Forest::carry_state(StateStream& out) {
  out.put(last_id_, free_branch_, trees_.size(), branches_.size(), leaves_.size());
  for (const Tree& tree : trees_) out.put(tree.created_s, tree.root);
  for (const Branch& each : branches_) {
    out.put(each.id, each.created_s, each.parent, each.next, each.first_child, each.kind);
  }
  for (const Leaf& leaf : leaves_) out.put(leaf.parent, leaf.next);
}

}  // namespace townsfolk::memory
