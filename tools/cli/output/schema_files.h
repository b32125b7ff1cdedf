#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The JSON Schemas of the files that users write.
namespace townsfolk::cli {

// "world", "tree" and the other kinds of file.
std::vector<std::string_view> schema_kinds();
// Empty if there is no such kind.
std::optional<std::string> schema_text(std::string_view kind);
// Gives "world.schema.json" for "world".
std::string schema_file_name(std::string_view kind);

enum class ExistingFiles : std::uint8_t { kKeep, kReplace };

// Makes the folder if need be. Returns the path of each schema.
absl::StatusOr<std::vector<std::string>> write_schemas(const std::filesystem::path& folder,
                                                       ExistingFiles existing);

}  // namespace townsfolk::cli
