#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// docs/security.md gives the format of a key file. No error here quotes a key.
namespace townsfolk::net {

inline constexpr const char* kKeyVariable = "TOWNSFOLK_KEY";

// The first key signs, and any of them verifies.
using Keys = std::vector<std::string>;

// Fails unless the text has at least one key. `source` names the text in errors.
absl::StatusOr<Keys> parse_keys(std::string_view text, std::string_view source);
// Loads keys from the file if one is given, or else from the environment, which may have none.
absl::StatusOr<Keys> load_keys(const std::optional<std::filesystem::path>& file);

// Adds a random key before those in the file, and creates the file if needed. Returns the number of
// keys.
absl::StatusOr<std::size_t> add_new_key(const std::filesystem::path& file);

}  // namespace townsfolk::net
