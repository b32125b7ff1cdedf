#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "server/nav/level/costs.h"
#include "server/nav/level/mesh.h"

namespace townsfolk::nav {

inline constexpr float kBodyRadiusM = 0.25F;
// No coordinate of a level lies further from the origin. Up to here, a float is exact to a
// millimetre.
inline constexpr float kLevelExtentMaxM = 16384;
inline constexpr float kRadiusMaxM = 5;
inline constexpr float kCellMinM = 0.05F;
inline constexpr std::size_t kIgnoredNamesMax = 256;
inline constexpr std::size_t kLevelFileBytesMax = std::size_t{512} << 20;

absl::Status check_radius(float radius_m);

// Receives the fraction of a bake that is done. It may be called from any thread, but never
// concurrently.
using BakeProgress = std::function<void(float)>;

// $TOWNSFOLK_CACHE, or else `townsfolk` under $XDG_CACHE_HOME or ~/.cache. Empty for no cache.
std::filesystem::path default_cache_folder();

enum class UpAxis { kY, kZ };

inline std::optional<UpAxis> up_axis_named(std::string_view name) {
  if (name == "y" || name == "Y") return UpAxis::kY;
  if (name == "z" || name == "Z") return UpAxis::kZ;
  return std::nullopt;
}

struct OptionRange {
  double low;
  double high;
};

inline constexpr OptionRange kScaleRange{0.0001, 1000};
inline constexpr OptionRange kSlopeRangeDegrees{0, 85};
inline constexpr OptionRange kStepRangeM{0, 5};
inline constexpr OptionRange kHeadroomRangeM{0.2, 10};

// How a mesh is read. While `scale`, `up` or `baked` is not given, a mesh that seems to need it is
// refused.
struct SceneOptions {
  // The file's unit, in metres.
  std::optional<float> scale;
  std::optional<UpAxis> up;
  // Whether the mesh is a finished navmesh, which is welded and not shrunk.
  std::optional<bool> baked;
  std::optional<float> slope_degrees;
  std::optional<float> step_m;
  std::optional<float> headroom_m;
};

inline constexpr int kProjectDepthMax = 1000;

// Which levels of an LDtk project are read.
struct ProjectPart {
  // If empty, the first world.
  std::string world;
  // If empty, all levels at one depth.
  std::string level;
  std::optional<int> depth;

  bool operator==(const ProjectPart&) const = default;
};

struct LevelOptions {
  float radius_m = kBodyRadiusM;
  // The side of a grid's cell or of a Tiled map's tile.
  float cell_m = 1;
  // The layer that blocks, or a Tiled group, by name or as `group/name`. If empty, layers with a
  // usual name such as "Collisions" or "Walls" block.
  std::string layer;
  ProjectPart part;
  // At most kCostRulesMax.
  std::vector<CostRule> costs;
  SceneOptions scene;
  // The glTF scene to read, by name or number. If empty, the file's own choice is read.
  std::string scene_name;
  // The glTF nodes and meshes that are decoration. `*` stands for any text. At most
  // kIgnoredNamesMax.
  std::vector<std::string> ignore;
  std::filesystem::path cache_folder = default_cache_folder();
  BakeProgress progress;
};

// An object of a Tiled map, an entity of an LDtk project or a node of a glTF scene, in metres.
struct LevelObject {
  enum class Shape { kPoint, kRectangle, kEllipse, kPolygon, kPolyline };

  std::uint32_t id = 0;
  std::string name;        // May be empty, and need not be unique.
  std::string class_name;  // Tiled's "class", or "type" in older files.
  std::string layer;
  std::vector<std::pair<std::string, std::string>> properties;
  Shape shape = Shape::kPoint;
  glm::vec2 centre{};
  // Only a level with heights gives one.
  std::optional<float> height_m;
  // It has a shape that blocks, so its own point is not where people stand.
  bool is_solid = false;
  // The direction of its front, from +x towards +z.
  std::optional<float> facing_rad;
  // The radius of the largest circle around the centre that fits in the shape. 0 for points and
  // lines.
  float radius_m = 0;
  // The outline, or the line. Empty for a point.
  std::vector<glm::vec2> points;
};

struct Level {
  Mesh mesh;
  std::vector<LevelObject> objects;
  // Things that did not stop the load, but that the user should be shown.
  std::vector<std::string> warnings;
  bool from_cache = false;
};

// Reads a level of any format. A failure's message names
// the file, the cause and the remedy.
absl::StatusOr<Level> load_level(const std::filesystem::path& file,
                                 const LevelOptions& options = {});

// Level ground from the origin to `size_m`, walled at its edges.
absl::StatusOr<Mesh> open_ground(glm::vec2 size_m, float radius_m = kBodyRadiusM);

}  // namespace townsfolk::nav
