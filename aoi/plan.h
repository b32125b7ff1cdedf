#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "aoi/buffer.h"
#include "aoi/key_table.h"
#include "aoi/lists.h"
#include "aoi/node_set.h"
#include "aoi/scans.h"

namespace townsfolk::aoi {

// One change to one list, at one key.
struct Edit {
  enum class Kind : std::uint8_t {
    kRemove,
    kInsert,
    // A removal at the start of a jump, in a list along x. The views around it get a leave.
    kDepart,
    // An insertion at the end of a jump, in a list along x. The views around it get an enter.
    kArrive,
    // A node slides between `key` and `other`.
    kSweep,
  };

  bool removes() const { return kind == Kind::kRemove || kind == Kind::kDepart; }
  bool inserts() const { return kind == Kind::kInsert || kind == Kind::kArrive; }
  bool sweeps() const { return kind == Kind::kSweep; }
  bool ends_jump() const { return kind == Kind::kDepart || kind == Kind::kArrive; }

  std::uint16_t list;
  Kind kind;
  Key key;
  // For kDepart and kArrive, the key on the other axis. For kSweep, the end of the slide.
  Key other;
  Node node;
};

// The work of one step on one list. The edits are sorted by key.
struct ListTask {
  int list;
  std::span<const Edit> edits;
};

// Works out what a step must do to each list. A node that moved within its stride slides. Any other
// is a jumper: it stands still during the slide, and is then removed and inserted.
class Plan {
 public:
  Plan(const Lists& lists, Key last_key);

  // Makes the plan, and takes the table's touched blocks. Nodes in `removed` always count as
  // jumpers.
  void make(KeyTable& table, const NodeSet& removed);
  // Puts each jumper's old keys back in the table, until release_jumpers() is called.
  void hold_jumpers(const KeyTable& table);
  void release_jumpers(const KeyTable& table) const;

  const std::vector<Node>& blocks() const { return blocks_; }
  std::span<const ListTask> tasks() const { return tasks_; }
  // If true, whole lists slide. If false, only the ranges of the kSweep edits do.
  bool slides_whole_lists() const { return slides_whole_lists_; }
  const NodeSet& jumpers() const { return jumpers_; }
  // The low sentinels of the observers that jump.
  std::span<const Node> jumping_observers() const { return jumping_observers_; }
  // An upper bound on the width of a sliding observer. Valid only when an entity jumps.
  Key widest_view() const { return widest_view_; }
  // The step's estimated cost, in visits to a node.
  std::size_t work() const;
  // Whether any observer exists at the end of the step.
  bool any_observers() const { return sentinel_count_ > 0; }

  std::size_t memory_bytes() const;

 private:
  struct HeldKeys {
    Node node;
    std::array<Key, 2> keys;
  };

  template <typename Visit>
  void for_each_node(std::uint64_t BlockChanges::* which, Visit visit) const;
  void add(int list, Edit::Kind kind, Key key, Key other, Node node);
  void add_sentinels(int list, Edit::Kind kind, const Key* keys, Node low);
  void jump(const KeyTable& table, Node node);
  void displace_entity(const KeyTable& table, Node entity);
  void displace_observer(const KeyTable& table, Node low);
  void order_jumping_observers(const Keys& now);
  void sweep(const KeyTable& table, Node node);
  void choose_slides(const KeyTable& table);
  void group_edits_by_list();

  const Lists& lists_;
  int list_bits_;
  int key_bits_;
  std::size_t entity_node_count_ = 0;
  std::size_t sentinel_count_ = 0;

  std::vector<Node> blocks_;
  Buffer<BlockChanges> changes_;
  Buffer<Edit> edits_;
  Buffer<Edit> spare_edits_;
  Buffer<ListTask> tasks_;
  NodeSet jumpers_;
  Buffer<Node> jumping_observers_;
  Buffer<HeldKeys> held_;
  Key widest_view_ = 0;
  bool slides_whole_lists_ = false;
};

}  // namespace townsfolk::aoi
