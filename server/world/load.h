#pragma once

#include <filesystem>

#include "server/world/file/load_options.h"

namespace townsfolk::world {

LoadResult load_world(const std::filesystem::path& file, const LoadOptions& options = {});

}  // namespace townsfolk::world
