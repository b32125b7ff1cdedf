#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>

#include <cstring>

#include "server/nav/level/bake_cache.h"
#include "server/nav/level/formats/formats.h"
#include "tests/nav/level/level_checks.h"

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
    const absl::StatusOr<Level> level = parse_navmesh_set(bytes, kBodyRadiusM);
    if (!level.ok()) continue;
    ASSERT_TRUE(is_sound(level->mesh)) << offset;
    Random random(offset, 0, 0);
    const GroundPoint from = level->mesh.random_point(random);
    ASSERT_TRUE(Router(level->mesh).find(from, level->mesh.random_point(random)).found) << offset;
  }
}

}  // namespace
}  // namespace townsfolk::nav::checks
