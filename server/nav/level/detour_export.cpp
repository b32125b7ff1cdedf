#include "server/nav/level/detour_export.h"

#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <absl/container/flat_hash_map.h>

#include <cstring>
#include <tuple>

#include "server/nav/level/level.h"

namespace townsfolk::nav {
namespace {

constexpr unsigned short kDetourNone = 0xffff;

struct DetourArrays {
  std::vector<glm::vec3> vertices;
  // For each polygon, six vertices and then six neighbours.
  std::vector<unsigned short> polygons;
};

std::optional<DetourArrays> to_detour_arrays(const Mesh& mesh) {
  DetourArrays arrays;
  arrays.polygons.assign(mesh.polygon_count() * 2 * DT_VERTS_PER_POLYGON, kDetourNone);
  absl::flat_hash_map<std::tuple<float, float, float>, std::size_t> index_of;
  for (std::uint32_t polygon = 0; polygon < mesh.polygon_count(); ++polygon) {
    const std::span<const Edge> sides = mesh.edges(polygon);
    if (sides.size() > DT_VERTS_PER_POLYGON) return std::nullopt;
    unsigned short* entry = &arrays.polygons[polygon * 2 * DT_VERTS_PER_POLYGON];
    // Detour winds the other way round.
    for (std::size_t at = 0; at < sides.size(); ++at) {
      const glm::vec3 point = sides[(sides.size() - at) % sides.size()].position();
      const auto [known, is_new] =
          index_of.try_emplace({point.x, point.y, point.z}, arrays.vertices.size());
      if (is_new) arrays.vertices.push_back(point);
      entry[at] = known->second;
      entry[DT_VERTS_PER_POLYGON + at] = sides[sides.size() - 1 - at].neighbour & kDetourNone;
    }
  }
  if (mesh.polygon_count() >= DT_EXT_LINK || arrays.vertices.size() >= kDetourNone) {
    return std::nullopt;
  }
  return arrays;
}

}  // namespace

absl::StatusOr<std::shared_ptr<dtNavMesh>> to_detour(const Mesh& mesh) {
  const std::optional<DetourArrays> arrays = to_detour_arrays(mesh);
  if (!arrays) return absl::OutOfRangeError("the mesh does not fit into one Detour tile");

  const glm::vec3 low = mesh.bounds().low - 1.0F;
  const glm::vec3 high = mesh.bounds().high + 1.0F;
  const float step_m = std::max({high.x - low.x, high.y - low.y, high.z - low.z}) / 60'000;
  std::vector<unsigned short> rounded;
  for (const glm::vec3 vertex : arrays->vertices) {
    for (const int axis : {0, 1, 2}) rounded.push_back(std::lround((vertex - low)[axis] / step_m));
  }
  const std::vector<unsigned short> flags(mesh.polygon_count(), 1);
  const std::vector<unsigned char> areas(mesh.polygon_count(), 0);
  dtNavMeshCreateParams params{.verts = rounded.data(),
                               .vertCount = static_cast<int>(arrays->vertices.size()),
                               .polys = arrays->polygons.data(),
                               .polyFlags = flags.data(),
                               .polyAreas = areas.data(),
                               .polyCount = static_cast<int>(mesh.polygon_count()),
                               .nvp = DT_VERTS_PER_POLYGON,
                               .bmin = {low.x, low.y, low.z},
                               .bmax = {high.x, high.y, high.z},
                               .walkableHeight = 2,
                               .walkableRadius = kBodyRadiusM,
                               .walkableClimb = 0.5F,
                               .cs = step_m,
                               .ch = step_m,
                               .buildBvTree = true};
  unsigned char* tile = nullptr;
  int tile_bytes = 0;
  std::shared_ptr<dtNavMesh> detour(dtAllocNavMesh(), dtFreeNavMesh);
  if (!dtCreateNavMeshData(&params, &tile, &tile_bytes) ||
      dtStatusFailed(detour->init(tile, tile_bytes, DT_TILE_FREE_DATA))) {
    dtFree(tile);
    return absl::InternalError("Detour refused the mesh");
  }
  // The builder takes only rounded vertices, but the tile can hold the exact ones.
  std::memcpy(std::as_const(*detour).getTile(0)->verts, arrays->vertices.data(),
              arrays->vertices.size() * sizeof(glm::vec3));
  return detour;
}

}  // namespace townsfolk::nav
