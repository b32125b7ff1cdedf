#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <vector>

#include "aoi/interest.h"
#include "tools/bench/aoi/trial.h"
#include "tools/bench/harness/harness.h"
#include "tools/bench/harness/measures.h"

// Times steps other than everybody walking. None has a target, and no call is refused.
namespace townsfolk::bench {
namespace {

constexpr int kTimedSteps = 41;

aoi::Interest interest_for(const Walkers& walkers) {
  return *aoi::Interest::create({{0, 0, walkers.side_m, walkers.side_m}});
}

void place_entity(aoi::Interest& interest, const Walkers& walkers, std::uint32_t index,
                  std::uint32_t walker) {
  static_cast<void>(interest.set_entity(index, walkers.x[walker], walkers.z[walker]));
}

void place_everyone(aoi::Interest& interest, const Walkers& walkers) {
  static_cast<void>(interest.set_entities(0, walkers.x, walkers.z));
}

void place_observers(aoi::Interest& interest, const Walkers& walkers) {
  for (std::uint32_t id = 0; id < walkers.workload.observers; ++id) {
    static_cast<void>(
        interest.set_observer(id, walkers.x[id], walkers.z[id], walkers.workload.range_m));
  }
}

// Times `change(interest, walkers, step)` together with the step after it.
template <typename Change>
double median_step_ms(const InterestWorkload& workload, Change change) {
  Walkers walkers(workload);
  aoi::Interest interest = interest_for(walkers);
  place_observers(interest, walkers);
  std::vector<double> times_ms;
  for (std::uint32_t step = 0; step < kTimedSteps; ++step) {
    walkers.advance();
    times_ms.push_back(time_ms([&] {
      change(interest, walkers, step);
      interest.step();
    }));
  }
  return median_of(times_ms);
}

void move_a_hundred(aoi::Interest& interest, const Walkers& walkers, std::uint32_t step) {
  if (step == 0) return place_everyone(interest, walkers);
  for (std::uint32_t id = 0; id < walkers.x.size(); id += 1000) {
    place_entity(interest, walkers, id, id);
  }
}

// The walkers use a tenth of a million indices. In each step 2,000 are removed, and the previous
// 2,000 return.
void churn_sparse_indices(aoi::Interest& interest, const Walkers& walkers, std::uint32_t step) {
  for (std::uint32_t id = 0; id < walkers.x.size(); ++id) {
    id % 50 == step ? interest.remove_entity(10 * id)
                    : place_entity(interest, walkers, 10 * id, id);
  }
  place_observers(interest, walkers);
}

double first_step_ms() {
  const Walkers walkers({});
  aoi::Interest interest = interest_for(walkers);
  return time_ms([&] {
    place_everyone(interest, walkers);
    place_observers(interest, walkers);
    interest.step();
  });
}

// The slowest step of 10,000 entities that walk away from one point, in view of an observer.
double burst_ms() {
  constexpr std::uint32_t kCrowd = 10'000;
  aoi::Interest interest = *aoi::Interest::create({{-100, -100, 100, 100}});
  static_cast<void>(interest.set_observer(0, 0, 0, 0.5));
  double slowest_ms = 0;
  for (int step = 0; step < kTimedSteps; ++step) {
    Random random(1, 0, purpose("burst"));
    for (std::uint32_t id = 0; id < kCrowd; ++id) {
      const float x = random.between(-0.07F, 0.07F) * step;
      static_cast<void>(interest.set_entity(id, x, random.between(-0.07F, 0.07F) * step));
    }
    const double ms = time_ms([&] { interest.step(); });
    if (step > 0) slowest_ms = std::max(slowest_ms, ms);
  }
  return slowest_ms;
}

void measure_unusual_steps(Report& report) {
  const auto move_all = [](aoi::Interest& interest, const Walkers& walkers, std::uint32_t) {
    place_everyone(interest, walkers);
  };
  tbb::task_arena(1).execute([&] {
    report.note("no_observers_ms", median_step_ms({.observers = 0}, move_all), "ms a tick");
    report.note("hundred_moving_ms", median_step_ms({}, move_a_hundred), "ms a tick");
    report.note("sparse_churn_ms", median_step_ms({}, churn_sparse_indices), "ms a tick");
    report.note("first_step_ms", first_step_ms(), "ms");
    report.note("burst_ms", burst_ms(), "ms");
  });
}

const Part kUnusualStepsPart("unusual_steps", measure_unusual_steps);

}  // namespace
}  // namespace townsfolk::bench
