#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "server/host/instance/store.h"

namespace townsfolk::host {

inline constexpr std::uint32_t kSpeedMax = 60;

inline std::uint32_t ticks_per_round(Pace pace) { return pace.paused ? 0 : pace.speed; }

// Makes or restores a simulation. It must pass on the options that it is given.
using SimulationFactory = std::function<std::unique_ptr<sim::Simulation>(const sim::Options&)>;

// A simulation that can be paused, stepped, sped up and reloaded. It times each tick.
class PacedSimulation {
 public:
  PacedSimulation(const Environment& environment, const SimulationFactory& make,
                  sim::Options options, Store& store);
  PacedSimulation(const PacedSimulation&) = delete;
  PacedSimulation& operator=(const PacedSimulation&) = delete;

  // Runs the ticks of one round. It may stop short of a target that is far ahead. The outcomes of
  // orders are in the output's changes, and it has no replies.
  RoundOutput advance(std::vector<proto::Command> commands, const RoundInput& input = {});
  // Skips the ticks before `town_tick` that one round has no time to run. Returns their number.
  proto::Tick skip_towards(proto::Tick town_tick);

  // The new pace starts at the end of the next round.
  void set_pace(Pace pace) { pace_ = pace; }
  // Pauses the town, and runs this many ticks in the next round.
  void step(std::uint32_t ticks);
  // Sets the calendar in the next round, which runs a tick even if the town is paused.
  void set_clock(proto::GameTime time);
  // Moves the town to another world. The next round runs a tick even if the town is paused.
  void reload(std::shared_ptr<const world::World> world, store::Recovered recovered = {});
  // For a new stream: the next round shows the whole town, and runs a tick even if it is paused.
  void show_everyone();

  Pace pace() const { return pace_; }
  const sim::Simulation& simulation() const { return *simulation_; }
  // Only a district has a border.
  sim::Border& border() { return simulation_->border(); }

 private:
  proto::Tick ticks_per_round_max() const;
  void run_tick(std::vector<proto::Command> commands, RoundOutput& output);
  void finish_changes(bool anchors_hold, RoundOutput& output);
  void slow_down_if_late(std::int64_t round_us);

  const Environment& environment_;
  Store& store_;
  TickTimes times_;
  std::int64_t phase_started_us_ = 0;
  sim::Options options_;
  std::unique_ptr<sim::Simulation> simulation_;
  // Null before the first round, and from a reload until the next round.
  std::shared_ptr<const sim::Counters> counters_;
  Pace pace_;
  proto::Tick stream_tick_ = 0;
  // The ticks in a round that the clients' anchors assume.
  std::uint32_t anchored_ticks_ = 1;
  std::uint32_t steps_due_ = 0;
  std::optional<proto::SetClock> clock_due_;
  bool has_skipped_ = false;
};

}  // namespace townsfolk::host
