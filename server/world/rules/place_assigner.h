#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "server/world/rules/world.h"

namespace townsfolk::world {

// Shares out homes, or one other kind of own place. It takes the places of each set in rotation, so
// that each gets a mix of roles.
class PlaceAssigner {
 public:
  explicit PlaceAssigner(const World& world) : world_(world), residents_(world.places.size()) {}

  // Counts an NPC that has this place already. Gives false, and does not count it, if that is full.
  bool keep(PlaceId place, std::uint32_t people = 1);
  // Gives a place with room for so many, or else any place of the set.
  PlaceId assign(const PlaceSet& among, std::uint32_t people = 1);
  // Whether assign() has found all of the set full.
  bool has_overflowed(const PlaceSet& among) const;

 private:
  struct Rotation {
    std::vector<PlaceId> all;
    std::deque<PlaceId> with_room;
    std::size_t overflow = 0;
  };

  Rotation& rotation_of(const PlaceSet& among);

  const World& world_;
  std::vector<std::uint32_t> residents_;
  std::map<PlaceSet, Rotation> rotations_;
};

}  // namespace townsfolk::world
