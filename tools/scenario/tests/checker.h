#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "tools/scenario/tests/coverage.h"
#include "tools/scenario/tests/failure.h"
#include "tools/scenario/tests/tally.h"

namespace townsfolk::scenario {

// Follows one expectation through a run, and keeps its first failure.
class Checker {
 public:
  // All three must outlive this object.
  Checker(const Expectation& expectation, const std::string& file, const sim::Simulation& town)
      : expectation_(expectation),
        file_(file),
        town_(town),
        tally_(expectation, town),
        coverage_(expectation.window, town.world().clock) {}

  // Call it at the start, and after each tick. `changed` has the NPCs that the tick reported on.
  // With `recounts`, it looks at every NPC.
  void check(std::span<const proto::NpcId> changed, bool recounts);
  // Call it after the last check(). It fails an expectation that was never really tested.
  void finish(bool ran_to_end);

  // True once the rest of the run cannot change the result.
  bool is_decided() const { return failure_ || has_happened_; }
  const std::optional<Failure>& failure() const { return failure_; }

 private:
  bool is_due();
  bool is_met() const;
  bool is_about_npcs() const { return expectation_.kind != Expectation::Kind::kTown; }
  void check_rows();
  void fail_now();
  void fail_at(const std::string& cause, std::optional<proto::NpcId> npc);
  void fail(const std::string& cause, std::optional<proto::NpcId> npc = std::nullopt);
  std::optional<proto::NpcId> suspect() const;
  std::string count_text() const;
  std::string why_time_untested() const;
  std::string why_npcs_untested() const;

  const Expectation& expectation_;
  const std::string& file_;
  const sim::Simulation& town_;
  Tally tally_;
  Coverage coverage_;

  // The tick at which the window opened, while it is open.
  std::optional<proto::Tick> opened_;
  std::optional<proto::Tick> last_checked_;
  std::set<std::int64_t> days_checked_;
  bool has_opened_ = false;
  bool has_seen_a_row_ = false;
  std::int64_t chosen_max_ = 0;
  bool has_happened_ = false;
  std::optional<Failure> failure_;
};

}  // namespace townsfolk::scenario
