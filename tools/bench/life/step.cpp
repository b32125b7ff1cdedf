// The whole tick of schooling fish on one thread, against that of walkers and of fewer fish.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tools/bench/harness/harness.h"
#include "tools/bench/harness/measures.h"
#include "tools/bench/life_runs/runs.h"

namespace townsfolk::bench {
namespace {

// Long enough for schools to form.
constexpr int kSchoolingTicks = 400;
constexpr int kLifeRounds = 9;
// One second, so that every creature thinks once in each round.
constexpr int kLifeRoundTicks = 20;

// A fish to each square metre of a sea 5 m deep. Their lives are long, so nearly all of them
// school.
std::string sea_world(int fish) {
  const double side_m = std::ceil(std::sqrt(fish));
  return fmt::format(R"(
map: {{size: [{1}, {1}]}}
habitats: [{{name: sea, at: [{2}, {2}], size: [{1}, {1}], heights: [-5, 0]}}]
species:
  - {{name: herring, lives_in: sea, count: {0}, cap: {0}, lifespan: 100d, mating: {{libido: 0.99}}}}
)",
                     fish, side_m, side_m / 2);
}

// Open ground, with a walker to each 10 m², who each cross it from spot to spot.
std::string field_world(int walkers) {
  const double side_m = 2 * std::ceil(std::sqrt(10.0 * walkers / std::numbers::pi));
  return fmt::format(R"(
map: {{size: [{1}, {1}]}}
templates: {{walk: {{loop: {{go: spot}}}}}}
places: [{{name: field, at: [{2}, {2}], radius: {2}}}]
people: [{{role: walker, count: {0}, schedule: [{{at: "00:00", go: field, do: walk}}]}}]
)",
                     walkers, side_m, side_m / 2);
}

class TimedTown {
 public:
  TimedTown(const std::string& text, int warm_up_ticks)
      : town_(load_world_text(text), {.threads = 1,
                                      .full_detail_npcs_max = world::kNpcsMax,
                                      .phase_ended = [this](sim::Phase phase) { end(phase); }}) {
    for (int tick = 0; tick < warm_up_ticks; ++tick) town_.tick();
  }

  void run_round() {
    move_ms_ = 0;
    const double start_ms = processor_ms();
    for (int tick = 0; tick < kLifeRoundTicks; ++tick) anchors_ += town_.tick().anchors.size();
    ticks_ms_.push_back(processor_ms() - start_ms);
    moves_ms_.push_back(move_ms_);
  }

  double tick_ms() const { return median_of(ticks_ms_) / kLifeRoundTicks; }
  double move_ms() const { return median_of(moves_ms_) / kLifeRoundTicks; }
  double anchors_per_s() const { return static_cast<double>(anchors_) / kLifeRounds; }
  const sim::Simulation& town() const { return town_; }

 private:
  void end(sim::Phase phase) {
    if (phase == sim::Phase::kDecide) move_ms_ -= processor_ms();
    if (phase == sim::Phase::kMove) move_ms_ += processor_ms();
  }

  double move_ms_ = 0;
  std::vector<double> ticks_ms_;
  std::vector<double> moves_ms_;
  std::size_t anchors_ = 0;
  sim::Simulation town_;
};

// Shows that the fish do school: how many follow that template, and how close their neighbours are.
void describe_schools(Report& report, const sim::Simulation& town) {
  constexpr std::size_t kSampled = 200;
  const proto::Truth truth = town.truth();
  const std::vector<std::string>& templates = town.world().templates;
  const auto school =
      world::activity_id(std::ranges::find(templates, "school") - templates.begin());
  const auto schooling = std::ranges::count(truth, school, &proto::TrueNpc::activity);
  double neighbours = 0;
  for (std::size_t i = 0; i < kSampled; ++i) {
    const glm::vec3 here = truth[i * truth.size() / kSampled].position;
    for (const proto::TrueNpc& other : truth)
      neighbours += glm::distance(here, other.position) <= 1 ? 1 : 0;
  }
  report.note("schooling", static_cast<double>(schooling), fmt::format("of {}", truth.size()));
  report.note("neighbours", neighbours / kSampled - 1, "within 1 m, where chance gives 0.7");
}

void take_turns(std::initializer_list<TimedTown*> timed_towns) {
  for (int round = 0; round < kLifeRounds; ++round) {
    for (TimedTown* timed_town : timed_towns) timed_town->run_round();
  }
}

void measure_step(Report& report) {
  constexpr int kBodies = 50'000;
  TimedTown fish(sea_world(kBodies), kSchoolingTicks);
  TimedTown few_fish(sea_world(kBodies / 10), kSchoolingTicks);
  TimedTown walkers(field_world(kBodies), kSchoolingTicks / 4);
  take_turns({&fish, &few_fish, &walkers});
  describe_schools(report, fish.town());
  describe_schools(report, few_fish.town());
  report.note("walking", walkers.town().counters().crowd.walking, "of 50000");
  report.note("fish_tick", fish.tick_ms(), "ms");
  report.note("fish_move", fish.move_ms(), "ms");
  report.note("fish_anchors", fish.anchors_per_s() / kBodies, "a second each");
  report.note("walkers_tick", walkers.tick_ms(), "ms");
  report.note("walkers_move", walkers.move_ms(), "ms");
  report.note("5000_fish_tick", few_fish.tick_ms(), "ms");
  report.at_most("tick_vs_walkers", fish.tick_ms() / walkers.tick_ms(), 2);
  report.at_most("move_vs_walkers", fish.move_ms() / walkers.move_ms(), 2);
  report.at_most("50000_fish_vs_5000", fish.tick_ms() / few_fish.tick_ms(), 12);
}

void measure_half_million(Report& report) {
  TimedTown fish(sea_world(50'000), kSchoolingTicks);
  TimedTown many_fish(sea_world(500'000), kSchoolingTicks);
  take_turns({&fish, &many_fish});
  describe_schools(report, many_fish.town());
  report.note("50000_fish_tick", fish.tick_ms(), "ms");
  report.note("500000_fish_tick", many_fish.tick_ms(), "ms");
  report.at_most("500000_fish_vs_50000", many_fish.tick_ms() / fish.tick_ms(), 12);
}

const Part kStep("step", measure_step);
const Part kHalfMillion("half_million", measure_half_million);

}  // namespace
}  // namespace townsfolk::bench
