#pragma once

#include <cstdint>
#include <vector>

#include "server/sim/modules/minds/mind_parts.h"

namespace townsfolk::sim {

// The only work that a mind does unprompted. Every few seconds, and a share of them in each tick,
// it looks about, forgets what has faded, and sees whether it wants anything. Players are looked
// for more often, and from their side, since they are few.
class Perception {
 public:
  explicit Perception(MindParts& parts)
      : parts_(parts), pool_(parts.pool), town_(parts.services.town) {}

  void advance();

 private:
  // What a glance leaves to be done in order, since it reaches beyond its own mind.
  struct Impulse {
    enum class Kind : std::uint8_t { kForgot, kShow, kPanic, kResume, kUrge, kTalk };
    Kind kind;
    std::uint32_t mind;
    // The motive of an urge, or the NPC to talk to.
    std::uint32_t other = 0;
    memory::Topic topic;
  };
  struct PlayerSighting {
    const proto::PlaceAvatar* player;
    std::uint32_t mind;
    Sensation sensation;
  };

  void glance(Mind& mind, std::vector<Impulse>& impulses);
  void look_within(Mind& mind, std::vector<Impulse>& impulses);
  void sway(Mind& mind);
  std::optional<NpcId> nearest_seen(const Mind& mind) const;
  void act_on(const Impulse& impulse);
  void look_for_players();
  void notice(const PlayerSighting& sighting);

  MindParts& parts_;
  MindPool& pool_;
  Town& town_;
  std::vector<std::uint32_t> due_;
  Chunks<Impulse> impulses_;
  std::vector<const proto::PlaceAvatar*> players_;
  Chunks<PlayerSighting> sightings_;
};

}  // namespace townsfolk::sim
