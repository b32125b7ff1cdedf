#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <filesystem>
#include <string>

namespace townsfolk::base {

// Reads a whole regular file. A file over `bytes_max` gives kOutOfRange. An error's message names
// the cause and the remedy; the caller adds the file's name.
absl::StatusOr<std::string> read_file(const std::filesystem::path& file, std::size_t bytes_max);

}  // namespace townsfolk::base
