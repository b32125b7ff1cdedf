#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/file_scope.h"
#include "server/world/change/lineage.h"
#include "server/world/file/load_options.h"

namespace townsfolk::world {

// All that a world was made from. The same sources give the same world, with no file on the disk.
struct Sources {
  // The world file's absolute path. The keys of `files` are relative to its folder.
  std::string file;
  base::FileCopies files;
  std::optional<std::int64_t> npcs;
  std::optional<schedule::TimeOfDay> start;
  std::optional<std::uint64_t> seed;
  Lineage lineage;
  // Empty in a world with no goals.
  std::string policy;
  // The included folders, from the world file's. Loading fills this in, and a save does not keep
  // it.
  std::vector<std::filesystem::path> folders;
};

LoadResult load_world(Sources sources, const nav::BakeProgress& progress = {});

// Whether that file and those options would give the same rules. The start time does not count.
bool are_current(const Sources& sources, const std::filesystem::path& file,
                 const LoadOptions& options);

}  // namespace townsfolk::world
