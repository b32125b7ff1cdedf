#include "cognition/memory/forest.h"

#include <algorithm>
#include <utility>

#include "cognition/memory/slow_growth.h"

namespace townsfolk::memory {

Forest::Node Forest::make_branch(std::uint8_t kind, std::uint32_t id) {
  Node node = free_branch_;
  if (node == kNone) {
    node = static_cast<Node>(branches_.size() | kBranch);
    with_room(branches_).emplace_back();
  } else {
    free_branch_ = branch(node).next;
  }
  edit(node) = {.id = id, .kind = kind};
  return node;
}

void Forest::free_branch(Node node) {
  edit(node) = {.next = free_branch_};
  free_branch_ = node;
}

void Forest::add_child(Node above, Node child) {
  parent_link(child) = above;
  next_link(child) = branch(above).first_child;
  edit(above).first_child = child;
  ++edit(above).child_count;
}

Forest::Node Forest::package_with_room(Kind kind, Capacities capacities) {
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
    // The choice goes by id, since a restored base may list its packages in another order.
    Node newest = kNone;
    for (Node child = branch(base).first_child; child != kNone; child = next_sibling(child)) {
      if (has_room(child) && (newest == kNone || branch(child).id > branch(newest).id))
        newest = child;
    }
    if (newest != kNone) return newest;
  }
  if (base == kNone || branch(base).child_count >= capacities.base_packages) {
    base = make_branch(kBase, ++last_id_);
    with_room(trees_).push_back({last_id_, base});
  }
  const Node package = make_branch(wanted, ++last_id_);
  add_child(base, package);
  return package;
}

void Forest::make_leaf(Node leaf) {
  while (leaves_.size() <= leaf) with_room(leaves_).emplace_back();
  leaves_[leaf] = {};
}

void Forest::add_leaf(Node leaf, Kind kind, Capacities capacities) {
  make_leaf(leaf);
  add_child(package_with_room(kind, capacities), leaf);
}

Forest::Node& Forest::link_to(Node node) {
  if (parent(node) == kNone) return std::ranges::find(trees_, node, &Tree::root)->root;
  Node* link = &edit(parent(node)).first_child;
  while (*link != node) link = &next_link(*link);
  return *link;
}

void Forest::remove_leaf(Node leaf) {
  for (Node node = leaf; node != kNone;) {
    const Node above = parent(node);
    if (above == kNone) {
      trees_.erase(std::ranges::find(trees_, node, &Tree::root));
    } else {
      link_to(node) = next_sibling(node);
      --edit(above).child_count;
    }
    if (!is_leaf(node)) free_branch(node);
    if (above == kNone || branch(above).child_count >= 2) return;
    if (branch(above).child_count == 1) {
      const Node only_child = branch(above).first_child;
      link_to(above) = only_child;
      parent_link(only_child) = parent(above);
      next_link(only_child) = next_sibling(above);
      return free_branch(above);
    }
    node = above;
  }
}

std::size_t Forest::heap_bytes() const {
  return trees_.capacity() * sizeof(Tree) + branches_.capacity() * sizeof(Branch) +
         leaves_.capacity() * sizeof(Leaf);
}

Forest::Address Forest::address_of(Node leaf) const {
  Address address;
  Node node = leaf;
  while (parent(node) != kNone) {
    node = parent(node);
    (branch(node).kind == kBase ? address.base_id : address.package_id) = branch(node).id;
  }
  address.tree = std::ranges::find(trees_, node, &Tree::root) - trees_.begin();
  return address;
}

void Forest::begin_restore(std::size_t leaves, std::uint32_t last_id) {
  leaves_.reserve(leaves);
  last_id_ = last_id;
}

bool Forest::restore_leaf(Node leaf, Kind kind, Address address) {
  const auto package_kind = static_cast<std::uint8_t>(kind);
  const auto is_package = [&](Node node) {
    return is_branch(node, package_kind, address.package_id);
  };
  const auto tree = std::ranges::lower_bound(trees_, address.tree, {}, &Tree::order);
  // This becomes the lowest branch of the address that exists already.
  Node above = kNone;
  if (tree != trees_.end() && tree->order == address.tree) {
    above = tree->root;
    if (address.base_id != 0 ? !is_branch(above, kBase, address.base_id) : !is_package(above))
      return false;
    for (Node child = branch(above).first_child; child != kNone; child = next_sibling(child)) {
      if (is_package(child)) above = child;
    }
    if (branch(above).child_count == UINT8_MAX) return false;
  }
  make_leaf(leaf);
  Node top = leaf;
  const auto put_under_new = [&](std::uint8_t branch_kind, std::uint32_t id) {
    const Node node = make_branch(branch_kind, id);
    add_child(node, std::exchange(top, node));
  };
  if (address.package_id != 0 && (above == kNone || !is_package(above)))
    put_under_new(package_kind, address.package_id);
  if (above != kNone) {
    add_child(above, top);
  } else {
    if (address.base_id != 0) put_under_new(kBase, address.base_id);
    trees_.insert(tree, {address.tree, top});
  }
  return true;
}

}  // namespace townsfolk::memory
