// Detour's navmesh sets (MSET), as RecastDemo saves them. The tiles are read here and never given
// to Detour, which trusts every index, and which is built for one size of reference only.
#include <DetourNavMesh.h>

#include <cstring>

#include "server/nav/level/bake/patches.h"
#include "server/nav/level/formats/formats.h"
#include "server/nav/level/formats/text.h"

namespace townsfolk::nav {
namespace {

constexpr std::int32_t kSetVersion = 1;
constexpr std::size_t kSetHeaderBytes = 40;
constexpr std::size_t kSetTrianglesMax = 20'000'000;

// What comes before each tile: a reference of 4 or 8 bytes, the tile's size, and any padding.
struct TileFraming {
  std::size_t reference_bytes;
  std::size_t total_bytes;

  // A link holds one reference and 8 bytes more.
  std::size_t link_bytes() const { return reference_bytes + 8; }
};
constexpr std::array<TileFraming, 3> kTileFramings{{{4, 8}, {8, 16}, {8, 12}}};

template <typename Record>
Record record_at(std::string_view bytes, std::size_t offset) {
  Record record;
  std::memcpy(&record, bytes.data() + offset, sizeof record);
  return record;
}

// The sections of one tile, copied out of the file.
struct StoredTile {
  dtMeshHeader header;
  std::vector<glm::vec3> vertices;
  std::vector<dtPoly> polygons;
  std::vector<dtPolyDetail> details;
  std::vector<glm::vec3> detail_vertices;
  std::vector<std::array<std::uint8_t, 4>> detail_triangles;
  std::vector<dtOffMeshConnection> connections;
};

class SectionReader {
 public:
  explicit SectionReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(int count, std::size_t record_bytes) {
    fits_ = fits_ && count >= 0 && count * record_bytes <= rest_.size();
    const std::string_view section = rest_.substr(0, fits_ ? count * record_bytes : 0);
    rest_.remove_prefix(section.size());
    return section;
  }
  template <typename Record>
  void read(int count, std::vector<Record>& records) {
    const std::string_view section = take(count, sizeof(Record));
    for (std::size_t at = 0; at < section.size(); at += sizeof(Record)) {
      records.push_back(record_at<Record>(section, at));
    }
  }
  bool fits_exactly() const { return fits_ && rest_.empty(); }

 private:
  std::string_view rest_;
  bool fits_ = true;
};

bool is_within_level(glm::vec3 point) {
  return std::abs(point.x) <= kLevelExtentMaxM && std::abs(point.y) <= kLevelExtentMaxM &&
         std::abs(point.z) <= kLevelExtentMaxM;
}

absl::StatusOr<StoredTile> read_stored_tile(std::string_view bytes, TileFraming framing) {
  if (bytes.size() < sizeof(dtMeshHeader)) return bad_level("it is too short to be a tile");
  StoredTile tile{record_at<dtMeshHeader>(bytes, 0)};
  const dtMeshHeader& header = tile.header;
  if (header.magic != DT_NAVMESH_MAGIC) return bad_level("it does not start as a Detour tile does");
  if (header.version != DT_NAVMESH_VERSION) {
    return bad_level("it has version {}, and only Detour's version {} is supported", header.version,
                     DT_NAVMESH_VERSION);
  }
  SectionReader reader(bytes.substr(sizeof header));
  reader.read(header.vertCount, tile.vertices);
  reader.read(header.polyCount, tile.polygons);
  reader.take(header.maxLinkCount, framing.link_bytes());
  reader.read(header.detailMeshCount, tile.details);
  reader.read(header.detailVertCount, tile.detail_vertices);
  reader.read(header.detailTriCount, tile.detail_triangles);
  reader.take(header.bvNodeCount, sizeof(dtBVNode));
  reader.read(header.offMeshConCount, tile.connections);
  if (!reader.fits_exactly()) return bad_level("its counts do not add up to its size");
  if (!std::ranges::all_of(tile.vertices, is_within_level) ||
      !std::ranges::all_of(tile.detail_vertices, is_within_level)) {
    return bad_level("it has a vertex that is not within {} m of the origin", kLevelExtentMaxM);
  }
  if (!(header.walkableClimb >= 0 && header.walkableClimb <= kLevelExtentMaxM)) {
    return bad_level("its step height is not a length");
  }
  return tile;
}

absl::Status read_patch_surface(const StoredTile& tile, const dtPolyDetail& detail, Patch& patch) {
  if (std::size_t{detail.vertBase} + detail.vertCount > tile.detail_vertices.size() ||
      std::size_t{detail.triBase} + detail.triCount > tile.detail_triangles.size()) {
    return bad_level("a polygon's height detail lies outside the tile");
  }
  const std::size_t own = patch.vertices.size();
  for (const auto& corners :
       std::span(tile.detail_triangles).subspan(detail.triBase, detail.triCount)) {
    Triangle& triangle = patch.surface.emplace_back();
    for (const int at : {0, 1, 2}) {
      if (corners[at] >= own + detail.vertCount) {
        return bad_level("a height triangle names a vertex that is not there");
      }
      triangle[at] = corners[at] < own ? patch.vertices[corners[at]].position
                                       : tile.detail_vertices[detail.vertBase + corners[at] - own];
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Patch> read_patch(const StoredTile& tile, std::size_t index) {
  const dtPoly& polygon = tile.polygons[index];
  if (polygon.vertCount < 3 || polygon.vertCount > DT_VERTS_PER_POLYGON) {
    return bad_level("a polygon has {} vertices", int{polygon.vertCount});
  }
  Patch patch;
  for (int at = 0; at < polygon.vertCount; ++at) {
    const bool is_seam = (polygon.neis[at] & DT_EXT_LINK) != 0;
    if (polygon.verts[at] >= tile.vertices.size()) {
      return bad_level("a polygon names a vertex that is not there");
    }
    if (!is_seam && polygon.neis[at] > tile.polygons.size()) {
      return bad_level("a polygon names a neighbour that is not there");
    }
    patch.vertices.push_back({tile.vertices[polygon.verts[at]], is_seam});
  }
  if (index < tile.details.size()) {
    if (auto status = read_patch_surface(tile, tile.details[index], patch); !status.ok()) {
      return status;
    }
  }
  return patch;
}

// Gathers the tiles of a set into a level.
class SetAssembly {
 public:
  absl::Status add(const StoredTile& tile, std::uint32_t number) {
    climb_m_ = std::max(climb_m_, tile.header.walkableClimb);
    radius_m_ = std::min(radius_m_, tile.header.walkableRadius);
    for (std::size_t index = 0; index < tile.polygons.size(); ++index) {
      if (tile.polygons[index].getType() == DT_POLYTYPE_OFFMESH_CONNECTION) continue;
      absl::StatusOr<Patch> patch = read_patch(tile, index);
      if (!patch.ok()) return patch.status();
      patch->tile = number;
      triangles_ += patch->surface.size();
      if (triangles_ > kSetTrianglesMax) {
        return bad_level("the set has more than {} height triangles", kSetTrianglesMax);
      }
      parts_[tile.polygons[index].flags != 0].patches.push_back(*std::move(patch));
    }
    for (const dtOffMeshConnection& connection : tile.connections) {
      if (connection.poly >= tile.polygons.size() || !std::isfinite(connection.rad)) {
        return bad_level("an off-mesh link names a polygon that is not there, or has no radius");
      }
      parts_[tile.polygons[connection.poly].flags != 0].connections.push_back(connection);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Level> finish(float body_radius_m) && {
    // Detour walks only on polygons that have a flag. If no polygon has one, flags were never set,
    // and all count.
    Part& part = parts_[!parts_[1].patches.empty()];
    const std::size_t patch_count = part.patches.size();
    MeshData data = stitch(std::move(part.patches), 2 * climb_m_);
    if (data.edges.empty()) return bad_level("the navmesh has no polygons. Bake it again");
    Level level{Mesh(data)};
    if (const std::size_t lost = patch_count - level.mesh.polygon_count(); lost > 0) {
      level.warnings.push_back(fmt::format("{} polygons are not convex, and are left out", lost));
    }
    if (radius_m_ < body_radius_m - 0.01F) {
      level.warnings.push_back(fmt::format(
          "the navmesh keeps only {} m from walls, and a body's radius is {} m. Bake it with that",
          radius_m_, body_radius_m));
    }
    std::size_t loose = 0;
    for (const dtOffMeshConnection& connection : part.connections) {
      if (!attach(level.mesh, connection, data.links)) ++loose;
    }
    if (loose > 0) {
      level.warnings.push_back(
          fmt::format("{} off-mesh links do not end on the navmesh, and are left out", loose));
    }
    if (!data.links.empty()) level.mesh = Mesh(std::move(data));
    return level;
  }

 private:
  struct Part {
    std::vector<Patch> patches;
    std::vector<dtOffMeshConnection> connections;
  };

  bool attach(const Mesh& mesh, const dtOffMeshConnection& connection,
              std::vector<Link>& links) const {
    const auto ground_at = [&](const float* end) {
      return mesh.nearest(glm::vec3(end[0], end[1], end[2]), std::hypot(connection.rad, climb_m_));
    };
    const std::optional<GroundPoint> from = ground_at(&connection.pos[0]);
    const std::optional<GroundPoint> to = ground_at(&connection.pos[3]);
    if (!from || !to) return false;
    links.push_back({*from, *to});
    if ((connection.flags & DT_OFFMESH_CON_BIDIR) != 0) links.push_back({*to, *from});
    return true;
  }

  std::array<Part, 2> parts_;  // [0] has no flags, and [1] has flags.
  std::size_t triangles_ = 0;
  float climb_m_ = 0;
  float radius_m_ = kRadiusMaxM;
};

// The file does not say how wide its references are, but the first tile's magic number shows it.
TileFraming find_framing(std::string_view tiles) {
  for (const TileFraming framing : kTileFramings) {
    if (tiles.size() >= framing.total_bytes + 4 &&
        record_at<std::int32_t>(tiles, framing.total_bytes) == DT_NAVMESH_MAGIC) {
      return framing;
    }
  }
  return kTileFramings[0];
}

}  // namespace

absl::StatusOr<Level> parse_navmesh_set(std::string_view bytes, float radius_m) {
  if (bytes.size() < kSetHeaderBytes) {
    return bad_level("the navmesh set ends within its header: it is truncated. Export it again");
  }
  if (const auto version = record_at<std::int32_t>(bytes, 4); version != kSetVersion) {
    return bad_level(
        "the navmesh set has version {}, and only version {} is supported. Save it as RecastDemo "
        "does (in recast4j, with C compatibility)",
        version, kSetVersion);
  }
  const auto tile_count = record_at<std::uint32_t>(bytes, 8);
  bytes.remove_prefix(kSetHeaderBytes);
  const TileFraming framing = find_framing(bytes);
  SetAssembly assembly;
  for (std::uint32_t number = 0; number < tile_count; ++number) {
    const bool has_framing = bytes.size() >= framing.total_bytes;
    const std::size_t size =
        has_framing ? record_at<std::uint32_t>(bytes, framing.reference_bytes) : 0;
    if (bytes.size() < framing.total_bytes + size) {
      return bad_level(
          "the navmesh set ends within tile {} of {}: it is truncated. Export it again", number + 1,
          tile_count);
    }
    const absl::StatusOr<StoredTile> tile =
        read_stored_tile(bytes.substr(framing.total_bytes, size), framing);
    const absl::Status status = tile.ok() ? assembly.add(*tile, number) : tile.status();
    if (!status.ok()) {
      return bad_level("tile {} of the navmesh set is unusable: {}. Export it again", number + 1,
                       std::string(status.message()));
    }
    bytes.remove_prefix(framing.total_bytes + size);
  }
  return std::move(assembly).finish(radius_m);
}

}  // namespace townsfolk::nav
