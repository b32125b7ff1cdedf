#pragma once

#include <memory>
#include <string_view>

#include "server/sim/simulation.h"
#include "server/world/load.h"
#include "tests/fuzz/targets/target.h"
#include "tests/support/files.h"

// What the targets share.
namespace townsfolk::fuzz {

Target frames_target();
Target commands_target();
Target worlds_target();
Target tables_target();
Target trees_target();
Target levels_target();
Target gltf_target();
Target ldtk_target();
Target policies_target();
Target saves_target();
Target journals_target();
Target tokens_target();
Target cluster_target();

// Throws, and so makes a finding of the input, unless it holds.
void promise(bool holds, std::string_view what);

// It holds the examples' levels and trees, for worlds to name.
const test::ScratchFolder& scratch();

// A world with goals gets an untrained policy, as training would take nearly all the time.
world::LoadResult load_untrained(const std::filesystem::path& file);
// A few NPCs, who have every faculty between them.
std::shared_ptr<const world::World> world_of_every_faculty();

// Runs a new town for so many ticks, with a player in it, and then questions it.
void live_in(std::shared_ptr<const world::World> world, int ticks);
// Asks what a client could.
void question(const sim::Simulation& town);

}  // namespace townsfolk::fuzz
