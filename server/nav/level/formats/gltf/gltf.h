#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "server/nav/level/scene.h"

namespace townsfolk::nav {

// A small file can ask for much work, through compression and instances.
struct GltfLimits {
  std::size_t json_values = 20'000'000;
  // Of side files, decompressed data and decoded accessors together.
  std::size_t unpacked_bytes = std::size_t{2} << 30;
  // With every instance counted.
  std::size_t triangles = 20'000'000;
  std::size_t places = 200'000;
};

// In the file's own units and axes, as level_of_scene() takes them.
struct GltfLevel {
  Scene scene;
  std::vector<LevelObject> objects;
  std::vector<std::string> warnings;
};

// Whether the bytes are a GLB, or JSON that has glTF's keys.
bool is_gltf(std::string_view bytes);

// Parses glTF 2 or GLB. Paths of side files are relative to `folder`.
absl::StatusOr<GltfLevel> parse_gltf(std::string_view bytes, const std::filesystem::path& folder,
                                     const LevelOptions& options, const GltfLimits& limits = {});

}  // namespace townsfolk::nav
