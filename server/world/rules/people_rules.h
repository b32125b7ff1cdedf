#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "cognition/behaviour/storage.h"
#include "proto/ids.h"

// What an entry of `people` gives each of its NPCs, besides a role and a schedule.
namespace townsfolk::world {

using proto::NpcId;
using proto::PlaceId;
inline constexpr PlaceId kNoPlace = UINT32_MAX;

// An index into World::destinations, or one of the highest numbers. Those stand for the NPC's home
// and its other own places.
using DestinationId = std::uint32_t;
inline constexpr DestinationId kHome = UINT32_MAX;
inline constexpr std::size_t kOwnPlacesMax = 16;

// True for kHome too.
constexpr bool is_own(DestinationId go) { return go >= kHome - kOwnPlacesMax; }
// `index` is into World::own_places.
constexpr DestinationId own_destination(std::size_t index) { return kHome - 1 - index; }
constexpr std::size_t own_index(DestinationId go) { return kHome - 1 - go; }

// The places that are shared out among an entry's NPCs.
struct PlaceSet {
  DestinationId destination = 0;
  // If this is set, it is the only place, and `destination` means nothing. It is one of the
  // numbered places of an entry of `places`, such as house-3.
  PlaceId place = kNoPlace;

  auto operator<=>(const PlaceSet&) const = default;
};

struct OwnPlaceRule {
  // The NPC's own destination, such as kHome.
  DestinationId own = kHome;
  PlaceSet among;
};

// The first value of one attribute. Each NPC draws its own.
struct StartValue {
  struct Range {
    double least = 0;
    double most = 0;
    bool is_whole = false;
  };

  // Writes the value into the NPC's attributes.
  void draw(std::uint64_t seed, NpcId npc, std::byte* attributes) const;

  behaviour::VariableLayout slot;
  // A hash of the attribute's name, so that adding an attribute changes no other's draw.
  std::uint64_t key = 0;
  std::optional<Range> range;
  // With no range: the bytes of each value that it may have, end to end.
  std::vector<std::byte> choices;
};

}  // namespace townsfolk::world
