#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "server/app/tick_report.h"
#include "server/store/saves/change_copies.h"

namespace townsfolk::app {

// Told of each thing that changes a town.
class TownWitness {
 public:
  virtual ~TownWitness() = default;
  virtual void will(const store::Entry& entry) = 0;
  // After a tick, or commands between two.
  virtual void did(const sim::Simulation& town, const proto::Changes& changes) = 0;
};

using TownMaker = std::function<std::unique_ptr<sim::Simulation>(const sim::Options&)>;

// The simulation, with a stopwatch on its phases.
class TimedTown {
 public:
  TimedTown(const TownMaker& make, sim::Options options);
  TimedTown(const TimedTown&) = delete;
  TimedTown& operator=(const TimedTown&) = delete;

  void report_to(TownWitness& witness) { witness_ = &witness; }

  TickReport tick(std::vector<proto::Command> commands);
  // Between two ticks, as Simulation::obey.
  proto::Changes apply(const std::vector<proto::Command>& commands);
  // As of the last tick, whose time it adds to.
  void add_truth(TickReport& report) const;
  void reload(std::shared_ptr<const world::World> world, store::Recovered recovered);

  const sim::Simulation& simulation() const { return *simulation_; }
  // For a district, which has no witness.
  void skip(proto::Tick ticks) { simulation_->skip(ticks); }
  sim::Border& border() { return simulation_->border(); }

 private:
  sim::Options with_stopwatch(sim::Options options);

  TownWitness* witness_ = nullptr;
  TickReport report_;
  std::int64_t phase_started_us_ = 0;
  sim::Options options_;
  std::unique_ptr<sim::Simulation> simulation_;
};

}  // namespace townsfolk::app
