#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "server/sim/activity/activities.h"
#include "server/sim/module/module.h"

namespace townsfolk::sim {

// Finds the NPCs for whom a watched condition may have changed, and has each looked at within a
// counted budget. While nothing that the conditions read changes, it looks at nobody.
class Reviews {
 public:
  // It gives true if it has changed what the NPC does, which takes more of the budget.
  using Review = std::function<bool(Slot, Travel)>;

  Reviews(const Services& services, Review review);

  void ask(Slot npc);
  void ask_everyone(Travel travel);
  // Call it once a tick.
  void advance();

 private:
  struct Part {
    const behaviour::Condition::TownPart* part;
    std::uint64_t digest = 0;
  };

  // Gives true if a part has changed since the last call.
  bool update_digests();
  void ask_watched();
  int cost_of_review(Slot npc, Travel travel);
  void serialize(StateStream& stream);

  Town& town_;
  Conditions& conditions_;
  Review review_;
  bool is_large_town_;
  std::vector<Part> parts_;
  // The date or a town value has changed since update_digests().
  bool may_have_changed_ = true;

  std::deque<Slot> asked_;
  std::vector<bool> is_asked_;
  // A round of the whole town goes on from where the last one stopped, so that frequent changes
  // leave nobody out.
  std::uint32_t next_in_round_ = 0;
  std::uint32_t left_in_round_ = 0;
  // How many of those that are left still have to follow a jump of the clock.
  std::uint32_t left_to_jump_ = 0;
  // In a large town a faster pass goes ahead of the round, for the NPCs that a client may see.
  std::uint32_t next_in_pass_ = 0;
  std::uint32_t left_in_pass_ = 0;
};

}  // namespace townsfolk::sim
