#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "server/sim/simulation.h"
#include "server/store/records/entry.h"

namespace townsfolk::store {

// Opens the town that a Recover entry holds. Throws DamagedState.
sim::EarlierTown open_earlier_town(const Recover& entry, const sim::Options& options);

// Applies the entries of a journal or a recording to a town. It throws DamagedState.
class JournalReplayer {
 public:
  // With no state, the town is new. A value in `rules` overrides the same value in `options`.
  JournalReplayer(const Rules& rules, ByteView state, sim::Options options,
                  nav::BakeProgress progress = {});

  // Ignores an entry that does not concern the town.
  void play(Entry entry);

  const sim::Simulation& town() const { return *town_; }
  const std::shared_ptr<const world::World>& world() const { return world_; }
  const Rules& rules() const { return rules_; }
  // Returns the first tick whose result differed from its Check.
  std::optional<proto::Tick> diverged_at() const { return diverged_at_; }
  std::unique_ptr<sim::Simulation> take_town() && { return std::move(town_); }

 private:
  void load_rules(const Rules& rules);
  bool matches(const Check& check) const;

  sim::Options options_;
  nav::BakeProgress progress_;
  Rules rules_;
  std::shared_ptr<const world::World> world_;
  std::unique_ptr<sim::Simulation> town_;
  // The towns from which the next Reload takes something back.
  std::vector<sim::EarlierTown> earlier_;
  // A restored town's first tick shows everyone. The same tick of the original town did not.
  bool showing_everyone_;
  std::optional<std::uint64_t> changes_digest_;
  std::optional<proto::Tick> diverged_at_;
};

}  // namespace townsfolk::store
