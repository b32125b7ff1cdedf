#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <string>
#include <string_view>

// No error here quotes a secret.
namespace townsfolk::net {

// Returns the file's name for a message, unless the name may be a secret that was passed by
// mistake.
std::string safe_file_name(const std::filesystem::path& file);

// Returns the text of a file of at most 64 KB, without a byte order mark and with LF line ends.
// Unlike base::read_file, it also reads pipes.
absl::StatusOr<std::string> read_secret_file(const std::filesystem::path& file);
// Replaces the file atomically. A new file is readable only by its owner.
absl::Status write_secret_file(const std::filesystem::path& file, std::string_view text);

}  // namespace townsfolk::net
