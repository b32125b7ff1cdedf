#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "server/app/pace.h"
#include "server/app/timed_town.h"

namespace townsfolk::app {

// A town that can be paused, stepped, sped up and reloaded, seen by the ticks of the stream.
class PacedTown {
 public:
  PacedTown(std::shared_ptr<const world::World> world, sim::Options options);
  PacedTown(const TownMaker& make, sim::Options options, std::function<std::int64_t()> now_us);

  void report_to(TownWitness& witness) { town_.report_to(witness); }

  // One tick of the stream: a report for each of the town's, or else one that is idle. Their
  // changes all bear the stream's tick, and the last has the commands.
  std::vector<TickReport> advance(std::vector<proto::Command> commands, bool truth_wanted);

  // These take effect in the next advance(). The last two run a tick even of a paused town.
  void set_pace(Pace pace) { pace_ = pace; }
  void step(std::uint32_t ticks);
  void set_clock(proto::GameTime time);
  void reload(std::shared_ptr<const world::World> world);

  Pace pace() const { return pace_; }
  const sim::Simulation& simulation() const { return town_.simulation(); }

 private:
  std::vector<TickReport> run_ticks(std::uint32_t count,
                                    const std::vector<proto::Command>& commands);
  TickReport idle(const std::vector<proto::Command>& commands);
  void slow_down_if_late(std::int64_t burst_us);

  std::function<std::int64_t()> now_us_;
  TimedTown town_;
  Pace pace_;
  proto::Tick stream_tick_;
  // What the anchors that clients hold allow for.
  std::uint32_t town_ticks_per_tick_ = 1;
  std::uint32_t steps_due_ = 0;
  std::optional<proto::SetClock> clock_due_;
};

}  // namespace townsfolk::app
