#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <string>
#include <string_view>

// No error here quotes a secret.
namespace townsfolk::net {

// A file's name for a message, unless it may be a secret that was given in place of one.
std::string safe_file_name(const std::filesystem::path& file);

// The text of a file of at most 64 KB, without a byte order mark, and with LF to end lines.
absl::StatusOr<std::string> read_secret_file(const std::filesystem::path& file);
// Replaces the file in one step. A new one can be read only by its owner.
absl::Status write_secret_file(const std::filesystem::path& file, std::string_view text);

}  // namespace townsfolk::net
