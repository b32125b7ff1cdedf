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

// A base in square brackets, a package in round ones, and a leaf by its number.
std::string shape_of(const Forest& forest, Forest::Node node) {
  if (Forest::is_leaf(node)) return std::to_string(node);
  std::vector<std::string> children;
  for (auto child = forest.branch(node).first_child; child != Forest::kNone;
       child = forest.next_sibling(child)) {
    EXPECT_EQ(forest.parent(child), node);
    children.push_back(shape_of(forest, child));
  }
  EXPECT_EQ(children.size(), forest.branch(node).child_count);
  EXPECT_FALSE(children.empty());
  std::string inside;
  for (std::size_t left = children.size(); left > 0; --left) {
    inside += (inside.empty() ? "" : " ") + children[left - 1];
  }
  const bool is_base = forest.branch(node).kind == Forest::kBase;
  return std::string(1, is_base ? '[' : '(') + inside + (is_base ? ']' : ')');
}

std::string shape_of(const Forest& forest) {
  std::string all;
  for (const Forest::Tree& tree : forest.trees())
    all += (all.empty() ? "" : " ") + shape_of(forest, tree.root);
  return all;
}

Forest forest_of(const std::vector<Kind>& kinds) {
  Forest forest;
  for (std::size_t leaf = 0; leaf < kinds.size(); ++leaf)
    forest.add_leaf(leaf, kinds[leaf], {3, 2});
  return forest;
}

TEST(Forest, FillsPackagesAndBasesToTheirCapacities) {
  using enum Kind;
  EXPECT_EQ(shape_of(forest_of({kEntity, kScene, kEntity, kEntity, kEntity, kScene, kRule})),
            "[(0 2 3) (1)] [(4) (5)] [(6)]");
}

TEST(Forest, RemovesALeafInEachOfTheThreeCases) {
  using enum Kind;
  Forest forest = forest_of({kEntity, kEntity, kEntity, kScene, kScene});
  forest.remove_leaf(1);
  EXPECT_EQ(shape_of(forest), "[(0 2) (3 4)]") << "two siblings: it just goes";
  forest.remove_leaf(0);
  EXPECT_EQ(shape_of(forest), "[2 (3 4)]") << "a lone leaf takes the parent's place";
  forest.remove_leaf(2);
  EXPECT_EQ(shape_of(forest), "(3 4)") << "and so does a lone branch";

  forest = forest_of({kEntity, kEntity, kScene, kRule});
  forest.remove_leaf(3);
  EXPECT_EQ(shape_of(forest), "[(0 1) (2)]") << "a branch left empty goes, and its tree";
  forest.remove_leaf(2);
  EXPECT_EQ(shape_of(forest), "(0 1)");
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
  memory.remove(*memory.find(about(1)));
  EXPECT_EQ(memory.cells_used(), 0U);
  EXPECT_TRUE(memory.forest().trees().empty());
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

// The reference retrieval: every leaf of every tree, breadth first, with no index.
std::vector<Forest::Node> leaves_of(const Forest& forest) {
  std::vector<Forest::Node> queue;
  for (const Forest::Tree& tree : forest.trees()) queue.push_back(tree.root);
  for (std::size_t head = 0; head < queue.size(); ++head) {
    if (Forest::is_leaf(queue[head])) continue;
    for (auto child = forest.branch(queue[head]).first_child; child != Forest::kNone;
         child = forest.next_sibling(child)) {
      queue.push_back(child);
    }
  }
  std::erase_if(queue, [](Forest::Node node) { return !Forest::is_leaf(node); });
  return queue;
}

void expect_indexes_match_the_forest(const LongTermMemory& memory, Random& random) {
  std::vector<const MemoryCell*> all;
  memory.for_each([&](const MemoryCell& cell) { all.push_back(&cell); });
  ASSERT_EQ(all.empty(), memory.forest().trees().empty());
  if (all.empty()) return;
  // A leaf is the index of its cell.
  const MemoryCell* cells = all.front() - memory.leaf_of(*all.front());
  const Topic topic = about(random.below(30), static_cast<Kind>(random.below(5)));
  const MemoryCell* on_topic = nullptr;
  std::vector<const MemoryCell*> of_kind;
  std::vector<const MemoryCell*> in_forest;
  for (const Forest::Node leaf : leaves_of(memory.forest())) {
    const MemoryCell& cell = cells[leaf];
    if (cell.is_spill) continue;
    in_forest.push_back(&cell);
    if (cell.kind == topic.kind) of_kind.push_back(&cell);
    if (cell.topic() == topic) on_topic = &cell;
  }
  EXPECT_EQ(memory.find(topic), on_topic);
  std::vector<const MemoryCell*> indexed;
  memory.for_each_of(topic.kind, [&](const MemoryCell& cell) { indexed.push_back(&cell); });
  EXPECT_TRUE(std::ranges::is_permutation(indexed, of_kind));
  EXPECT_TRUE(std::ranges::is_permutation(all, in_forest));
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
    std::map<std::uint64_t, std::vector<std::byte>> contents;
    double now_s = 0;
    for (int step = 0; step < 1500 && !HasFailure(); ++step) {
      now_s += random.below(3);
      const Topic topic = about(random.below(30), static_cast<Kind>(random.below(5)));
      const std::vector content(random.below(kContentBytesMax + 1), static_cast<std::byte>(step));
      const MemoryCell* cell = memory.find(topic);
      const std::uint32_t choice = random.below(4);
      if (cell == nullptr || choice == 0) {
        memory.store(topic, content, {now_s, random.between(0.5F, 1), random.between(0.01F, 2)},
                     now_s, rules);
        contents[topic.key()] = content;
      } else if (choice == 1) {
        memory.rewrite(*cell, content, now_s, rules);
        contents[topic.key()] = content;
      } else {
        memory.recall(*cell, now_s, rules);
      }
      std::vector<Topic> forgotten;
      memory.forget_faded(now_s, forgotten);
      faded += forgotten.size();
      times_full += memory.cells_used() == rules.cells_max ? 1 : 0;
      ASSERT_LE(memory.cells_used(), rules.cells_max);
      memory.for_each([&](const MemoryCell& each) {
        EXPECT_GE(rules.forgetting.strength(each.trace, now_s), rules.forgetting.threshold - 1e-5);
        EXPECT_TRUE(std::ranges::equal(memory.content(each).span(), contents[each.topic().key()]));
      });
      EXPECT_TRUE(std::ranges::is_sorted(memory.forest().trees(), {}, &Forest::Tree::order));
      if (step % 20 == 0) shape_of(memory.forest());
      expect_indexes_match_the_forest(memory, random);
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
    memory.forget_faded(now_s, forgotten);
  }
}

std::vector<Forest::Address> addresses_of(const LongTermMemory& memory, const MemoryCell& cell) {
  std::vector<Forest::Address> addresses;
  memory.for_each_address(cell, [&](Forest::Address address) { addresses.push_back(address); });
  return addresses;
}

// `damage` may change each address.
LongTermMemory restored(const LongTermMemory& memory, double now_s,
                        const std::function<void(Forest::Address&)>& damage = nullptr) {
  LongTermMemory copy;
  copy.begin_restore(memory.cells_used(), memory.last_id(), memory.forest().last_id());
  memory.for_each([&](const MemoryCell& cell) {
    std::vector<Forest::Address> addresses = addresses_of(memory, cell);
    if (damage) std::ranges::for_each(addresses, damage);
    copy.restore(cell, memory.content(cell).span(), addresses, now_s, kSmallStore);
  });
  return copy;
}

auto everything_in(const LongTermMemory& memory) {
  std::vector<std::tuple<std::uint32_t, std::uint64_t, double, std::vector<std::byte>,
                         std::vector<Forest::Address>>>
      all;
  memory.for_each([&](const MemoryCell& cell) {
    const Content content = memory.content(cell);
    all.emplace_back(cell.id, cell.topic().key(), cell.forgotten_at_s(),
                     std::vector(content.span().begin(), content.span().end()),
                     addresses_of(memory, cell));
  });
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
    expect_indexes_match_the_forest(copy, random);
    Random same = random;
    churn(memory, random, 60, 60);
    churn(copy, same, 60, 60);
    ASSERT_EQ(everything_in(copy), everything_in(memory));
  }
}

TEST(LongTerm, DamagedAddressesStillGiveASoundForest) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed, 0, 0);
    LongTermMemory memory;
    churn(memory, random, 0, 60);
    LongTermMemory copy = restored(memory, 60, [&](Forest::Address& address) {
      for (std::uint32_t* number : {&address.tree, &address.base_id, &address.package_id}) {
        if (random.below(3) == 0) *number = random.below(4);
      }
    });
    EXPECT_EQ(copy.cells_used(), memory.cells_used());
    shape_of(copy.forest());
    expect_indexes_match_the_forest(copy, random);
    churn(copy, random, 60, 30);
    shape_of(copy.forest());
    expect_indexes_match_the_forest(copy, random);
  }
}

}  // namespace
}  // namespace townsfolk::memory
