#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "server/world/change/inventory.h"

namespace townsfolk::world {

// The ids and homes that a world takes over from the town's earlier worlds. It is stored with the
// world's files, so loading them again gives the same ids with no need of those worlds.
struct Lineage {
  struct Ids {
    // Which entry has them: see label_entries().
    std::string label;
    proto::NpcId first = 0;
    std::uint32_t count = 0;
  };

  // In rising order of id.
  std::vector<Ids> groups;
  std::vector<std::string> place_names;
  // By id, for every id that has been given out. Each indexes `place_names`, or is kNoPlace.
  std::vector<proto::PlaceId> homes;
};

// A text for each entry that no other entry of the same file has. Saves hold these texts.
std::vector<std::string> label_entries(std::span<const EntryIdentity> entries);

struct Inheritance {
  Lineage lineage;
  // As EntryMatch::ambiguous.
  std::vector<std::uint32_t> ambiguous_entries;
};

// Each entry keeps the ids that it has in the first of `worlds`. If it needs more, it takes back
// those that it had in the others, before any new ones are given out.
Inheritance inherit_ids(std::vector<EntryIdentity> entries, const Inventories& worlds);

}  // namespace townsfolk::world
