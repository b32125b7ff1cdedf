#pragma once

#include <cstdint>
#include <filesystem>

// A recording is written to FILE. Its earlier parts, and earlier recordings, are FILE.1, FILE.2 and
// so on, the oldest first.
namespace townsfolk::store {

// Renames FILE to the next number, and returns that path. If FILE is missing or empty, it does
// nothing and returns an empty path. Throws StoreError.
std::filesystem::path set_part_aside(const std::filesystem::path& file);

// Deletes the oldest numbered parts until the rest fit in `bytes_max`. It always leaves the newest.
void delete_old_parts(const std::filesystem::path& file, std::uint64_t bytes_max);

}  // namespace townsfolk::store
