#pragma once

#include <fstream>
#include <memory>
#include <stdexcept>
#include <string>

#include "server/world/load.h"
#include "tools/bench/harness/temporary_folder.h"
#include "tools/generator/new_town.h"

namespace townsfolk::bench {

// The files of a town from `townsfolk new`, in a temporary folder.
class TownFiles {
 public:
  explicit TownFiles(const generator::NewTown& town) {
    write(generator::kMapFileName, town.map_text);
    write(generator::kWorldFileName, town.world_text);
  }

  void write(std::string_view name, const std::string& text) const {
    std::ofstream(folder_.path() / name) << text;
  }

  std::filesystem::path world_file() const { return folder_.path() / generator::kWorldFileName; }

  // Throws if the world has errors.
  std::shared_ptr<const world::World> load() const {
    const auto [world, found] = world::load_world(world_file());
    if (!world) throw std::runtime_error(found.text());
    return world;
  }

 private:
  TemporaryFolder folder_;
};

}  // namespace townsfolk::bench
