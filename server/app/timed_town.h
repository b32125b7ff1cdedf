#pragma once

#include <memory>
#include <vector>

#include "server/app/tick_report.h"

namespace townsfolk::app {

// The simulation, with a stopwatch on its phases.
class TimedTown {
 public:
  TimedTown(std::shared_ptr<const world::World> world, sim::Options options);
  TimedTown(const TimedTown&) = delete;
  TimedTown& operator=(const TimedTown&) = delete;

  TickReport tick(std::vector<proto::Command> commands);
  // Between two ticks, as Simulation::obey.
  proto::Changes obey(const std::vector<proto::Command>& commands) {
    return simulation_->obey(commands);
  }
  // As of the last tick, whose time it adds to.
  void add_truth(TickReport& report) const;
  void reload(std::shared_ptr<const world::World> world);

  const sim::Simulation& simulation() const { return *simulation_; }

 private:
  sim::Options with_stopwatch(sim::Options options);

  TickReport report_;
  std::int64_t phase_started_us_ = 0;
  sim::Options options_;
  std::unique_ptr<sim::Simulation> simulation_;
};

}  // namespace townsfolk::app
