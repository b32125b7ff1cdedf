#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "server/world/change/inventory.h"

namespace townsfolk::world {

// The ids and homes that a world inherits from the town's earlier worlds. It is stored with the
// world's files, so loading them again gives the same ids without those worlds.
struct Lineage {
  struct Ids {
    // The entry that has these ids: see label_entries().
    std::string label;
    proto::NpcId first = 0;
    std::uint32_t count = 0;
  };

  // In ascending order of id.
  std::vector<Ids> groups;
  std::vector<std::string> place_names;
  // The home of every id that was ever assigned: an index into `place_names`, or kNoPlace.
  std::vector<proto::PlaceId> homes;
  // Texts that the files no longer hold, and that an attribute or a town value still may.
  std::vector<std::string> texts;
};

// Returns a label for each entry that is unique in its file. Saves store these labels.
std::vector<std::string> label_entries(std::span<const EntryIdentity> entries);

struct Inheritance {
  Lineage lineage;
  // See EntryMatch::ambiguous.
  std::vector<std::uint32_t> ambiguous_entries;
};

// Each entry keeps the ids that it has in the first of `worlds`. If it needs more, it takes back
// those that it had in the others, before any new ones are given out.
Inheritance inherit_ids(std::vector<EntryIdentity> entries, const Inventories& worlds);

}  // namespace townsfolk::world
