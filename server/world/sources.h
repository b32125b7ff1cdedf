#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "server/nav/level/file_scope.h"
#include "server/world/load.h"

namespace townsfolk::world {

// What a world takes over from the one that it was reloaded from: who had which ids and homes.
struct Lineage {
  struct Ids {
    std::string key;  // As Group::key.
    NpcId first = 0;
    std::uint32_t count = 0;
  };

  std::vector<Ids> groups;
  std::vector<std::string> place_names;
  std::vector<PlaceId> homes;  // By NPC.
};

Lineage lineage_of(const World& world);

// All that a world was made from. The same sources give the same world, with no file on the disk.
struct Sources {
  // The world file, from the root. `files` are by their paths from its folder.
  std::string file;
  nav::FileCopies files;
  std::optional<std::int64_t> npcs;
  std::optional<schedule::TimeOfDay> start;
  std::optional<std::uint64_t> seed;
  Lineage lineage;
  // Empty in a world with no goals.
  std::string policy;
};

LoadResult load_world(Sources sources, const nav::BakeProgress& progress = {});

// Whether that file and those options would give the same rules. The time to start at is no rule.
bool are_current(const Sources& sources, const std::filesystem::path& file,
                 const LoadOptions& options);

}  // namespace townsfolk::world
