#include "server/nav/level/bake/voxel_bake.h"

#include <Recast.h>
#include <tbb/parallel_for.h>

#include <glm/common.hpp>
#include <map>
#include <memory>
#include <mutex>

#include "aoi/cpu_quota.h"
#include "server/nav/level/bake/area_paint.h"
#include "server/nav/level/bake/patches.h"
#include "server/nav/level/box_tree.h"
#include "server/nav/level/formats/text.h"

namespace townsfolk::nav {
namespace {

// A ramp that was modelled at exactly the steepest slope must be walkable.
constexpr float kSlopeMarginDegrees = 0.5F;
constexpr float kVoxelHeightM = 0.05F;
constexpr int kTileVoxels = 128;
constexpr int kPatchSidesMax = 6;
constexpr float kOutlineErrorVoxels = 1.1F;
constexpr float kIslandMinM2 = 2;
constexpr float kMergedRegionM2 = 30;
constexpr float kHeightSpacingM = 1;
constexpr float kHeightErrorM = 0.1F;
// The straight edges of two tiles can differ in height by this much on uneven ground.
constexpr float kSeamErrorM = 0.3F;
constexpr std::size_t kTilesMax = 20'000;
constexpr std::size_t kTileEntriesMax = 50'000'000;

constexpr int layers_in(float height_m) {
  return static_cast<int>(height_m / kVoxelHeightM + 0.01F);
}

struct VoxelLayout {
  explicit VoxelLayout(const BakeSettings& settings)
      : voxel_m(std::clamp(settings.radius_m / 2, 0.1F, 0.25F)),
        radius(static_cast<int>(std::ceil(settings.radius_m / voxel_m - 0.01F))),
        border(radius + 3),
        step(layers_in(settings.step_m)),
        headroom(layers_in(settings.headroom_m)),
        slope_degrees(settings.slope_degrees + kSlopeMarginDegrees) {}

  float tile_m() const { return voxel_m * kTileVoxels; }
  float border_m() const { return voxel_m * static_cast<float>(border); }
  int voxels_in(float area_m2) const { return static_cast<int>(area_m2 / (voxel_m * voxel_m)); }

  float voxel_m;
  int radius;
  int border;
  int step;
  int headroom;
  float slope_degrees;
};

struct SceneTile {
  glm::ivec2 place;
  std::vector<std::uint32_t> triangles;
};

Bounds bounds_of_tile(const Scene& scene, const SceneTile& tile) {
  Bounds all = box_of(scene.corners(tile.triangles[0]));
  for (const std::uint32_t triangle : tile.triangles) {
    all = box_around(all, box_of(scene.corners(triangle)));
  }
  return all;
}

absl::StatusOr<std::vector<SceneTile>> sort_into_tiles(const Scene& scene,
                                                       const VoxelLayout& layout) {
  std::map<std::pair<int, int>, std::vector<std::uint32_t>> by_row_and_column;
  std::size_t entries = 0;
  for (std::uint32_t triangle = 0; triangle < scene.triangles.size(); ++triangle) {
    const Bounds box = box_of(scene.corners(triangle));
    const glm::ivec2 low = glm::floor((xz(box.low) - layout.border_m()) / layout.tile_m());
    const glm::ivec2 high = glm::floor((xz(box.high) + layout.border_m()) / layout.tile_m());
    for (int row = low.y; row <= high.y; ++row) {
      for (int column = low.x; column <= high.x; ++column, ++entries) {
        by_row_and_column[{row, column}].push_back(triangle);
      }
      if (by_row_and_column.size() > kTilesMax || entries > kTileEntriesMax) {
        return bad_level(
            "the mesh is too large to bake: the limit is {} tiles of {} m. Set `scale` if it is "
            "not in metres, or leave out distant scenery",
            kTilesMax, layout.tile_m());
      }
    }
  }
  std::vector<SceneTile> tiles;
  tiles.reserve(by_row_and_column.size());
  for (auto& [place, triangles] : by_row_and_column) {
    tiles.push_back({{place.second, place.first}, std::move(triangles)});
  }
  return tiles;
}

// Recast's stages for one tile.
class TileBake {
 public:
  TileBake(const Scene& scene, const VoxelLayout& layout, const SceneTile& tile)
      : scene_(scene), layout_(layout), tile_(tile) {
    const Bounds box = bounds_of_tile(scene, tile);
    const glm::vec2 corner = glm::vec2(tile.place) * layout.tile_m() - layout.border_m();
    const float side_m = layout.tile_m() + 2 * layout.border_m();
    // The layers are offset by half a voxel, so that floors at round heights do not fall between
    // two of them.
    const float bottom = (std::floor(box.low.y / kVoxelHeightM) - 1.5F) * kVoxelHeightM;
    box_ = {{corner.x, bottom, corner.y}, {corner.x + side_m, box.high.y + 1, corner.y + side_m}};
  }

  absl::StatusOr<std::vector<Patch>> run(std::uint32_t number) {
    if (layers_in(box_.high.y - box_.low.y) >= RC_SPAN_MAX_HEIGHT) {
      return bad_level(
          "near x={:.0f}, z={:.0f} the mesh is {:.0f} m from bottom to top, and the limit is 400 "
          "m. Set `scale` if it is not in metres, and leave out any sky",
          box_.low.x, box_.low.z, box_.high.y - box_.low.y);
    }
    if (!voxelise() || !trace_polygons()) {
      return bad_level("Recast could not bake the mesh near x={:.0f}, z={:.0f}. Simplify it there",
                       box_.low.x, box_.low.z);
    }
    std::vector<Patch> patches;
    patches.reserve(polygons_.npolys);
    for (int polygon = 0; polygon < polygons_.npolys; ++polygon) {
      patches.push_back(patch(polygon, number));
    }
    return patches;
  }

 private:
  bool voxelise() {
    const int side = kTileVoxels + 2 * layout_.border;
    const float* vertices = &scene_.vertices.front().x;
    const auto vertex_count = static_cast<int>(scene_.vertices.size());
    std::vector<std::array<int, 3>> triangles;
    triangles.reserve(tile_.triangles.size());
    for (const std::uint32_t at : tile_.triangles) triangles.push_back(scene_.triangles[at]);
    const int* corners = triangles.front().data();
    const auto count = static_cast<int>(tile_.triangles.size());
    std::vector<unsigned char> areas(count, RC_NULL_AREA);
    rcMarkWalkableTriangles(&context_, layout_.slope_degrees, vertices, vertex_count, corners,
                            count, areas.data());
    rcHeightfield solid;
    if (!rcCreateHeightfield(&context_, solid, side, side, &box_.low.x, &box_.high.x,
                             layout_.voxel_m, kVoxelHeightM) ||
        !rcRasterizeTriangles(&context_, vertices, vertex_count, corners, areas.data(), count,
                              solid, layout_.step)) {
      return false;
    }
    rcFilterLowHangingWalkableObstacles(&context_, layout_.step, solid);
    rcFilterLedgeSpans(&context_, layout_.headroom, layout_.step, solid);
    rcFilterWalkableLowHeightSpans(&context_, layout_.headroom, solid);
    if (!rcBuildCompactHeightfield(&context_, layout_.headroom, layout_.step, solid, open_)) {
      return false;
    }
    if (!scene_.areas.empty()) paint_areas(scene_, floors_among(areas), open_);
    return rcErodeWalkableArea(&context_, layout_.radius, open_);
  }

  std::vector<std::uint32_t> floors_among(const std::vector<unsigned char>& areas) const {
    std::vector<std::uint32_t> floors;
    for (std::size_t at = 0; at < areas.size(); ++at) {
      if (areas[at] != RC_NULL_AREA) floors.push_back(tile_.triangles[at]);
    }
    return floors;
  }

  bool trace_polygons() {
    rcContourSet contours;
    if (!rcBuildDistanceField(&context_, open_) ||
        !rcBuildRegions(&context_, open_, layout_.border, layout_.voxels_in(kIslandMinM2),
                        layout_.voxels_in(kMergedRegionM2)) ||
        !rcBuildContours(&context_, open_, kOutlineErrorVoxels, 0, contours)) {
      return false;
    }
    return contours.nconts == 0 ||
           (rcBuildPolyMesh(&context_, contours, kPatchSidesMax, polygons_) &&
            rcBuildPolyMeshDetail(&context_, polygons_, open_, kHeightSpacingM, kHeightErrorM,
                                  *heights_));
  }

  // A surface lies in the voxel under Recast's height for it.
  static float surface_height(float voxel_top) {
    return std::round((voxel_top - kVoxelHeightM / 2) * 1000) / 1000 + 0.0F;
  }

  Patch patch(int polygon, std::uint32_t number) const {
    const AreaId area = polygons_.areas[polygon];
    Patch patch{.tile = number, .cost = area == RC_WALKABLE_AREA ? 1 : scene_.area_costs[area]};
    const unsigned short* corners = &polygons_.polys[2 * kPatchSidesMax * polygon];
    const glm::vec3 origin(polygons_.bmin[0], polygons_.bmin[1], polygons_.bmin[2]);
    const auto position_of = [&](int corner) {
      const unsigned short* voxel = &polygons_.verts[3 * corners[corner]];
      return origin + glm::vec3(voxel[0], voxel[1], voxel[2]) *
                          glm::vec3(layout_.voxel_m, kVoxelHeightM, layout_.voxel_m);
    };
    for (int at = 0; at < kPatchSidesMax && corners[at] != RC_MESH_NULL_IDX; ++at) {
      const glm::vec3 point = position_of(at);
      const unsigned short beyond = corners[kPatchSidesMax + at];
      patch.vertices.push_back({{point.x, surface_height(point.y), point.z},
                                beyond != RC_MESH_NULL_IDX && (beyond & 0x8000) != 0});
    }
    const unsigned int* detail = &heights_->meshes[4 * polygon];
    const float* points = &heights_->verts[3 * detail[0]];
    // The detail starts with the polygon's own vertices, which some versions of Recast raise.
    const float raised_m = points[1] - position_of(0).y;
    for (unsigned int at = 0; at < detail[3]; ++at) {
      Triangle& triangle = patch.surface.emplace_back();
      for (const int corner : {0, 1, 2}) {
        const float* point = &points[3 * heights_->tris[4 * (detail[2] + at) + corner]];
        triangle[corner] = {point[0], surface_height(point[1] - raised_m), point[2]};
      }
    }
    return patch;
  }

  const Scene& scene_;
  const VoxelLayout& layout_;
  const SceneTile& tile_;
  Bounds box_;
  rcContext context_{false};
  rcCompactHeightfield open_;
  rcPolyMesh polygons_;
  std::unique_ptr<rcPolyMeshDetail, void (*)(rcPolyMeshDetail*)> heights_{rcAllocPolyMeshDetail(),
                                                                          rcFreePolyMeshDetail};
};

}  // namespace

absl::StatusOr<Mesh> bake_scene(const Scene& scene, const BakeSettings& settings,
                                const BakeProgress& progress) {
  const VoxelLayout layout(settings);
  const absl::StatusOr<std::vector<SceneTile>> tiles = sort_into_tiles(scene, layout);
  if (!tiles.ok()) return tiles.status();

  std::vector<absl::StatusOr<std::vector<Patch>>> baked(tiles->size());
  std::mutex progress_mutex;
  std::size_t done = 0;
  const auto bake_tile = [&](std::size_t at) {
    baked[at] = TileBake(scene, layout, (*tiles)[at]).run(at);
    const std::scoped_lock lock(progress_mutex);
    if (progress) progress(static_cast<float>(++done) / static_cast<float>(tiles->size()));
  };
  aoi::run_within_cpu_quota([&] { tbb::parallel_for(std::size_t{0}, tiles->size(), bake_tile); });

  std::vector<Patch> patches;
  for (absl::StatusOr<std::vector<Patch>>& tile : baked) {
    if (!tile.ok()) return tile.status();
    std::ranges::move(*tile, std::back_inserter(patches));
  }
  MeshData data = stitch(std::move(patches), std::max(2 * settings.step_m, kSeamErrorM));
  if (data.edges.empty()) {
    return bad_level(
        "the mesh has no walkable ground. Export it with floors that face upwards. Set `up` if y "
        "is "
        "not up, `scale` if it is not in metres, or `baked` if it is a finished navmesh");
  }
  return Mesh(std::move(data));
}

}  // namespace townsfolk::nav
