#include "server/app/timed_town.h"

#include <utility>

#include "server/net/system.h"

namespace townsfolk::app {

TimedTown::TimedTown(const TownMaker& make, sim::Options options)
    : options_(with_stopwatch(std::move(options))), simulation_(make(options_)) {}

sim::Options TimedTown::with_stopwatch(sim::Options options) {
  options.phase_ended = [this](sim::Phase phase) {
    const std::int64_t now_us = net::now_us();
    report_.phase_us[static_cast<std::size_t>(phase)] = now_us - phase_started_us_;
    phase_started_us_ = now_us;
  };
  return options;
}

TickReport TimedTown::tick(std::vector<proto::Command> commands) {
  const std::int64_t started_us = net::now_us();
  if (witness_ != nullptr) witness_->will(store::Tick{commands});
  phase_started_us_ = net::now_us();
  report_.changes = simulation_->tick(std::move(commands));
  if (witness_ != nullptr) witness_->did(*simulation_, report_.changes);
  report_.counters = simulation_->counters();
  report_.duration_us = net::now_us() - started_us;
  return std::exchange(report_, {});
}

proto::Changes TimedTown::apply(const std::vector<proto::Command>& commands) {
  if (witness_ != nullptr) witness_->will(store::ApplyCommands{commands});
  proto::Changes changes = simulation_->apply(commands);
  if (witness_ != nullptr) witness_->did(*simulation_, changes);
  return changes;
}

void TimedTown::add_truth(TickReport& report) const {
  const std::int64_t started_us = net::now_us();
  report.truth = simulation_->truth();
  report.duration_us += net::now_us() - started_us;
}

void TimedTown::reload(std::shared_ptr<const world::World> world, store::Recovered recovered) {
  if (witness_ != nullptr) {
    for (store::Recover& entry : recovered.entries) witness_->will(std::move(entry));
    witness_->will(store::Reload{{world->sources, options_.full_detail_npcs_max}});
  }
  simulation_ =
      std::make_unique<sim::Simulation>(std::move(world), options_, *simulation_, recovered.towns);
}

}  // namespace townsfolk::app
