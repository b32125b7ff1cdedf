#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "cognition/memory/topic.h"

namespace townsfolk::memory {

// The shape of long-term memory. The root of each tree is a base. A base holds packages, and a
// package holds cells of one kind, which are the leaves. A new cell joins the newest tree, so a
// tree holds what was learned together. The trees are in order of creation.
class Forest {
 public:
  // A leaf is the index of its cell, and a branch has kBranch set.
  using Node = std::uint16_t;
  static constexpr Node kBranch = 0x8000;
  static constexpr Node kNone = 0xffff;

  struct Capacities {
    std::uint8_t package_cells = 8;
    std::uint8_t base_packages = 5;
  };
  struct Tree {
    // It rises from each tree to the next.
    std::uint32_t order = 0;
    Node root = kNone;
  };
  struct Branch {
    std::uint32_t id = 0;
    Node parent = kNone;
    Node next = kNone;
    Node first_child = kNone;
    std::uint8_t child_count = 0;
    // A package's Kind, or kBase.
    std::uint8_t kind = 0;
  };
  // Where a leaf is. An id of 0 means that no such branch is above it.
  struct Address {
    // An index into trees().
    std::uint32_t tree = 0;
    std::uint32_t base_id = 0;
    std::uint32_t package_id = 0;

    bool operator==(const Address&) const = default;
  };
  static constexpr std::uint8_t kBase = UINT8_MAX;

  static bool is_leaf(Node node) { return (node & kBranch) == 0; }
  std::span<const Tree> trees() const { return trees_; }
  const Branch& branch(Node node) const { return branches_[node & ~kBranch]; }
  Node parent(Node node) const {
    return is_leaf(node) ? leaves_[node].parent : branch(node).parent;
  }
  Node next_sibling(Node node) const {
    return is_leaf(node) ? leaves_[node].next : branch(node).next;
  }

  Address address_of(Node leaf) const;
  // The last id that a branch was given.
  std::uint32_t last_id() const { return last_id_; }

  void add_leaf(Node leaf, Kind kind, Capacities capacities);
  // If the leaf had just one sibling, that sibling takes the parent's place. A branch that is left
  // empty is removed too, by the same rule.
  void remove_leaf(Node leaf);

  std::size_t heap_bytes() const;

  // Makes an empty forest ready to be restored from a save.
  void begin_restore(std::size_t leaves, std::uint32_t last_id);
  // Adds a leaf where it was in the save. It gives false, and changes nothing, if the address does
  // not agree with those of earlier leaves.
  bool restore_leaf(Node leaf, Kind kind, Address address);

 private:
  struct Leaf {
    Node parent = kNone;
    Node next = kNone;
  };

  Branch& edit(Node node) { return branches_[node & ~kBranch]; }
  Node& parent_link(Node node) { return is_leaf(node) ? leaves_[node].parent : edit(node).parent; }
  Node& next_link(Node node) { return is_leaf(node) ? leaves_[node].next : edit(node).next; }
  Node& link_to(Node node);
  Node make_branch(std::uint8_t kind, std::uint32_t id);
  void free_branch(Node node);
  void add_child(Node above, Node child);
  Node package_with_room(Kind kind, Capacities capacities);
  void make_leaf(Node leaf);
  bool is_branch(Node node, std::uint8_t kind, std::uint32_t id) const {
    return !is_leaf(node) && branch(node).kind == kind && branch(node).id == id;
  }

  std::vector<Tree> trees_;
  std::vector<Branch> branches_;
  std::vector<Leaf> leaves_;
  std::uint32_t last_id_ = 0;
  Node free_branch_ = kNone;
};

}  // namespace townsfolk::memory
