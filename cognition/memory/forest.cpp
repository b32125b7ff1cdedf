#include "cognition/memory/forest.h"

#include <algorithm>

#include "cognition/memory/thrift.h"

namespace townsfolk::memory {

Forest::Node Forest::make_branch(std::uint8_t kind, float now_s) {
  Node node = free_branch_;
  if (node == kNone) {
    node = static_cast<Node>(branches_.size() | kBranch);
    with_room(branches_).emplace_back();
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
    with_room(trees_).push_back({now_s, base});
  }
  const Node package = make_branch(wanted, now_s);
  adopt(base, package);
  return package;
}

void Forest::add_leaf(Node leaf, Kind kind, float now_s, Capacities capacities) {
  while (leaves_.size() <= leaf) with_room(leaves_).emplace_back();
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

void Forest::write_node(StateStream& state, Node node) {
  Node mark = is_leaf(node) ? node : kBranch;
  state.fields(mark);
  if (is_leaf(node)) return;
  Branch& own = edit(node);
  state.fields(own.id, own.created_s, own.kind, own.child_count);
  for (Node child = own.first_child; child != kNone; child = next_sibling(child)) {
    write_node(state, child);
  }
}

// The links are made afresh, so no bytes can tie a knot in them.
Forest::Node Forest::read_node(StateStream& state, Node elder, std::vector<bool>& unplaced) {
  if (const Node mark = state.value(kNone); is_leaf(mark)) {
    state.require(mark < unplaced.size() && unplaced[mark], "a leaf of memory");
    unplaced[mark] = false;
    leaves_[mark].parent = elder;
    return mark;
  }
  Branch own{.parent = elder};
  state.fields(own.id, own.created_s, own.kind, own.child_count);
  const bool may_stand_here = elder == kNone || (branch(elder).kind == kBase && own.kind != kBase);
  state.require(
      may_stand_here && own.child_count > 0 && (own.kind == kBase || own.kind < kKindNames.size()),
      "a branch of memory");
  const auto node = static_cast<Node>(branches_.size() | kBranch);
  with_room(branches_).push_back(own);
  Node last = kNone;
  for (int left = own.child_count; left > 0; --left) {
    const Node child = read_node(state, node, unplaced);
    (last == kNone ? edit(node).first_child : next_link(last)) = child;
    last = child;
  }
  return node;
}

void Forest::serialize(StateStream& state, std::vector<bool>& unplaced) {
  if (state.reading()) {
    *this = {};
    leaves_.resize(unplaced.size());
  }
  state.fields(last_id_);
  const std::size_t count = state.item_count(trees_.size());
  state.require(count <= unplaced.size(), "the number of trees of memory");
  if (state.reading()) trees_.resize(count);
  for (Tree& tree : trees_) {
    state.fields(tree.created_s);
    if (state.reading()) {
      tree.root = read_node(state, kNone, unplaced);
    } else {
      write_node(state, tree.root);
    }
  }
  state.require(std::ranges::count(unplaced, true) == 0, "the forest of memory");
}

}  // namespace townsfolk::memory
