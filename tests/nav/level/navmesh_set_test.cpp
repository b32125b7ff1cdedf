#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>

#include <cstring>

#include "server/nav/level/bake_cache.h"
#include "server/nav/level/formats/formats.h"
#include "tests/nav/level/level_checks.h"
#include "tests/support/files.h"

namespace townsfolk::nav::checks {
namespace {

constexpr unsigned short kWall = 0xffff;
constexpr unsigned short kSeamToLowX = 0x8000;
constexpr unsigned short kSeamToHighX = 0x8002;

// A tile of one rectangle, made by Detour itself. Its sides at low and high x are seams.
std::string detour_tile(glm::vec3 low, glm::vec<2, unsigned short> size,
                        std::span<const glm::vec3> link = {}) {
  const std::array<unsigned short, 12> vertices{0,      0, 0,      0,      0, size.y,
                                                size.x, 0, size.y, size.x, 0, 0};
  const std::array<unsigned short, 12> polygon{
      0, 1, 2, 3, kWall, kWall, kSeamToLowX, kWall, kSeamToHighX, kWall, kWall, kWall};
  const unsigned short flag = 1;
  const unsigned char zero = 0;
  const float link_radius = 0.5F;
  dtNavMeshCreateParams params{.verts = vertices.data(),
                               .vertCount = 4,
                               .polys = polygon.data(),
                               .polyFlags = &flag,
                               .polyAreas = &zero,
                               .polyCount = 1,
                               .nvp = 6,
                               .offMeshConVerts = link.empty() ? nullptr : &link[0].x,
                               .offMeshConRad = &link_radius,
                               .offMeshConFlags = &flag,
                               .offMeshConAreas = &zero,
                               .offMeshConDir = &zero,
                               .offMeshConCount = static_cast<int>(link.size() / 2),
                               .bmin = {low.x, low.y, low.z},
                               .bmax = {low.x + size.x, low.y + 1, low.z + size.y},
                               .walkableHeight = 2,
                               .walkableRadius = 0.3F,
                               .walkableClimb = 0.4F,
                               .cs = 1,
                               .ch = 1};
  unsigned char* data = nullptr;
  int size_bytes = 0;
  EXPECT_TRUE(dtCreateNavMeshData(&params, &data, &size_bytes));
  std::string tile(bytes_of(data, size_bytes));
  dtFree(data);
  return tile;
}

// A corridor that opens into the side of a hall, and a balcony above that a one-way link reaches.
std::string navmesh_set(bool wide_references) {
  const std::array<glm::vec3, 2> jump{{{18, 0, 9}, {12, 4, 9}}};
  const std::array<std::int32_t, 10> header{0x4D534554, 1, 3};
  std::string bytes(bytes_of(&header));
  for (std::string tile : {detour_tile({0, 0, 4}, {10, 2}), detour_tile({10, 0, 0}, {10, 10}, jump),
                           detour_tile({10, 4, 0}, {4, 10})}) {
    dtMeshHeader counts{};
    std::memcpy(&counts, tile.data(), sizeof counts);
    if (wide_references) {
      tile.insert(sizeof counts + 12 * counts.vertCount + sizeof(dtPoly) * counts.polyCount,
                  4 * counts.maxLinkCount, '\0');
    }
    const std::array<std::uint64_t, 2> wide{1, tile.size()};
    const std::array<std::uint32_t, 2> narrow{1, static_cast<std::uint32_t>(tile.size())};
    bytes.append(wide_references ? bytes_of(&wide) : bytes_of(&narrow)).append(tile);
  }
  return bytes;
}

struct DrawnPolygon {
  // x and z, clockwise as Detour has them.
  std::vector<glm::vec2> corners;
  unsigned short flags = 1;
  unsigned char area = 0;
};

// A level tile with those polygons. Edges on x = 10 are seams if `has_seams`.
std::string drawn_tile(const std::vector<DrawnPolygon>& drawn, bool has_seams = false,
                       float unit = 1) {
  std::vector<glm::vec3> vertices;
  std::vector<dtPoly> polygons;
  for (const auto& [corners, flags, area] : drawn) {
    dtPoly& polygon = polygons.emplace_back(dtPoly{.flags = flags, .areaAndtype = area});
    for (const glm::vec2 corner : corners) {
      const glm::vec2 next = corners[(polygon.vertCount + 1) % corners.size()];
      // As in Recast, only an edge with no neighbour in the tile is a seam.
      const bool is_shared = std::ranges::any_of(drawn, [&](const DrawnPolygon& other) {
        const auto at = std::ranges::find(other.corners, next) - other.corners.begin();
        return at < std::ssize(other.corners) &&
               other.corners[(at + 1) % other.corners.size()] == corner;
      });
      if (has_seams && corner.x == 10 && next.x == 10 && !is_shared) {
        polygon.neis[polygon.vertCount] = DT_EXT_LINK;
      }
      polygon.verts[polygon.vertCount++] = vertices.size();
      vertices.emplace_back(corner.x / unit, 0, corner.y / unit);
    }
  }
  const dtMeshHeader header{.magic = DT_NAVMESH_MAGIC,
                            .version = DT_NAVMESH_VERSION,
                            .polyCount = static_cast<int>(polygons.size()),
                            .vertCount = static_cast<int>(vertices.size()),
                            .walkableHeight = 2 / unit,
                            .walkableRadius = 0.3F / unit,
                            .walkableClimb = 0.4F / unit};
  return std::string(bytes_of(&header))
      .append(bytes_of(vertices.data(), vertices.size()))
      .append(bytes_of(polygons.data(), polygons.size()));
}

std::string set_of_tiles(const std::vector<std::string>& tiles) {
  const std::array<std::int32_t, 10> header{0x4D534554, 1, static_cast<int>(tiles.size())};
  std::string bytes(bytes_of(&header));
  for (const std::string& tile : tiles) {
    const std::array<std::uint32_t, 2> framing{1, static_cast<std::uint32_t>(tile.size())};
    bytes.append(bytes_of(&framing)).append(tile);
  }
  return bytes;
}

DrawnPolygon square_from(float x, unsigned short flags = 1, unsigned char area = 0) {
  return {{{x, 0}, {x, 10}, {x + 10, 10}, {x + 10, 0}}, flags, area};
}

// Gives 0 if there is no route. The level must load with no warning.
float walk_in_set(const std::string& bytes, glm::vec2 from, glm::vec2 to,
                  const LevelOptions& options = {}) {
  const Level level = load_bytes(bytes, options).value();
  EXPECT_TRUE(level.warnings.empty());
  EXPECT_TRUE(is_sound(level.mesh));
  const Route route = route_between(level.mesh, from, to);
  EXPECT_TRUE(!route.found || is_walkable(level.mesh, route));
  return route.found ? route.length_m : 0;
}

TEST(NavmeshSet, NobodyWalksOnDisabledOrSwimOnlyPolygons) {
  const auto walk_m = [](unsigned short sides, unsigned short middle, std::vector<CostRule> costs) {
    const std::string tile =
        drawn_tile({square_from(0, sides), square_from(10, middle, 1), square_from(20, sides)});
    return walk_in_set(set_of_tiles({tile}), {5, 5}, {25, 5}, {.costs = std::move(costs)});
  };
  for (const int open : {0x01, 0x03, 0x05, 0x08, 0x20, 0xffff}) EXPECT_EQ(walk_m(1, open, {}), 20);
  for (const int closed : {0x00, 0x02, 0x10, 0x11, 0x15}) EXPECT_EQ(walk_m(1, closed, {}), 0);
  // These sets use their flags in another way.
  for (const int all : {0x00, 0x02, 0x10}) EXPECT_EQ(walk_m(all, all, {}), 20);
  EXPECT_EQ(walk_m(1, 0x02, {{"1", 4}}), 20);
  EXPECT_EQ(walk_m(1, 0x11, {{"1", 4}}), 0);
  EXPECT_EQ(walk_m(1, 0x01, {{"1", kBlockedCost}}), 0);
}

TEST(NavmeshSet, CostsAreKeyedByAreaNumber) {
  const std::string bytes = set_of_tiles({drawn_tile({square_from(0), square_from(10, 1, 63)})});
  EXPECT_EQ(load_bytes(bytes, {.costs = {{"63", 4}}}).value().mesh.data().costs,
            (std::vector<float>{1, 4}));
  EXPECT_TRUE(fails_with(load_bytes(bytes, {.costs = {{"mud", 4}}}).status(), "'0', '63'"));
  EXPECT_TRUE(
      fails_with(load_bytes(bytes, {.costs = {{"0", kBlockedCost}, {"63", kBlockedCost}}}).status(),
                 "blocks every polygon"));
}

TEST(NavmeshSet, ASliverCutsNoWay) {
  const DrawnPolygon near_half{{{10, 0}, {10, 5}, {20, 5}, {20, 0}}};
  const DrawnPolygon far_half{{{10, 5}, {10, 10}, {20, 10}, {20, 5}}};
  const DrawnPolygon sliver{{{10, 0}, {10, 10}, {10, 5}}};
  std::vector<DrawnPolygon> drawn{square_from(0), sliver, near_half, far_half};
  EXPECT_EQ(walk_in_set(set_of_tiles({drawn_tile(drawn)}), {3, 3}, {17, 3}), 14);
  // At a tile's edge.
  EXPECT_EQ(walk_in_set(set_of_tiles({drawn_tile({square_from(0)}, true),
                                      drawn_tile({sliver, near_half, far_half}, true)}),
                        {3, 3}, {17, 3}),
            14);
  // Two slivers side by side.
  drawn[0].corners = {{0, 0}, {0, 10}, {10, 10}, {10, 7}, {10, 0}};
  drawn.push_back({{{10, 0}, {10, 7}, {10, 10}}});
  EXPECT_EQ(walk_in_set(set_of_tiles({drawn_tile(drawn)}), {3, 3}, {17, 3}), 14);
  // On a slant, where rounding leaves the corners not quite in line.
  for (int step = 0; step < 16; ++step) {
    const float angle = 0.1F + 0.37F * static_cast<float>(step);
    const auto turn = [&](glm::vec2 at) {
      return glm::vec2(at.x * std::cos(angle) - at.y * std::sin(angle) + 500,
                       at.x * std::sin(angle) + at.y * std::cos(angle));
    };
    std::vector<DrawnPolygon> turned = drawn;
    for (auto& each : turned) std::ranges::transform(each.corners, each.corners.begin(), turn);
    EXPECT_NEAR(walk_in_set(set_of_tiles({drawn_tile(turned)}), turn({3, 3}), turn({17, 3})), 14,
                0.01);
  }
}

TEST(NavmeshSet, AConcavePolygonIsCutUpAndAnInvertedOneIsReported) {
  DrawnPolygon notched{{{10, 0}, {10, 10}, {15, 4}, {20, 10}, {20, 0}}};
  const auto bytes = [&] {
    return set_of_tiles({drawn_tile({square_from(0), notched, square_from(20)})});
  };
  EXPECT_NEAR(walk_in_set(bytes(), {5, 5}, {25, 5}), 2 * std::hypot(10, 1), 0.001);
  std::ranges::reverse(notched.corners);
  EXPECT_NE(load_bytes(bytes()).value().warnings.at(0).find("1 polygons cross themselves or face"),
            std::string::npos);
}

TEST(NavmeshSet, ReadsKbengineSetsWhichHaveNoMagicNumber) {
  for (const bool wide_references : {false, true}) {
    const std::string bytes = navmesh_set(wide_references);
    EXPECT_EQ(walk_in_set(bytes.substr(4), {1, 5}, {18, 1}), walk_in_set(bytes, {1, 5}, {18, 1}));
    EXPECT_GT(walk_in_set(bytes.substr(4), {1, 5}, {18, 1}), 17);
  }
}

TEST(NavmeshSet, AppliesScaleAndRefusesAnotherUpAxis) {
  const std::string bytes = set_of_tiles({drawn_tile({square_from(0)}, false, 0.01F)});
  EXPECT_TRUE(fails_with(load_bytes(bytes).status(), "Set `scale`"));
  EXPECT_NEAR(walk_in_set(bytes, {1, 1}, {9, 1}, {.scene = {.scale = 0.01F}}), 8, 0.001);
  EXPECT_TRUE(fails_with(load_bytes(bytes, {.scene = {.up = UpAxis::kZ}}).status(), "Leave `up`"));
  const Level doubled = load_bytes(navmesh_set(false), {.scene = {.scale = 2}}).value();
  EXPECT_EQ(doubled.mesh.links().front().to.position, glm::vec3(24, 8, 18));
}

TEST(NavmeshSet, NamesTheEngineOfAForeignNavmesh) {
  const std::string tile = drawn_tile({square_from(0)});
  const std::string unreal_4 = std::string(tile).insert(sizeof(dtMeshHeader), 16, '\0');
  EXPECT_TRUE(fails_with(load_bytes(set_of_tiles({unreal_4})).status(), "Unreal Engine 4"));
  // Its parameters are doubles, and its tiles start with a version of 16 bits.
  const std::string unreal_5 = set_of_tiles({tile.substr(4)}).insert(40, 20, '\0');
  EXPECT_TRUE(fails_with(load_bytes(unreal_5).status(), "Unreal Engine 5"));
  EXPECT_TRUE(fails_with(load_bytes(unreal_5).status(), "Export the level as glTF"));
  const std::string unity = std::string(tile).replace(4, 1, "\x10");
  EXPECT_TRUE(fails_with(load_bytes(set_of_tiles({unity})).status(), "Unity's own tiles"));
}

TEST(OutsideNavmeshSet, GivesTheRoutesOfTheSharedCases) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto walk_m = [](const std::string& name, glm::vec2 from, glm::vec2 to) {
    return walk_in_set(test::read_file(test::shared_folder() / "cases" / name), from, to);
  };
  EXPECT_EQ(walk_m("navmesh-flags/open.bin", {5, 5}, {25, 5}), 20);
  EXPECT_EQ(walk_m("navmesh-flags/disabled.bin", {5, 5}, {25, 5}), 0);
  EXPECT_EQ(walk_m("navmesh-flags/water.bin", {5, 5}, {25, 5}), 0);
  EXPECT_EQ(walk_m("navmesh-sliver-cuts-the-way/sliver.bin", {3, 3}, {17, 3}), 14);
  EXPECT_EQ(walk_m("navmesh-kbengine/square.navmesh", {3, 3}, {8, 3}), 5);
}

TEST(NavmeshSet, JoinsTilesAndLinksWithEitherSizeOfReference) {
  for (const bool wide_references : {false, true}) {
    const Level level = load_bytes(navmesh_set(wide_references)).value();
    EXPECT_TRUE(level.warnings.empty());
    EXPECT_TRUE(is_sound(level.mesh));
    const Route route = route_between<glm::vec3>(level.mesh, {1, 0, 5}, {11, 4, 1});
    ASSERT_TRUE(is_walkable(level.mesh, route));
    ASSERT_EQ(route.corners.size(), 5);
    EXPECT_EQ(route.corners[1].point.position, glm::vec3(10, 0, 6));
    EXPECT_TRUE(route.corners[3].by_link);
    EXPECT_FALSE(route_between<glm::vec3>(level.mesh, {11, 4, 1}, {1, 0, 5}).found);
  }
}

TEST(NavmeshSet, WarnsOfABodyWiderThanItWasBakedFor) {
  const Level level = load_bytes(navmesh_set(false), {.radius_m = 0.5F}).value();
  ASSERT_EQ(level.warnings.size(), 1);
  EXPECT_NE(level.warnings[0].find("keeps only 0.3 m from walls"), std::string::npos);
}

TEST(NavmeshSet, ATruncatedSetSaysSo) {
  const std::string whole = navmesh_set(true);
  for (std::size_t size = 60; size < whole.size(); size += 13) {
    ASSERT_TRUE(fails_with(load_bytes(whole.substr(0, size)).status(), "truncated")) << size;
  }
  EXPECT_TRUE(fails_with(load_bytes(whole.substr(0, 20)).status(), "truncated"));
}

TEST(NavmeshSet, ChecksCountsAndIndices) {
  const auto status_with = [](std::size_t offset, char byte) {
    std::string bytes = navmesh_set(false);
    bytes[offset] = byte;
    return load_bytes(bytes).status();
  };
  const std::size_t tile = 48;
  const std::size_t polygon = tile + sizeof(dtMeshHeader) + 4 * sizeof(glm::vec3);
  EXPECT_TRUE(fails_with(status_with(4, 2), "version 2"));
  EXPECT_TRUE(fails_with(status_with(tile + offsetof(dtMeshHeader, version), 6), "version 6"));
  EXPECT_TRUE(fails_with(status_with(tile + offsetof(dtMeshHeader, polyCount), 9), "counts"));
  EXPECT_TRUE(fails_with(status_with(polygon + offsetof(dtPoly, verts), 4), "names a vertex"));
  EXPECT_TRUE(
      fails_with(status_with(polygon + offsetof(dtPoly, neis) + 2, 2), "names a neighbour"));
  EXPECT_TRUE(fails_with(status_with(polygon + offsetof(dtPoly, vertCount), 7), "has 7 vertices"));
}

TEST(NavmeshSet, WhateverIsDamagedItIsRefusedOrSound) {
  const std::string whole = navmesh_set(false);
  for (std::size_t offset = 0; offset < whole.size(); ++offset) {
    std::string bytes = whole;
    bytes[offset] = static_cast<char>(scramble(offset + 1));
    const absl::StatusOr<Level> level = parse_navmesh_set(bytes, {});
    if (!level.ok()) continue;
    ASSERT_TRUE(is_sound(level->mesh)) << offset;
    Random random(offset, 0, 0);
    const GroundPoint from = level->mesh.random_point(random);
    ASSERT_TRUE(Router(level->mesh).find(from, level->mesh.random_point(random)).found) << offset;
  }
}

}  // namespace
}  // namespace townsfolk::nav::checks
