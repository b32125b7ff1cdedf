#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "tools/bench/aoi/methods.h"

namespace townsfolk::bench {
namespace {

// The orthogonal list as it is usually written: one doubly linked list for each axis, through all
// the entities and sentinels. Nodes are pooled, keys are integers, a move relinks once however far
// it walks, and a crossing is tested in place with no callback.
class GlobalList final : public InterestMethod {
 public:
  explicit GlobalList(const Walkers& walkers)
      : reach_(4 * to_units(walkers.workload.range_m) + 1),
        entities_(walkers.workload.entities),
        observers_(walkers.workload.observers) {
    link(0, walkers.x);
    link(1, walkers.z);
  }

  std::span<const aoi::Event> tick(const Walkers& walkers) override {
    events_.clear();
    for (std::uint32_t id = 0; id < entities_.size(); ++id) {
      move_body(id, 0, key_at(walkers.x[id]));
      move_body(id, 1, key_at(walkers.z[id]));
    }
    return events_;
  }

 private:
  // A node's kind, stored in the low two bits of its key.
  enum Kind { kLow, kEntity, kHigh };

  struct Link {
    Link* previous;
    Link* next;
    std::int32_t key;
    std::uint32_t id;
  };
  struct Sentinels {
    Link low;
    Link high;
  };

  static std::int32_t key_at(float metres) { return 4 * to_units(metres) + kEntity; }

  void link(int axis, const std::vector<float>& positions) {
    heads_[axis].key = std::numeric_limits<std::int32_t>::min();
    tails_[axis].key = std::numeric_limits<std::int32_t>::max();
    std::vector<Link*> order = {&heads_[axis], &tails_[axis]};
    const auto add = [&](Link& node, std::int32_t key, std::uint32_t id) {
      node = {nullptr, nullptr, key, id};
      order.push_back(&node);
    };
    for (std::uint32_t id = 0; id < entities_.size(); ++id) {
      const std::int32_t key = key_at(positions[id]);
      add(entities_[id][axis], key, id);
      if (id >= observers_.size()) continue;
      add(observers_[id][axis].low, key - reach_, id);
      add(observers_[id][axis].high, key + reach_, id);
    }
    std::ranges::sort(order, {}, &Link::key);
    for (std::size_t at = 1; at < order.size(); ++at) {
      order[at - 1]->next = order[at];
      order[at]->previous = order[at - 1];
    }
  }

  // The leading sentinel goes first, so that a body's own nodes never pass each other.
  void move_body(std::uint32_t id, int axis, std::int32_t key) {
    Link& entity = entities_[id][axis];
    if (key == entity.key) return;
    if (id >= observers_.size()) return move(entity, axis, key);
    const std::int32_t lead = key > entity.key ? reach_ : -reach_;
    Sentinels& sentinels = observers_[id][axis];
    move(lead > 0 ? sentinels.high : sentinels.low, axis, key + lead);
    move(entity, axis, key);
    move(lead > 0 ? sentinels.low : sentinels.high, axis, key - lead);
  }

  void move(Link& node, int axis, std::int32_t key) {
    Link* before = node.previous;
    Link* after = node.next;
    node.key = key;
    if (before->key <= key && key <= after->key) return;
    before->next = after;
    after->previous = before;
    for (; after->key < key; before = after, after = after->next) pass(*after, node, axis);
    for (; before->key > key; after = before, before = before->previous) pass(node, *before, axis);
    node.previous = before;
    node.next = after;
    before->next = after->previous = &node;
  }

  // Reports a crossing. The two nodes are given in their new order.
  void pass(const Link& left, const Link& right, int axis) {
    const bool entity_is_right = (right.key & 3) == kEntity;
    if (entity_is_right == ((left.key & 3) == kEntity)) return;
    const Link& entity = entity_is_right ? right : left;
    const Link& sentinel = entity_is_right ? left : right;
    const Sentinels& across = observers_[sentinel.id][1 - axis];
    const std::int32_t key = entities_[entity.id][1 - axis].key;
    if (static_cast<std::uint32_t>(key - across.low.key) >
        static_cast<std::uint32_t>(across.high.key - across.low.key)) {
      return;
    }
    const bool enters = entity_is_right == ((sentinel.key & 3) == kLow);
    events_.push_back({sentinel.id, entity.id, enters ? aoi::Change::kEnter : aoi::Change::kLeave});
  }

  std::int32_t reach_;
  std::vector<std::array<Link, 2>> entities_;
  std::vector<std::array<Sentinels, 2>> observers_;
  std::array<Link, 2> heads_{};
  std::array<Link, 2> tails_{};
  std::vector<aoi::Event> events_;
};

}  // namespace

std::unique_ptr<InterestMethod> make_global_list(const Walkers& walkers) {
  return std::make_unique<GlobalList>(walkers);
}

}  // namespace townsfolk::bench
