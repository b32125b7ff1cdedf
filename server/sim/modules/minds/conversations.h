#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include "server/sim/modules/minds/avoidance.h"
#include "server/sim/modules/minds/moods.h"
#include "server/sim/modules/minds/news.h"

namespace townsfolk::sim {

// Two NPCs who meet step to a distance from each other, talk, and pass on news. A conversation is
// an activity of each. If either is interrupted, it ends for both.
//
// Two whom no client watches talk at once and go on their way. Their minds change in the same way.
class Conversations {
 public:
  Conversations(MindPool& pool, const Acquaintances& acquaintances, const News& news,
                const Moods& moods, Avoidance& avoidance, Activities& activities);

  // These two may run beside the glances of other NPCs. The first gives the chance that the NPC,
  // once it has rested from its last talk, wishes to talk to somebody whom it sees at a glance.
  float chance_of_wish(const Mind& mind) const;
  bool may_talk(const Mind& mind) const;
  // Does nothing unless both are free and willing, and there is room to stand.
  void propose(Mind& first, Mind& second);
  // Ends the conversations whose time is up.
  void advance();
  // Ends the NPC's conversation for both, if it is in one.
  void end(Slot npc);
  // Ends a conversation that was loaded, unless both NPCs still have all their parts of it.
  void mend(Slot npc);

  std::optional<Slot> partner_of(Slot npc) const;
  std::uint64_t begun_count() const { return begun_; }
  std::uint64_t unwatched_count() const { return unwatched_; }
  std::uint64_t told_count() const { return told_; }

 private:
  // One NPC's part of a conversation.
  struct Talk {
    Slot partner;
    bool arrived = false;
    proto::Tick end_tick = 0;
  };
  using Ending = std::pair<proto::Tick, Slot>;

  void add_section();
  void on_event(Slot npc, ActivityEvent event);
  void end_at(Slot npc, proto::Tick tick);
  void leave(Slot npc);
  bool is_talking(Slot npc) const;
  float familiarity(const Mind& first, const Mind& second) const;
  void approach(Mind& mind, const Mind& partner, const nav::GroundPoint& spot);
  void begin(Mind& first, Mind& second);
  void talk_unwatched(Mind& first, Mind& second, float distance_m, float approach_m);
  void exchange_news(Mind& first, Mind& second, float distance_m);
  // Gives the degrees by which the NPC faces past its partner.
  float draw_facing(const Mind& mind) const;
  void turn_to(const Mind& mind, const Mind& partner);

  MindPool& pool_;
  Town& town_;
  const Acquaintances& acquaintances_;
  const News& news_;
  const Moods& moods_;
  Avoidance& avoidance_;
  Activities& activities_;
  ActivityId kind_;
  absl::flat_hash_map<Slot, Talk> talks_;
  // The end of each talk, the earliest first. An entry that no longer matches its talk is skipped.
  std::priority_queue<Ending, std::vector<Ending>, std::greater<>> endings_;
  std::uint64_t begun_ = 0;
  std::uint64_t unwatched_ = 0;
  std::uint64_t told_ = 0;
};

}  // namespace townsfolk::sim
