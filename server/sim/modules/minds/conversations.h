#pragma once

#include <absl/container/btree_map.h>

#include <functional>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include "server/sim/modules/minds/aversions.h"
#include "server/sim/modules/minds/moods.h"

namespace townsfolk::sim {

// Two who meet step to a distance from each other, talk, and pass on what they remember.
class Conversations {
 public:
  Conversations(const Services& services, MindPool& pool, const Memories& memories,
                const Moods& moods, Aversions& aversions)
      : services_(services),
        pool_(pool),
        memories_(memories),
        moods_(moods),
        aversions_(aversions) {}

  // For one who has just seen somebody. It changes nothing, and may run in parallel.
  bool wants_to_talk(const Mind& mind) const;
  // Does nothing unless both are free and willing, and there is room to stand.
  void propose(Mind& first, Mind& second);
  void hear(const DetourNews& news);
  void advance();
  // Hands both back to their rows.
  void end(NpcId npc);
  void forget_all() { talks_.clear(); }

  std::optional<NpcId> partner_of(NpcId npc) const;
  std::uint64_t held_count() const { return held_; }
  std::uint64_t told_count() const { return told_; }
  void serialize_shared(StateStream& state);

 private:
  // Each of the two has one.
  struct Talk {
    NpcId partner = 0;
    bool arrived = false;
    proto::Tick end_tick = 0;

    void serialize(StateStream& state) { state.fields(partner, arrived, end_tick); }
  };

  using Ending = std::pair<proto::Tick, NpcId>;

  void end_at(NpcId npc, proto::Tick tick);
  bool is_free(const Mind& mind) const;
  bool is_willing(const Mind& mind, const Mind& other) const;
  float familiarity(const Mind& first, const Mind& second) const;
  void step_up(Mind& mind, const Mind& partner, const nav::GroundPoint& spot);
  void begin(Mind& first, Mind& second);
  float turn_to(const Mind& mind, const Mind& partner);

  const Services& services_;
  MindPool& pool_;
  const Memories& memories_;
  const Moods& moods_;
  Aversions& aversions_;
  absl::btree_map<NpcId, Talk> talks_;
  // Each talk's end, earliest first. An entry whose talk has moved on is passed over.
  std::priority_queue<Ending, std::vector<Ending>, std::greater<>> endings_;
  std::uint64_t held_ = 0;
  std::uint64_t told_ = 0;
};

}  // namespace townsfolk::sim
