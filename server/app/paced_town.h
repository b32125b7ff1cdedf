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
  // For a district, which keeps to the cluster's two counts. The first lets pass what there is no
  // time to run. The second is as advance(), and runs up to that tick of the town, or nearly.
  void skip_towards(proto::Tick town_tick);
  std::vector<TickReport> advance_to(proto::Tick stream_tick, proto::Tick town_tick,
                                     std::vector<proto::Command> commands, bool truth_wanted);
  proto::Tick ticks_skipped() const { return ticks_skipped_; }
  sim::Border& border() { return town_.border(); }

  // These take effect in the next advance(). The last two run a tick even of a paused town.
  void set_pace(Pace pace) { pace_ = pace; }
  void step(std::uint32_t ticks);
  void set_clock(proto::GameTime time);
  void reload(std::shared_ptr<const world::World> world, store::Recovered recovered = {});

  Pace pace() const { return pace_; }
  const sim::Simulation& simulation() const { return town_.simulation(); }

 private:
  proto::Tick ticks_at_once_max() const;
  // `foreseen` is whether clients' anchors allow for just so many ticks.
  std::vector<TickReport> run(std::uint32_t ticks, bool foreseen,
                              std::vector<proto::Command> commands, bool truth_wanted);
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
  proto::Tick ticks_skipped_ = 0;
  bool has_skipped_ = false;
  bool follows_a_cluster_ = false;
};

}  // namespace townsfolk::app
