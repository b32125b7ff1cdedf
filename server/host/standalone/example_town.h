#pragma once

#include <absl/status/status.h>

#include <filesystem>

#include "server/store/files/options.h"

// The package serves an installed example until it is given another world, and keeps both in one
// state folder. An installed example and any other world are two towns: neither is ever restored
// as a change of the other.
namespace townsfolk::host {

// Checks that a town which was saved from one world file may continue with the other.
absl::Status check_same_town(const std::filesystem::path& saved_world_file,
                             const std::filesystem::path& wanted_world_file);
// True for an error of check_same_town() that set_example_aside() resolves.
bool saved_town_is_another_example(const absl::Status& status);

// Moves the saved town into a new folder `example-N` inside the state folder, which it locks.
absl::Status set_example_aside(const std::filesystem::path& state_folder, const store::Log& log);

}  // namespace townsfolk::host
