#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "aoi/interest.h"
#include "base/random.h"
#include "tests/aoi/brute_force.h"

namespace townsfolk::aoi {
namespace {

// Each chance applies to each body in each step.
struct Scenario {
  const char* name;
  Bounds bounds = {-100, -60, 70, 110};
  std::uint32_t entities = 600;
  std::uint32_t observers = 40;
  int steps = 40;
  float hysteresis_m = 0;
  float max_range_m = 40;
  // Positions and ranges are multiples of this, which makes ties common.
  float lattice_m = 1.0F / 512;
  // Bodies appear within this of the middle.
  float spread_m = 1e6;
  float pace_m = 0.5;
  float move_chance = 1;
  // The chance of each of these: a teleport, a removal, a reused index and a new range.
  float upset_chance = 0.01;
  // Steps 10 to 19 of every 20 have no observers.
  bool observers_pause = false;
  bool bulk = false;
};

void PrintTo(const Scenario& scenario, std::ostream* out) { *out << scenario.name; }

struct Action {
  enum Kind { kSet, kRemove } kind;
  bool observer;
  std::uint32_t index;
  float x = 0;
  float z = 0;
  float range_m = 0;
};

struct Turn {
  std::vector<Action> actions;
  std::vector<Event> events;
  std::uint32_t watched = 0;
  std::vector<std::uint32_t> view;
};

// Generates a scenario's steps, and gets their expected events from BruteForce.
class StepGenerator {
 public:
  StepGenerator(const Scenario& scenario, std::uint64_t seed)
      : scenario_(scenario),
        random_(seed, 0, purpose(scenario.name)),
        oracle_(scenario.entities, scenario.observers, scenario.hysteresis_m) {
    for (std::uint32_t i = 0; i < scenario.entities; ++i)
      bodies_.push_back({Action::kRemove, false, i});
    for (std::uint32_t i = 0; i < scenario.observers; ++i)
      bodies_.push_back({Action::kRemove, true, i});
  }

  std::vector<Turn> write() {
    std::vector<Turn> turns(scenario_.steps);
    for (int step = 0; step < scenario_.steps; ++step) {
      Turn& turn = turns[step];
      for (Action& body : bodies_) act(body, step, turn.actions);
      for (const Action& action : turn.actions) tell_oracle(action);
      turn.events = oracle_.step();
      turn.watched = random_.below(scenario_.observers);
      turn.view = oracle_.view(turn.watched);
    }
    return turns;
  }

 private:
  bool chance(float probability) { return random_.unit() < probability; }
  float snap(float metres) const {
    return std::round(metres / scenario_.lattice_m) * scenario_.lattice_m;
  }
  float near(float centre, float reach_m, float min, float max) {
    const float place =
        random_.between(std::max(min, centre - reach_m), std::min(max, centre + reach_m));
    return std::clamp(snap(place), min, max);
  }
  void move(Action& body, float x, float z, float reach_m) {
    const Bounds& bounds = scenario_.bounds;
    body.kind = Action::kSet;
    body.x = near(x, reach_m, bounds.min_x, bounds.max_x);
    body.z = near(z, reach_m, bounds.min_z, bounds.max_z);
  }
  void teleport(Action& body) {
    const Bounds& bounds = scenario_.bounds;
    move(body, (bounds.min_x + bounds.max_x) / 2, (bounds.min_z + bounds.max_z) / 2,
         scenario_.spread_m);
  }

  void act(Action& body, int step, std::vector<Action>& actions) {
    const float upset = scenario_.upset_chance;
    const bool paused = body.observer && scenario_.observers_pause && step % 20 >= 10;
    const Action removal{Action::kRemove, body.observer, body.index};
    if (body.kind == Action::kRemove) {
      if (paused || !chance(step == 0 ? 0.8F : 0.3F)) return;
      teleport(body);
      body.range_m = snap(random_.between(0, scenario_.max_range_m));
      actions.push_back(body);
      return;
    }
    if (paused || chance(upset)) {
      actions.push_back(body = removal);
      return;
    }
    const Action before = body;
    const bool reused = chance(upset);
    if (reused) actions.push_back(removal);
    if (chance(scenario_.move_chance)) move(body, body.x, body.z, scenario_.pace_m);
    if (chance(upset)) teleport(body);
    if (chance(upset)) body.range_m = near(body.range_m, chance(0.5) ? 0.5F : 20, 0, kMaxRangeM);
    if (reused || body.x != before.x || body.z != before.z || body.range_m != before.range_m) {
      actions.push_back(body);
    }
  }

  void tell_oracle(const Action& action) {
    if (action.kind == Action::kRemove) {
      action.observer ? oracle_.remove_observer(action.index) : oracle_.remove_entity(action.index);
    } else if (action.observer) {
      oracle_.set_observer(action.index, action.x, action.z, action.range_m);
    } else {
      oracle_.set_entity(action.index, action.x, action.z);
    }
  }

  Scenario scenario_;
  Random random_;
  BruteForce oracle_;
  std::vector<Action> bodies_;
};

// Sets the run of consecutive indices that `actions` begins with, and returns its length.
std::size_t set_in_bulk(Interest& interest, std::span<const Action> actions) {
  const Action& first = actions.front();
  std::vector<float> x, z, range_m;
  for (const Action& action : actions) {
    if (action.kind != Action::kSet || action.observer != first.observer ||
        action.index != first.index + x.size()) {
      break;
    }
    x.push_back(action.x);
    z.push_back(action.z);
    range_m.push_back(action.range_m);
  }
  const Refusals refusals = first.observer ? interest.set_observers(first.index, x, z, range_m)
                                           : interest.set_entities(first.index, x, z);
  EXPECT_EQ(refusals.count, 0U);
  return x.size();
}

void perform(Interest& interest, std::span<const Action> actions, bool bulk) {
  for (std::size_t at = 0; at < actions.size(); ++at) {
    const Action& action = actions[at];
    if (action.kind == Action::kRemove) {
      action.observer ? interest.remove_observer(action.index)
                      : interest.remove_entity(action.index);
    } else if (bulk) {
      at += set_in_bulk(interest, actions.subspan(at)) - 1;
    } else {
      ASSERT_EQ(action.observer
                    ? interest.set_observer(action.index, action.x, action.z, action.range_m)
                    : interest.set_entity(action.index, action.x, action.z),
                Refusal::kNone);
    }
  }
}

void expect_replay(const Scenario& scenario, const std::vector<Turn>& turns) {
  Interest interest = *Interest::create({scenario.bounds, scenario.hysteresis_m});
  for (std::size_t step = 0; step < turns.size(); ++step) {
    const Turn& turn = turns[step];
    perform(interest, turn.actions, scenario.bulk);
    const std::span<const Event> events = interest.step();
    const auto [got, wanted] = std::ranges::mismatch(events, turn.events);
    ASSERT_TRUE(got == events.end() && wanted == turn.events.end())
        << "step " << step << ": got "
        << (got == events.end() ? "nothing" : testing::PrintToString(*got)) << ", wanted "
        << (wanted == turn.events.end() ? "nothing" : testing::PrintToString(*wanted));
    ASSERT_EQ(interest.view(turn.watched), turn.view) << "step " << step;
  }
}

void expect_brute_force(const Scenario& scenario, std::uint64_t seed,
                        std::initializer_list<int> thread_counts) {
  const std::vector<Turn> turns = StepGenerator(scenario, seed).write();
  std::size_t later_events = 0;
  for (const Turn& turn : std::span(turns).subspan(1)) later_events += turn.events.size();
  ASSERT_GT(later_events, 50U) << "the scenario tests too little";

  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 4);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const int threads : thread_counts) {
      SCOPED_TRACE(testing::Message()
                   << hwy::TargetName(target) << ", " << threads << " threads, seed " << seed);
      tbb::task_arena(threads).execute([&] { expect_replay(scenario, turns); });
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

const Scenario kSmallScenarios[] = {
    {.name = "Walking"},
    {.name = "WalkingInBulk", .bulk = true},
    {.name = "WithHysteresis", .hysteresis_m = 1},
    {.name = "RunningPastTheStride", .hysteresis_m = 0.25, .pace_m = 3},
    {.name = "OnALattice", .bounds = {-34, -34, 0, 0}, .max_range_m = 6, .lattice_m = 0.5},
    {.name = "TinyRanges", .bounds = {0, 0, 36, 6}, .max_range_m = 1.25, .lattice_m = 0.125},
    {.name = "FewMoving", .entities = 3000, .move_chance = 0.008, .upset_chance = 0.001},
    {.name = "FewMovingInACrowd",
     .entities = 3000,
     .hysteresis_m = 0.5,
     .max_range_m = 3,
     .lattice_m = 0.25,
     .spread_m = 4,
     .move_chance = 0.008,
     .upset_chance = 0.001},
    {.name = "BurstingFromOnePoint",
     .entities = 3000,
     .steps = 12,
     .max_range_m = 1.5,
     .spread_m = 0,
     .upset_chance = 0.03},
    {.name = "HeavyChurn", .hysteresis_m = 2, .upset_chance = 0.25, .bulk = true},
    {.name = "ObserversComeAndGo", .steps = 50, .hysteresis_m = 1, .observers_pause = true},
    {.name = "TheLargestWorld",
     .bounds = {-kMaxCoordinateM, kMaxCoordinateM - kMaxExtentM, kMaxExtentM - kMaxCoordinateM,
                kMaxCoordinateM},
     .steps = 15,
     .hysteresis_m = kMaxHysteresisM,
     .max_range_m = kMaxRangeM,
     .pace_m = 200,
     .bulk = true},
    {.name = "AWorldWithNoWidth", .bounds = {5, -90, 5, 90}},
};

// Enough work that the steps are shared between threads.
const Scenario kLargeScenarios[] = {
    {.name = "Town",
     .bounds = {-300, -300, 300, 300},
     .entities = 40'000,
     .observers = 150,
     .steps = 8,
     .hysteresis_m = 1,
     .bulk = true},
    {.name = "EveryoneObserves",
     .bounds = {-150, -150, 150, 150},
     .entities = 1'500,
     .observers = 10'000,
     .steps = 6,
     .max_range_m = 12},
    {.name = "QuietTown",
     .bounds = {-300, -300, 300, 300},
     .entities = 80'000,
     .observers = 60,
     .steps = 8,
     .move_chance = 0.01,
     .upset_chance = 0.001},
};

class AgainstBruteForce : public testing::TestWithParam<Scenario> {};

TEST_P(AgainstBruteForce, AtEveryVectorWidth) { expect_brute_force(GetParam(), 1, {1}); }

TEST(SlowSeeds, AgreeWithBruteForce) {
  for (const Scenario& scenario : kSmallScenarios) {
    SCOPED_TRACE(scenario.name);
    for (std::uint64_t seed = 2; seed < 8; ++seed) expect_brute_force(scenario, seed, {1});
  }
}

TEST(Threads, AgreeWithBruteForce) {
  expect_brute_force({.name = "Threads",
                      .bounds = {-200, -200, 200, 200},
                      .entities = 30'000,
                      .observers = 100,
                      .steps = 3,
                      .max_range_m = 15},
                     1, {4});
}

TEST(SlowThreads, AgreeWithBruteForceAtEveryCountAndVectorWidth) {
  for (const Scenario& scenario : kLargeScenarios) {
    SCOPED_TRACE(scenario.name);
    expect_brute_force(scenario, 1, {1, 2, 4});
  }
}

INSTANTIATE_TEST_SUITE_P(Interest, AgainstBruteForce, testing::ValuesIn(kSmallScenarios),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace townsfolk::aoi
