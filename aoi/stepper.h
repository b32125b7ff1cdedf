#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "aoi/buffer.h"
#include "aoi/editor.h"
#include "aoi/hysteresis.h"
#include "aoi/key_table.h"
#include "aoi/lists.h"
#include "aoi/node_set.h"
#include "aoi/plan.h"
#include "aoi/record.h"
#include "aoi/slider.h"

namespace townsfolk::aoi {

// Owns the lists, and updates them from a key table's was() keys to its now() keys.
class Stepper {
 public:
  Stepper(const std::array<Key, 2>& last_keys, Key hysteresis, bool always_sorted);
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;

  // Notes the removal of a node that is in the lists. If its index is set again, that is a new
  // node.
  void note_removal(Node node) { removed_.insert(node); }
  std::span<const Event> step(KeyTable& table);
  std::vector<std::uint32_t> view(const KeyTable& table, std::uint32_t observer) const;
  const Lists& lists() const { return lists_; }

  std::size_t memory_bytes() const;

 private:
  // One thread's working memory, on cache lines of its own.
  struct alignas(64) Worker {
    Slider slider;
    Editor editor;
    Buffer<Node> view;
    Buffer<Record> records;
  };

  template <typename Task>
  void run_workers(std::size_t work, std::size_t count, Task task);
  void record_jumping_views(const Keys& keys, const Keys& other_keys, Change change);
  void update_lists(const KeyTable& table);
  void update_list(const KeyTable& table, const ListTask& task, Worker& worker);
  void sort_records(const KeyTable& table);
  void net_records();
  void publish();

  Lists lists_;
  Plan plan_;
  Hysteresis hysteresis_;
  bool always_sorted_;
  NodeSet removed_;
  std::vector<Worker> workers_;
  Buffer<Record> records_;
  Buffer<Record> spare_records_;
  Buffer<Event> events_;
};

}  // namespace townsfolk::aoi
