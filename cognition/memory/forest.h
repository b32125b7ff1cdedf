#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/state_stream.h"
#include "cognition/memory/topic.h"

namespace townsfolk::memory {

// The shape of long-term memory. Each tree is a base, whose branches are packages of one kind
// each, whose leaves are cells. A cell joins the newest tree, so trees hold what was learnt
// together, and stand in order of creation.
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
    float created_s = 0;
    Node root = kNone;
  };
  struct Branch {
    std::uint32_t id = 0;
    float created_s = 0;
    Node parent = kNone;
    Node next = kNone;
    Node first_child = kNone;
    std::uint8_t child_count = 0;
    // A package's Kind, or kBase.
    std::uint8_t kind = 0;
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

  // Times must not fall from one call to the next.
  void add_leaf(Node leaf, Kind kind, float now_s, Capacities capacities);
  // With two or more siblings it just goes. A lone sibling takes the parent's place. A branch that
  // is left empty goes too, by the same rules.
  void remove_leaf(Node leaf);

  std::size_t heap_bytes() const;
  // While reading, `unplaced` marks the leaves that there must be, and is left all false.
  void serialize(StateStream& state, std::vector<bool>& unplaced);

 private:
  struct Leaf {
    Node parent = kNone;
    Node next = kNone;
  };

  Branch& edit(Node node) { return branches_[node & ~kBranch]; }
  Node& parent_link(Node node) { return is_leaf(node) ? leaves_[node].parent : edit(node).parent; }
  Node& next_link(Node node) { return is_leaf(node) ? leaves_[node].next : edit(node).next; }
  Node& link_to(Node node);
  Node make_branch(std::uint8_t kind, float now_s);
  void free_branch(Node node);
  void adopt(Node elder, Node child);
  Node package_with_room(Kind kind, float now_s, Capacities capacities);
  void write_node(StateStream& state, Node node);
  Node read_node(StateStream& state, Node elder, std::vector<bool>& unplaced);

  std::vector<Tree> trees_;
  std::vector<Branch> branches_;
  std::vector<Leaf> leaves_;
  std::uint32_t last_id_ = 0;
  Node free_branch_ = kNone;
};

}  // namespace townsfolk::memory
