#pragma once

#include <filesystem>
#include <vector>

#include "server/world/yaml/diagnostics.h"

namespace townsfolk::scenario {

// The test files in a world's folder, in the folders that it includes, and at any depth in its
// folder `tests`. It warns of files there that look like tests, and are not named as tests are.
std::vector<std::filesystem::path> test_files_beside(const std::filesystem::path& world_file,
                                                     world::Diagnostics& found);
// A file stands for itself, and a folder for the test files at any depth in it.
std::vector<std::filesystem::path> test_files_at(const std::filesystem::path& path);

}  // namespace townsfolk::scenario
