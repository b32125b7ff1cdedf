#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "server/nav/level/grid.h"
#include "server/nav/level/scene.h"

namespace townsfolk::nav {

enum class Format { kGrid, kObj, kGltf, kNavmeshSet, kTiled, kLdtk };

// Reads a whole file through any base::FileScope, and decodes it with base::decode_text.
absl::StatusOr<std::string> read_level_file(const std::filesystem::path& file);

// Recognises the format by the content, and not by the file's name.
absl::StatusOr<Format> recognise_format(std::string_view bytes);

// `costs` is keyed by material.
absl::StatusOr<Scene> parse_obj(std::string_view text, const std::vector<CostRule>& costs = {});

// Whether the bytes start as a set of RecastDemo's or of KBEngine's does.
bool is_navmesh_set(std::string_view bytes);
absl::StatusOr<Level> parse_navmesh_set(std::string_view bytes, const LevelOptions& options);

// A Tiled map, or a part of an LDtk project.
struct TileMap {
  Grid grid;
  glm::vec2 cell_m{1, 1};
  std::vector<LevelObject> objects;
  std::vector<std::string> warnings;
};

// Parses TMX or JSON. Paths of tilesets and object templates are relative to `folder`.
absl::StatusOr<TileMap> parse_tiled(std::string_view text, const std::filesystem::path& folder,
                                    const LevelOptions& options);

// Gives a Tiled map as TMX, without its collision shapes and the properties that say what is solid.
// Gives nothing if the text is not a Tiled map, or has none of those.
std::optional<std::string> tiled_map_without_solidity(std::string_view text);

// Whether JSON text looks like an LDtk project, or like one of its level files.
bool is_ldtk(std::string_view text);
// Paths of separate level files are relative to `folder`.
absl::StatusOr<TileMap> parse_ldtk(std::string_view text, const std::filesystem::path& folder,
                                   const LevelOptions& options);

}  // namespace townsfolk::nav
