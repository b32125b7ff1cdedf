// Detour's navmesh sets (MSET), as RecastDemo and KBEngine save them. The tiles are read here and
// never given to Detour, which trusts every index, and which is built for one size of reference
// only.
#include <DetourNavMesh.h>

#include <cstring>

#include "base/file_scope.h"
#include "server/nav/level/bake/patches.h"
#include "server/nav/level/formats/formats.h"
#include "server/nav/level/formats/text.h"

namespace townsfolk::nav {
namespace {

constexpr std::int32_t kSetVersion = 1;
// "MSET" as a little-endian number. KBEngine's sets lack it, and are otherwise the same.
constexpr std::string_view kSetMagic = "TESM";
// After the magic number: the version, the number of tiles, and a dtNavMeshParams.
constexpr std::size_t kSetHeaderBytes = 36;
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

// Unreal Engine 4 has four more numbers in a tile's header, under the same magic number and
// version. So its first polygon lies that much further on.
bool is_unreal_4_tile(std::string_view bytes, const dtMeshHeader& header) {
  constexpr std::size_t kHeaderBytes = sizeof(dtMeshHeader) + 16;
  if (header.vertCount < 3 || header.polyCount < 1) return false;
  const std::size_t polygon_at = kHeaderBytes + header.vertCount * sizeof(glm::vec3);
  if (polygon_at + sizeof(dtPoly) > bytes.size()) return false;
  const auto polygon = record_at<dtPoly>(bytes, polygon_at);
  return record_at<std::uint32_t>(bytes, kHeaderBytes - 4) <= UINT16_MAX &&
         polygon.vertCount >= 3 && polygon.vertCount <= DT_VERTS_PER_POLYGON &&
         std::ranges::all_of(std::span(polygon.verts, polygon.vertCount),
                             [&](int vertex) { return vertex < header.vertCount; });
}

absl::Status foreign_navmesh(std::string_view what) {
  return absl::UnimplementedError(
      fmt::format("{}. Export the level as glTF, or the navmesh's polygons as OBJ with `baked: "
                  "true`",
                  what));
}

void scale_tile(StoredTile& tile, float scale) {
  for (glm::vec3& vertex : tile.vertices) vertex *= scale;
  for (glm::vec3& vertex : tile.detail_vertices) vertex *= scale;
  for (dtOffMeshConnection& connection : tile.connections) {
    for (float& coordinate : connection.pos) coordinate *= scale;
    connection.rad *= scale;
  }
  tile.header.walkableHeight *= scale;
  tile.header.walkableRadius *= scale;
  tile.header.walkableClimb *= scale;
}

bool is_within_level(glm::vec3 point) {
  return std::abs(point.x) <= kLevelExtentMaxM && std::abs(point.y) <= kLevelExtentMaxM &&
         std::abs(point.z) <= kLevelExtentMaxM;
}

absl::StatusOr<StoredTile> read_stored_tile(std::string_view bytes, TileFraming framing,
                                            std::optional<float> scale) {
  constexpr int kUnityTileVersion = 16;
  constexpr float kBodyHeightMaxM = 20;
  if (bytes.size() < sizeof(dtMeshHeader)) return bad_level("it is too short to be a tile");
  StoredTile tile{record_at<dtMeshHeader>(bytes, 0)};
  const dtMeshHeader& header = tile.header;
  if (header.magic != DT_NAVMESH_MAGIC) return bad_level("it does not start as a Detour tile does");
  if (header.version == kUnityTileVersion) {
    return foreign_navmesh("this navmesh has Unity's own tiles, which are not read");
  }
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
  if (!reader.fits_exactly()) {
    return is_unreal_4_tile(bytes, header)
               ? foreign_navmesh("this is a navmesh of Unreal Engine 4, whose tiles are not read")
               : bad_level("its counts do not add up to its size");
  }
  if (!scale && header.walkableHeight > kBodyHeightMaxM && !base::FileScope::reads_copies()) {
    return absl::FailedPreconditionError(
        fmt::format("the navmesh was baked for a body {} units high, so it is not in metres. Set "
                    "`scale`, such as 0.01 for centimetres",
                    header.walkableHeight));
  }
  scale_tile(tile, scale.value_or(1));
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

// How far a polygon's flags allow walking. Only the best rank that a set has is walked on, because
// a set with no open polygon must use its flags in some other way, or not at all.
enum class FlagRank { kNoFlags, kClosed, kOpen };

// The flags are RecastDemo's. A set with higher flags has a scheme of its own.
FlagRank rank_of_flags(unsigned flags, bool has_cost) {
  constexpr unsigned kSwim = 0x02;
  constexpr unsigned kDisabled = 0x10;
  if (flags == 0) return FlagRank::kNoFlags;
  if (flags == kSwim || flags == kDisabled) return has_cost ? FlagRank::kOpen : FlagRank::kClosed;
  return flags > kDisabled && flags < 2 * kDisabled ? FlagRank::kClosed : FlagRank::kOpen;
}

// Gathers the tiles of a set into a level.
class SetAssembly {
 public:
  explicit SetAssembly(const std::vector<CostRule>& costs) : areas_(costs) {}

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
      const auto [part, cost] = classify(tile.polygons[index]);
      patch->cost = cost;
      part.has_polygons = true;
      if (cost != kBlockedCost) part.patches.push_back(*std::move(patch));
    }
    for (const dtOffMeshConnection& connection : tile.connections) {
      if (connection.poly >= tile.polygons.size() || !std::isfinite(connection.rad)) {
        return bad_level("an off-mesh link names a polygon that is not there, or has no radius");
      }
      const auto [part, cost] = classify(tile.polygons[connection.poly]);
      if (cost != kBlockedCost) part.connections.push_back(connection);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Level> finish(float body_radius_m) && {
    if (absl::Status status = areas_.check_all_used("area number"); !status.ok()) return status;
    std::size_t rank = parts_.size() - 1;
    while (rank > 0 && !parts_[rank].has_polygons) --rank;
    Part& part = parts_[rank];
    if (part.has_polygons && part.patches.empty()) {
      return bad_level("`costs` blocks every polygon of the navmesh. Leave some area open");
    }
    std::size_t lost = 0;
    MeshData data = stitch(std::move(part.patches), 2 * climb_m_, &lost);
    if (data.edges.empty()) return bad_level("the navmesh has no polygons. Bake it again");
    Level level{Mesh(data)};
    if (lost > 0) {
      level.warnings.push_back(fmt::format(
          "{} polygons cross themselves or face downwards, and are left out. Bake it again", lost));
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
    // Also counts those that `costs` blocks.
    bool has_polygons = false;
  };

  // Gives the polygon's part and its cost.
  std::pair<Part&, float> classify(const dtPoly& polygon) {
    const std::optional<AreaId> area = areas_.find(std::to_string(polygon.getArea()));
    const float cost = areas_.costs()[area.value_or(kPlainArea)];
    const FlagRank rank = rank_of_flags(polygon.flags, area.has_value());
    return {parts_[static_cast<std::size_t>(rank)], cost};
  }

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

  Areas areas_;
  std::array<Part, 3> parts_;  // By FlagRank.
  std::size_t triangles_ = 0;
  float climb_m_ = 0;
  float radius_m_ = kRadiusMaxM;
};

// The file does not say how wide its references are, but the first tile's magic number shows it.
std::optional<TileFraming> find_framing(std::string_view tiles) {
  for (const TileFraming framing : kTileFramings) {
    if (tiles.size() >= framing.total_bytes + 4 &&
        record_at<std::int32_t>(tiles, framing.total_bytes) == DT_NAVMESH_MAGIC) {
      return framing;
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_navmesh_set(std::string_view bytes) {
  return bytes.starts_with(kSetMagic) ||
         (bytes.size() > kSetHeaderBytes && record_at<std::int32_t>(bytes, 0) == kSetVersion &&
          find_framing(bytes.substr(kSetHeaderBytes)));
}

absl::StatusOr<Level> parse_navmesh_set(std::string_view bytes, const LevelOptions& options) {
  if (options.scene.up == UpAxis::kZ) {
    return bad_level("a Detour navmesh always has y up. Leave `up` out");
  }
  if (bytes.starts_with(kSetMagic)) bytes.remove_prefix(kSetMagic.size());
  if (bytes.size() < kSetHeaderBytes) {
    return bad_level("the navmesh set ends within its header: it is truncated. Export it again");
  }
  if (const auto version = record_at<std::int32_t>(bytes, 0); version != kSetVersion) {
    return bad_level(
        "the navmesh set has version {}, and only version {} is supported. Save it as RecastDemo "
        "does (in recast4j, with C compatibility)",
        version, kSetVersion);
  }
  const auto tile_count = record_at<std::uint32_t>(bytes, 4);
  bytes.remove_prefix(kSetHeaderBytes);
  if (!find_framing(bytes) && tile_count > 0 && bytes.size() >= sizeof(dtMeshHeader)) {
    return foreign_navmesh(
        "this navmesh set does not hold Detour's own tiles. It is probably from Unreal Engine 5, "
        "whose tiles are not read");
  }
  const TileFraming framing = find_framing(bytes).value_or(kTileFramings[0]);
  SetAssembly assembly(options.costs);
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
        read_stored_tile(bytes.substr(framing.total_bytes, size), framing, options.scene.scale);
    absl::Status status = tile.ok() ? assembly.add(*tile, number) : tile.status();
    // The other codes are for what is true of the whole set.
    if (absl::IsInvalidArgument(status)) {
      return bad_level("tile {} of the navmesh set is unusable: {}. Export it again", number + 1,
                       std::string(status.message()));
    }
    if (!status.ok()) return status;
    bytes.remove_prefix(framing.total_bytes + size);
  }
  return std::move(assembly).finish(options.radius_m);
}

}  // namespace townsfolk::nav
