#include "server/app/timed_town.h"

#include <utility>

#include "server/net/system.h"
#include "server/stream/limits.h"

namespace townsfolk::app {
namespace {

// Copying the true state visits every NPC, so it is rationed. A client is sent a sample only on a
// tick that is its turn for a frame, so the sampled ticks must fall on every turn in time.
constexpr proto::Tick kTruthEveryTicks = 2 * stream::kTicksPerFrame + 1;

}  // namespace

TimedTown::TimedTown(std::shared_ptr<const world::World> world, sim::Options options)
    : simulation_(std::move(world), with_stopwatch(std::move(options))) {}

sim::Options TimedTown::with_stopwatch(sim::Options options) {
  options.phase_ended = [this](sim::Phase phase) {
    const std::int64_t now_us = net::now_us();
    report_.phase_us[static_cast<std::size_t>(phase)] = now_us - phase_started_us_;
    phase_started_us_ = now_us;
  };
  return options;
}

TickReport TimedTown::tick(std::vector<proto::Command> commands, bool truth_wanted) {
  const std::int64_t started_us = phase_started_us_ = net::now_us();
  report_.changes = simulation_.tick(std::move(commands));
  if (truth_wanted && report_.changes.tick % kTruthEveryTicks == 0) {
    report_.truth = simulation_.truth();
  }
  report_.counters = simulation_.counters();
  report_.duration_us = net::now_us() - started_us;
  return std::exchange(report_, {});
}

}  // namespace townsfolk::app
