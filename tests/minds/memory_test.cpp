#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/random.h"
#include "cognition/memory/long_term_memory.h"
#include "cognition/memory/working_memory.h"

namespace townsfolk::memory {
namespace {

Topic about(std::uint32_t id, Kind kind = Kind::kEntity) { return {{1, id}, kind}; }

TEST(Forgetting, StaysNearEbbinghaus) {
  const Forgetting curve;
  const std::map<double, double> savings_by_hours = {{1.0 / 3, 0.582}, {1, 0.442},  {8.8, 0.358},
                                                     {24, 0.337},      {48, 0.278}, {144, 0.254},
                                                     {744, 0.211}};
  for (const auto& [hours, savings] : savings_by_hours)
    EXPECT_NEAR(curve.strength({0, 1, 250}, hours), savings, 0.035);
  EXPECT_NEAR(curve.lifetime({0, 1, 250}) / 24, 4.8, 0.1);

  double best_miss = 1;
  for (int step = 0; step < 2000; ++step) {
    double miss = 0;
    for (const auto& [hours, savings] : savings_by_hours)
      miss = std::max(miss, std::abs(std::exp(-step * 0.002 * hours) - savings));
    best_miss = std::min(best_miss, miss);
  }
  EXPECT_NEAR(best_miss, 0.33, 0.015);
}

TEST(Forgetting, StepsUpAtEachRecall) {
  const Forgetting curve{.exponent = 0.5F, .step_up = 0.6F, .threshold = 0.1F, .slowing = 1};
  Trace trace{0, 1, 0.1F};
  EXPECT_NEAR(curve.lifetime(trace), 990, 0.01);
  EXPECT_NEAR(curve.strength(trace, 50), 0.4082, 1e-4);
  trace = curve.recalled(trace, 0, 50);
  EXPECT_NEAR(trace.strength, 0.7633, 1e-4);
  EXPECT_NEAR(curve.strength(trace, 100), 0.3116, 1e-4);
  trace = curve.recalled(trace, 1, 100);
  EXPECT_NEAR(trace.strength, 0.7246, 1e-4);
  EXPECT_NEAR(curve.strength(trace, 150), 0.2958, 1e-4);
}

TEST(Forgetting, RecallsSlowItUpToALimit) {
  const Forgetting curve{.slowing = 4, .slowest = 20};
  Trace trace{0, 1, 100};
  std::uint32_t recalls = 0;
  for (const float rate : {25.0F, 6.25F, 5.0F, 5.0F}) {
    trace = curve.recalled(trace, recalls++, 1);
    EXPECT_FLOAT_EQ(trace.rate, rate);
  }
}

TEST(Stages, AttentionAndActivationsMoveAMemoryOn) {
  const StageRules rules;
  WorkingMemory working;
  EXPECT_FALSE(working.perceive(about(1), true, 0, rules).entered);
  EXPECT_FALSE(working.perceive(about(1), true, 19, rules).entered);
  EXPECT_TRUE(working.holds(about(1), Stage::kInstant, 19, rules));
  EXPECT_TRUE(working.perceive(about(1), true, 20, rules).entered);
  EXPECT_FALSE(working.holds(about(1), Stage::kInstant, 20, rules));
  EXPECT_FALSE(working.activate(about(1), 1, 30, rules).rehearsed);
  EXPECT_FALSE(working.perceive(about(1), true, 129, rules).rehearsed);
  EXPECT_TRUE(working.perceive(about(1), true, 130, rules).rehearsed);
}

TEST(Stages, WhatIsNotTaggedIsForgotten) {
  const StageRules rules;
  WorkingMemory working;
  for (std::uint32_t tick = 0; tick <= 100; tick += 10)
    EXPECT_FALSE(working.perceive(about(1), false, tick, rules).entered);
  EXPECT_TRUE(working.holds(about(1), Stage::kInstant, 140, rules));
  EXPECT_FALSE(working.holds(about(1), Stage::kInstant, 141, rules));

  working.activate(about(2), 2, 200, rules);
  EXPECT_TRUE(working.holds(about(2), Stage::kShort, 800, rules));
  const WorkingMemory::Activation again = working.activate(about(2), 1, 801, rules);
  EXPECT_TRUE(again.entered);
  EXPECT_FALSE(again.rehearsed);
}

// The forest as an explicit tree, which follows the model's rules word for word.
struct Node {
  // A leaf's subject, or a branch's id.
  std::uint32_t id = 0;
  enum { kLeaf, kPackage, kBase } level = kLeaf;
  Kind kind = Kind::kEntity;
  std::vector<Node> children;
};

struct ReferenceForest {
  void add(Topic topic) {
    const auto has_room = [&](const Node& node) {
      return node.level == Node::kPackage && node.kind == topic.kind &&
             node.children.size() < capacities.package_cells;
    };
    const Node leaf{topic.subject.id, Node::kLeaf, topic.kind};
    if (!trees.empty() && has_room(trees.back())) return trees.back().children.push_back(leaf);
    const bool has_base = !trees.empty() && trees.back().level == Node::kBase;
    for (std::size_t i = has_base ? trees.back().children.size() : 0; i-- > 0;) {
      if (has_room(trees.back().children[i]))
        return trees.back().children[i].children.push_back(leaf);
    }
    if (!has_base || trees.back().children.size() >= capacities.base_packages)
      trees.push_back({++last_id, Node::kBase});
    trees.back().children.push_back({++last_id, Node::kPackage, topic.kind, {leaf}});
  }
  // Gives true if one of `nodes` itself has gone.
  static bool remove(std::vector<Node>& nodes, Topic topic) {
    return std::erase_if(nodes, [&](Node& node) {
             if (node.level == Node::kLeaf) return about(node.id, node.kind) == topic;
             if (remove(node.children, topic) && node.children.size() == 1)
               node = Node(node.children[0]);
             return node.level != Node::kLeaf && node.children.empty();
           }) > 0;
  }
  // The reference retrieval: breadth first, with no index.
  std::map<std::uint64_t, Address> addresses() const {
    std::map<std::uint64_t, Address> found;
    std::vector<std::pair<const Node*, Address>> queue;
    queue.reserve(trees.size());
    for (const Node& tree : trees) queue.emplace_back(&tree, Address{});
    for (std::size_t head = 0; head < queue.size(); ++head) {
      auto [node, address] = queue[head];
      if (node->level == Node::kLeaf) found[about(node->id, node->kind).key()] = address;
      (node->level == Node::kBase ? address.base_id : address.package_id) = node->id;
      for (const Node& child : node->children) queue.emplace_back(&child, address);
    }
    return found;
  }

  Capacities capacities;
  std::vector<Node> trees;
  std::uint32_t last_id = 0;
};

constexpr StoreRules kSmallBranches{.capacities = {3, 2}};

LongTermMemory memory_of(const std::vector<Kind>& kinds) {
  LongTermMemory memory;
  for (std::uint32_t id = 0; id < kinds.size(); ++id)
    memory.store(about(id, kinds[id]), {}, {}, 0, kSmallBranches);
  return memory;
}

// Each memory's base and package, in order of subject.
std::string shape_of(const LongTermMemory& memory) {
  std::map<std::uint32_t, Address> addresses;
  for (const MemoryCell& cell : memory.all()) addresses[cell.subject_id] = cell.address;
  std::string shape;
  for (const auto& [id, address] : addresses)
    shape += std::to_string(address.base_id) + "." + std::to_string(address.package_id) + " ";
  return shape;
}

TEST(Forest, FillsPackagesAndBasesToTheirCapacities) {
  using enum Kind;
  EXPECT_EQ(shape_of(memory_of({kEntity, kScene, kEntity, kEntity, kEntity, kScene, kRule})),
            "1.2 1.3 1.2 1.2 4.5 4.6 7.8 ");
}

TEST(Forest, RemovesALeafInEachOfTheThreeCases) {
  using enum Kind;
  LongTermMemory memory = memory_of({kEntity, kEntity, kEntity, kScene, kScene});
  const auto without = [&](Topic topic) {
    memory.remove(*memory.find(topic), kSmallBranches);
    return shape_of(memory);
  };
  EXPECT_EQ(without(about(1)), "1.2 1.2 1.3 1.3 ") << "two siblings: it just goes";
  EXPECT_EQ(without(about(0)), "1.0 1.3 1.3 ") << "a lone leaf takes the parent's place";
  EXPECT_EQ(without(about(2)), "0.3 0.3 ") << "and so does a lone branch";

  memory = memory_of({kEntity, kEntity, kScene, kRule});
  EXPECT_EQ(without(about(3, kRule)), "1.2 1.2 1.3 ") << "a branch left empty goes, and its tree";
  EXPECT_EQ(without(about(2, kScene)), "0.2 0.2 ");
}

TEST(LongTerm, ContentSpillsIntoNewCells) {
  const StoreRules rules{.cell_bytes = 8};
  LongTermMemory memory;
  const std::string text = "a red apple from the north";
  const MemoryCell* cell =
      memory.store(about(1), std::as_bytes(std::span(text)), {0, 1, 1}, 0, rules);
  EXPECT_EQ(memory.cells_used(), 4U);
  EXPECT_TRUE(std::ranges::equal(memory.content(*cell).span(), std::as_bytes(std::span(text))));
  EXPECT_TRUE(memory.rewrite(*cell, std::as_bytes(std::span(text).first(9)), 0, rules));
  EXPECT_EQ(memory.cells_used(), 2U);
  memory.remove(*memory.find(about(1)), rules);
  EXPECT_EQ(memory.cells_used(), 0U);
  EXPECT_TRUE(memory.all().empty());
}

TEST(LongTerm, ARecallKeepsItsTimeInAVeryOldTown) {
  constexpr double kCenturyS = 100 * 365 * 86'400.0 + 0.3;
  LongTermMemory memory;
  const MemoryCell* cell = memory.store(about(1), {}, {kCenturyS, 1, 0.07F}, kCenturyS, {});
  EXPECT_NEAR(cell->trace().recalled_at, kCenturyS, 1e-3);
  memory.recall(*cell, kCenturyS + 90, {});
  EXPECT_NEAR(cell->trace().recalled_at, kCenturyS + 90, 1e-3);
}

TEST(LongTerm, TheWeakestGoesFirst) {
  const StoreRules rules{.cells_max = 3};
  LongTermMemory memory;
  for (std::uint32_t id = 0; id < 3; ++id)
    memory.store(about(id), {}, {id * 10.0, 1, 1}, id * 10.0, rules);
  memory.recall(*memory.find(about(0)), 30, rules);
  memory.store(about(3), {}, {31, 1, 1}, 31, rules);
  EXPECT_EQ(memory.find(about(1)), nullptr);
  for (const std::uint32_t id : {0, 2, 3}) EXPECT_NE(memory.find(about(id)), nullptr);
}

void expect_retrieval_matches(const LongTermMemory& memory, const ReferenceForest& forest,
                              Random& random) {
  const std::map<std::uint64_t, Address> expected = forest.addresses();
  std::map<std::uint64_t, Address> addresses;
  for (const MemoryCell& cell : memory.all()) addresses[cell.topic().key()] = cell.address;
  ASSERT_EQ(addresses, expected);
  const Topic topic = about(random.below(30), static_cast<Kind>(random.below(5)));
  const MemoryCell* found = memory.find(topic);
  EXPECT_EQ(found != nullptr && found->topic() == topic, expected.contains(topic.key()));
  const auto is_of_kind = [&](const MemoryCell& cell) { return cell.kind == topic.kind; };
  EXPECT_TRUE(std::ranges::all_of(memory.of_kind(topic.kind), is_of_kind));
  EXPECT_EQ(memory.of_kind(topic.kind).size(), std::ranges::count_if(memory.all(), is_of_kind));
}

TEST(SlowLongTerm, IndexedRetrievalAgreesWithTheBreadthFirstOracle) {
  std::size_t faded = 0;
  std::size_t times_full = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed, 0, 0);
    const StoreRules rules{{.exponent = 0.5F, .slowing = 1.5F},
                           8 + random.below(80),
                           static_cast<std::uint8_t>(8 + random.below(13)),
                           {static_cast<std::uint8_t>(1 + random.below(6)),
                            static_cast<std::uint8_t>(1 + random.below(5))}};
    LongTermMemory memory;
    ReferenceForest forest{rules.capacities};
    std::map<std::uint64_t, std::vector<std::byte>> contents;
    double now_s = 0;
    for (int step = 0; step < 1500 && !HasFailure(); ++step) {
      now_s += random.below(3);
      const Topic topic = about(random.below(30), static_cast<Kind>(random.below(5)));
      const std::vector content(random.below(kContentBytesMax + 1), static_cast<std::byte>(step));
      std::vector<MemoryCell> before(memory.all().begin(), memory.all().end());
      const MemoryCell* cell = memory.find(topic);
      const std::uint32_t choice = cell == nullptr ? 0 : random.below(4);
      if (choice == 0) {
        ReferenceForest::remove(forest.trees, topic);
        memory.store(topic, content, {now_s, random.between(0.5F, 1), random.between(0.01F, 2)},
                     now_s, rules);
      } else if (choice == 1) {
        memory.rewrite(*cell, content, now_s, rules);
      } else {
        memory.recall(*cell, now_s, rules);
      }
      if (choice <= 1) contents[topic.key()] = content;
      // Those that made room went in order of weakness.
      std::ranges::sort(before, {}, [&](const MemoryCell& each) {
        return std::pair(rules.forgetting.strength(each.trace(), now_s), each.id);
      });
      for (const MemoryCell& each : before) {
        if (memory.find(each.topic()) == nullptr)
          ReferenceForest::remove(forest.trees, each.topic());
      }
      if (choice == 0) forest.add(topic);
      std::vector<Topic> forgotten;
      memory.forget_faded(now_s, rules, forgotten);
      for (const Topic each : forgotten) ReferenceForest::remove(forest.trees, each);
      faded += forgotten.size();
      times_full += memory.cells_used() == rules.cells_max ? 1 : 0;
      ASSERT_LE(memory.cells_used(), rules.cells_max);
      for (const MemoryCell& each : memory.all()) {
        EXPECT_GE(rules.forgetting.strength(each.trace(), now_s),
                  rules.forgetting.threshold - 1e-5);
        EXPECT_TRUE(std::ranges::equal(memory.content(each).span(), contents[each.topic().key()]));
      }
      expect_retrieval_matches(memory, forest, random);
    }
  }
  EXPECT_GT(faded, 500U);
  EXPECT_GT(times_full, 500U);
}

constexpr StoreRules kSmallStore{.cells_max = 24, .cell_bytes = 8, .capacities = {3, 2}};

void churn(LongTermMemory& memory, Random& random, double from_s, int steps) {
  for (int step = 0; step < steps; ++step) {
    const double now_s = from_s + step;
    const Topic topic = about(random.below(30), static_cast<Kind>(random.below(5)));
    const std::vector content(random.below(20), static_cast<std::byte>(step));
    if (const MemoryCell* cell = memory.find(topic)) {
      memory.recall(*cell, now_s, kSmallStore);
    } else {
      memory.store(topic, content, {now_s, 1, random.between(1000, 9000)}, now_s, kSmallStore);
    }
    std::vector<Topic> forgotten;
    memory.forget_faded(now_s, kSmallStore, forgotten);
  }
}

// `damage` may change each address.
LongTermMemory restored(const LongTermMemory& memory, double now_s,
                        const std::function<void(Address&)>& damage = nullptr) {
  LongTermMemory copy;
  copy.begin_restore(memory.cells_used(), memory.last_id(), memory.last_branch_id());
  for (MemoryCell cell : memory.all()) {
    if (damage) damage(cell.address);
    copy.restore(cell, memory.content(cell).span(), now_s, kSmallStore);
  }
  return copy;
}

auto everything_in(const LongTermMemory& memory) {
  std::vector<std::tuple<std::uint32_t, std::uint64_t, double, std::vector<std::byte>, Address>>
      all;
  for (const MemoryCell& cell : memory.all()) {
    const Content content = memory.content(cell);
    all.emplace_back(cell.id, cell.topic().key(), kSmallStore.forgetting.forgotten_at(cell.trace()),
                     std::vector(content.span().begin(), content.span().end()), cell.address);
  }
  return all;
}

TEST(LongTerm, GoesOnFromASaveAsItWouldHave) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed, 0, 0);
    LongTermMemory memory;
    churn(memory, random, 0, 60);
    LongTermMemory copy = restored(memory, 60);
    ASSERT_GT(copy.cells_used(), 0U);
    ASSERT_EQ(everything_in(copy), everything_in(memory));
    Random same = random;
    churn(memory, random, 60, 60);
    churn(copy, same, 60, 60);
    ASSERT_EQ(everything_in(copy), everything_in(memory));
  }
}

TEST(LongTerm, DamagedAddressesLoseNoMemory) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed, 0, 0);
    LongTermMemory memory;
    churn(memory, random, 0, 60);
    LongTermMemory copy = restored(memory, 60, [&](Address& address) {
      for (std::uint32_t* number : {&address.base_id, &address.package_id}) {
        if (random.below(3) == 0) *number = random.below(4);
      }
    });
    Random same = random;
    churn(memory, random, 60, 30);
    churn(copy, same, 60, 30);
    EXPECT_TRUE(std::ranges::equal(copy.all(), memory.all(), {}, &MemoryCell::id, &MemoryCell::id));
  }
}

}  // namespace
}  // namespace townsfolk::memory
