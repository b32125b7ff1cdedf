#pragma once

#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "server/world/load.h"
#include "tools/bench/harness/temporary_folder.h"
#include "tools/generator/new_town.h"

namespace townsfolk::bench {

inline std::shared_ptr<const world::World> loaded_or_throw(const world::LoadResult& loaded) {
  if (!loaded.world) throw std::runtime_error(loaded.diagnostics.text());
  return loaded.world;
}

// The town that `townsfolk new` writes, with `more` at the end of its file.
inline std::shared_ptr<const world::World> load_new_town(int npcs, const std::string& more) {
  const TemporaryFolder temporary;
  const std::filesystem::path& folder = temporary.path();
  const generator::NewTown town = generator::make_plain_town(npcs, 1);
  std::ofstream(folder / generator::kMapFileName) << town.map_text;
  std::ofstream(folder / generator::kWorldFileName) << town.world_text << more;
  return loaded_or_throw(world::load_world(folder / generator::kWorldFileName));
}

inline std::shared_ptr<const world::World> load_village(int npcs,
                                                        std::optional<std::uint64_t> seed = {}) {
  return loaded_or_throw(
      world::load_world(TOWNSFOLK_EXAMPLES "/village/world.yaml", {.npcs = npcs, .seed = seed}));
}

}  // namespace townsfolk::bench
