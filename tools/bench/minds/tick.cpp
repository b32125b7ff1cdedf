// The whole tick of a town of 100,000 on one thread, with every feature of minds and with none.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "server/sim/simulation.h"
#include "tools/bench/harness/harness.h"
#include "tools/bench/harness/measures.h"
#include "tools/bench/harness/minds_section.h"
#include "tools/bench/minds/minded_town.h"
#include "tools/bench/minds/stimulus_order.h"

namespace townsfolk::bench {
namespace {

constexpr int kMindedNpcs = 100'000;
constexpr proto::AvatarId kMindedPlayers = 100;
// This is long enough for the first conversations to end, and for memories to form.
constexpr int kSettlingTicks = 30 * proto::kTicksPerSecond;
constexpr int kMindRounds = 10;
// Every NPC glances once in this time.
constexpr int kMindRoundTicks = 2 * proto::kTicksPerSecond;

// Players stand among the people, and there is a bang beside one of them every second.
class BusyTown {
 public:
  BusyTown(const std::string& more, std::int64_t full_detail_npcs_max)
      : town_(load_new_town(kMindedNpcs, more),
              {.threads = 1,
               .full_detail_npcs_max = full_detail_npcs_max,
               .phase_ended = [this](sim::Phase phase) { end(phase); }}) {
    const proto::Truth truth = town_.truth();
    std::vector<proto::Command> joins;
    for (proto::AvatarId id = 1; id <= kMindedPlayers; ++id) {
      players_.push_back(truth[(id - 1) * truth.size() / kMindedPlayers].position);
      joins.emplace_back(
          proto::PlaceAvatar{.avatar = id, .position = players_.back(), .view_range_m = 50});
    }
    town_.tick(std::move(joins));
    for (int tick = 0; tick < kSettlingTicks; ++tick) advance();
    phases_ms_ = {};
  }

  void run_round() {
    for (int tick = 0; tick < kMindRoundTicks; ++tick) advance();
    walking_share_ = std::min(walking_share_, 1.0 * town_.counters().crowd.walking / kMindedNpcs);
  }

  double tick_ms() const {
    return per_tick(std::accumulate(phases_ms_.begin(), phases_ms_.end(), 0.0));
  }

  void describe(Report& report, const std::string& name) const {
    std::string phases = "ms:";
    for (std::size_t phase = 0; phase < phases_ms_.size(); ++phase) {
      phases += fmt::format(" {} {:.2f}", sim::kPhaseNames[phase], per_tick(phases_ms_[phase]));
    }
    report.note(name + ".tick", tick_ms(), phases);
    for (const sim::Metric& measure : town_.counters().measures) {
      if (measure.value > 0) {
        report.note(fmt::format("{}.{}", name, measure.name), measure.value, measure.label.value);
      }
    }
    report.at_least(name + ".walking_share", walking_share_, 0.5);
  }

 private:
  static double per_tick(double ms) { return ms / (kMindRounds * kMindRoundTicks); }

  void advance() {
    std::vector<proto::Command> commands;
    const proto::Tick tick = town_.current_tick();
    if (town_.world().minds && tick % proto::kTicksPerSecond == 0) {
      commands.emplace_back(
          stimulus_order("bang", players_[tick / proto::kTicksPerSecond % players_.size()]));
    }
    last_ms_ = processor_ms();
    town_.tick(std::move(commands));
  }

  void end(sim::Phase phase) {
    const double now_ms = processor_ms();
    phases_ms_[static_cast<std::size_t>(phase)] += now_ms - std::exchange(last_ms_, now_ms);
  }

  double last_ms_ = 0;
  std::array<double, sim::kPhaseNames.size()> phases_ms_{};
  double walking_share_ = 1;
  std::vector<glm::vec3> players_;
  sim::Simulation town_;
};

void compare_towns(Report& report, const std::string& name, std::int64_t full_detail_npcs_max) {
  BusyTown off("", full_detail_npcs_max);
  BusyTown on(kMindsSection, full_detail_npcs_max);
  for (int round = 0; round < kMindRounds; ++round) {
    off.run_round();
    on.run_round();
  }
  off.describe(report, name + ".off");
  on.describe(report, name + ".on");
  report.at_most(name + ".on_vs_off", on.tick_ms() / off.tick_ms(), 2);
}

// The town runs as it would in a server, at full detail only near the players.
void measure_usual_tick(Report& report) {
  compare_towns(report, "tick", sim::Options().full_detail_npcs_max);
}
void measure_full_tick(Report& report) { compare_towns(report, "full_detail", world::kNpcsMax); }

const Part kUsualTick("tick", measure_usual_tick);
const Part kFullTick("full_detail", measure_full_tick);

}  // namespace
}  // namespace townsfolk::bench
