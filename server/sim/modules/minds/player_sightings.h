#pragma once

#include <cstdint>
#include <vector>

#include "server/sim/entity/chunks.h"
#include "server/sim/modules/minds/responses.h"

namespace townsfolk::sim {

// Lets NPCs notice players, more often than they glance. Players are few, so the search starts from
// each player.
class PlayerSightings {
 public:
  PlayerSightings(MindPool& pool, const Perception& perception, const Acquaintances& acquaintances,
                  Responses& responses)
      : pool_(pool),
        town_(pool.town),
        perception_(perception),
        acquaintances_(acquaintances),
        responses_(responses) {}

  void advance();

 private:
  struct Sighting {
    const proto::PlaceAvatar* player;
    Slot npc;
    bool attended;
    Sensation sensation;
  };

  void find_perceivers(const proto::PlaceAvatar& player, Perception::Candidates& candidates,
                       std::vector<Sighting>& sightings) const;
  bool sees_foe(Slot npc, const proto::PlaceAvatar& player, Sensation sensation) const;
  void notice(const Sighting& sighting);

  MindPool& pool_;
  const Town& town_;
  const Perception& perception_;
  const Acquaintances& acquaintances_;
  Responses& responses_;
  std::vector<const proto::PlaceAvatar*> players_;
  Chunks<Sighting> sightings_;
};

}  // namespace townsfolk::sim
