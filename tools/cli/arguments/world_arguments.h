#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "server/sim/simulation.h"
#include "server/world/load.h"
#include "tools/cli/framework/command.h"

namespace townsfolk::cli {

// The arguments of every command that runs a town.
struct WorldArguments {
  std::string file;
  std::optional<std::int64_t> npcs;
  std::optional<std::string> start;
  std::optional<std::int64_t> seed;
  std::int64_t threads = 0;
  std::string detail = "auto";
  std::optional<std::string> policy;
  // False for a command that does not run the town or plan its days.
  bool needs_policy = true;
  // The world compiles these too.
  std::vector<world::OutsideCondition> conditions;
  // See LoadOptions::on_laid_out.
  std::function<void(const world::World&)> on_laid_out;

  // Returns the options WORLD, --npcs and --seed. They point into this object.
  std::vector<Option> loading_options();
  Option policy_option();
  // Returns the world's options, and also --start, --threads and --detail.
  std::vector<Option> options();
  // Returns any usage error in --start or --detail.
  std::optional<std::string> usage_error() const;

  std::filesystem::path path() const;
  // These load options show no progress.
  world::LoadOptions load_options() const;
  // Loads the world, and shows the progress of baking and training. `previous` is the running
  // world, for a reload.
  world::LoadResult load(std::shared_ptr<const world::World> previous = nullptr,
                         world::Inventories earlier = {}) const;
  // Calls load(), and prints errors and warnings on standard error. Returns null after errors.
  std::shared_ptr<const world::World> load_or_report() const;
  sim::Options simulation_options() const;
};

}  // namespace townsfolk::cli
