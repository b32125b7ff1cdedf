#pragma once

#include <absl/status/statusor.h>

#include <filesystem>

#include "server/nav/level/formats/flat/json.h"
#include "server/nav/level/level.h"

// The worlds and levels of an LDtk project.
namespace townsfolk::nav::ldtk {

using flat::Json;
using flat::member;
using flat::text_of;

inline constexpr double kPixelsMax = 1e8;

// Empty if the member is not a list.
const Json::array_t& list_in(const Json& object, const char* key);
// Gives nothing unless both values are numbers within kPixelsMax of 0.
std::optional<glm::dvec2> pair_of(const Json& x, const Json& y);
std::optional<glm::dvec2> pair_in(const Json& object, const char* x, const char* y);
// For a member that is a list of two numbers.
std::optional<glm::dvec2> pair_in(const Json& object, const char* key);
// The error for a member that is missing, or is not what LDtk writes.
absl::Status damaged(std::string_view key);

struct PlacedLevel {
  const Json* entry;  // In the project's file.
  std::string name;
  glm::dvec2 corner_px;
  glm::dvec2 size_px;
};

// Returns one or more levels.
absl::StatusOr<std::vector<PlacedLevel>> choose_levels(const Json& project, const ProjectPart& part,
                                                       std::vector<std::string>& warnings);

// Returns the object that has the level's layers. That is its entry, or its own file, which is then
// kept in `storage`.
absl::StatusOr<const Json*> load_content(const PlacedLevel& level,
                                         const std::filesystem::path& folder, Json& storage);

}  // namespace townsfolk::nav::ldtk
