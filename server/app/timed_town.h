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

  TickReport tick(std::vector<proto::Command> commands, bool truth_wanted);

 private:
  sim::Options with_stopwatch(sim::Options options);

  TickReport report_;
  std::int64_t phase_started_us_ = 0;
  sim::Simulation simulation_;
};

}  // namespace townsfolk::app
