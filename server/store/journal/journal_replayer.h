#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "server/sim/simulation.h"
#include "server/store/records/entry.h"

namespace townsfolk::store {

// Throws DamagedState.
sim::EarlierTown open_earlier_town(const Recover& entry, const sim::Options& options);

// Takes a town through the entries of a journal or a recording. It throws DamagedState.
class JournalReplayer {
 public:
  // With no state, the town is new. The rules override what they have of the options.
  JournalReplayer(const Rules& rules, ByteView state, sim::Options options,
                  nav::BakeProgress progress = {});

  // It passes over those that are not about the town.
  void play(Entry entry);

  const sim::Simulation& town() const { return *town_; }
  const std::shared_ptr<const world::World>& world() const { return world_; }
  const Rules& rules() const { return rules_; }
  // The first tick that came out otherwise than a Check says.
  std::optional<proto::Tick> diverged_at() const { return diverged_at_; }
  std::unique_ptr<sim::Simulation> take_town() && { return std::move(town_); }

 private:
  void take_up(const Rules& rules);
  bool holds(const Check& check) const;

  sim::Options options_;
  nav::BakeProgress progress_;
  Rules rules_;
  std::shared_ptr<const world::World> world_;
  std::unique_ptr<sim::Simulation> town_;
  // For the next Reload.
  std::vector<sim::EarlierTown> earlier_;
  // A restored town's first tick shows everyone, which the saved town's next did not.
  bool showing_everyone_;
  std::optional<std::uint64_t> changes_digest_;
  std::optional<proto::Tick> diverged_at_;
};

}  // namespace townsfolk::store
