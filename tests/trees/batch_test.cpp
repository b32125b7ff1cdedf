#include "tests/trees/stage.h"

namespace townsfolk::test {
namespace {

// NPCs who start at different points of one tree, and all that each has done.
class Troupe : public behaviour::Host {
 public:
  static constexpr std::size_t kNpcs = 150;

  explicit Troupe(Stage& stage) : runner(stage.program(), *this, 1) {
    const std::span<const std::byte> initial = stage.program().initial_attributes();
    for (std::size_t npc = 0; npc < kNpcs; ++npc) {
      states[npc] = stage.state();
      attributes[npc].assign(initial.begin(), initial.end());
      stage.program().write_attribute(attributes[npc].data(), "n",
                                      behaviour::Value::of_integer(npc * 7 % 23));
      instances.push_back({stage.tree(), states[npc].data(), attributes[npc].data(), npc});
    }
  }

  void select(std::uint64_t npc) override { selected_ = npc; }
  void play(behaviour::Symbol animation) override { deeds[selected_].push_back(animation); }
  void say(behaviour::Symbol line) override { deeds[selected_].push_back(line); }

  behaviour::Runner runner;
  std::vector<behaviour::Instance> instances;
  std::vector<std::vector<std::byte>> states{kNpcs};
  std::vector<std::vector<std::byte>> attributes{kNpcs};
  std::vector<std::vector<behaviour::Symbol>> deeds{kNpcs};

 private:
  std::uint64_t selected_ = 0;
};

TEST(Batches, DoExactlyWhatSingleTicksDo) {
  const char* const worker = R"({loop: {selector: [
      [if: $n > 20, play: a, wait: [50ms, 300ms], set: $n = 0],
      [if: $x > 4, say: b, set: $x = 0],
      [set: $n = $n + 3, set: $x = $x + 1.5, play: c]]}})";
  for (const char* tree : {
           worker,
           "[set: $n = $n - 1, play: a, if: $n > 5, play: b, if: chance(0.5), wait_ticks: 3]",
           "[set: $x = $n, set: $x = 1e38 / $x, set: $x = $x * 100, play: a]",
           "[if: $n < 9, play: a, end: success]",
           "{loop: [play: a, {wait: 100ms, before: {if: $n < 9, phase: update}}, say: b]}",
       }) {
    Stage stage("attributes: {n: {type: int}, x: 0}\n" + Stage::world_of(tree));
    ASSERT_EQ(stage.problems(), "");
    Troupe together(stage);
    Troupe apart(stage);
    std::vector<behaviour::TickResult> outcomes(Troupe::kNpcs);
    for (std::int64_t tick = 1; tick < 40; ++tick) {
      together.runner.set_time(tick);
      apart.runner.set_time(tick);
      together.runner.tick_all(together.instances, outcomes);
      for (std::size_t npc = 0; npc < Troupe::kNpcs; ++npc) {
        apart.select(npc);
        const behaviour::TickResult alone = apart.runner.tick(apart.instances[npc]);
        const behaviour::TickResult& batched = outcomes[npc];
        ASSERT_TRUE(std::tie(alone.wake_tick, alone.status, alone.signals, alone.fault) ==
                    std::tie(batched.wake_tick, batched.status, batched.signals, batched.fault))
            << tree;
      }
      ASSERT_TRUE(together.states == apart.states && together.attributes == apart.attributes)
          << tree;
    }
    EXPECT_EQ(together.deeds, apart.deeds) << tree;
  }
}

}  // namespace
}  // namespace townsfolk::test
