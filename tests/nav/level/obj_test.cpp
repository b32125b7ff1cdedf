#include <fmt/core.h>

#include "server/nav/level/formats/formats.h"
#include "tests/nav/level/level_checks.h"
#include "tests/support/obj_text.h"

namespace townsfolk::nav::checks {
namespace {

using test::obj_floor;
using test::obj_wall;

TEST(Obj, StairsLeadToAFloorAboveTheFloor) {
  std::string text = obj_floor({0, 0, 0}, {20, 0, 8}) + obj_floor({10, 3, 0}, {20, 3, 8});
  for (int step = 0; step < 15; ++step) {
    const float x = 5.5F + 0.3F * step;
    const float y = 0.2F * (step + 1);
    text += obj_floor({x, y, 0}, {x + 0.3F, y, 2}) + obj_wall({x, y - 0.2F, 0}, {x, y, 2});
  }
  const Mesh mesh = load_bytes(text).value().mesh;
  EXPECT_TRUE(is_sound(mesh));
  const GroundPoint below = mesh.nearest(glm::vec3(18, 0, 6), 0.05F).value();
  const GroundPoint above = mesh.nearest(glm::vec3(18, 3, 6), 0.05F).value();
  EXPECT_EQ(mesh.nearest(glm::vec2(18, 6), 0).value().polygon, below.polygon);
  EXPECT_FALSE(mesh.can_walk_straight(below, above));
  const Route route = Router(mesh).find(below, above);
  EXPECT_TRUE(is_walkable(mesh, route));
  EXPECT_NEAR(route.length_m, 27, 2.5);
}

TEST(Obj, AGentleSlopeIsWalkedAtItsHeightAndASteepOneIsNot) {
  const Mesh mesh =
      load_bytes(obj_floor({0, 0, 0}, {20, 10, 4}) + obj_floor({20, 10, 0}, {24, 18, 4}))
          .value()
          .mesh;
  GroundPoint walker = mesh.nearest(glm::vec2(1, 2), 0).value();
  for (int step = 0; step < 300; ++step) {
    walker = mesh.slide(walker, xz(walker.position) + glm::vec2(0.1F, 0));
    ASSERT_NEAR(walker.position.y, walker.position.x / 2, 0.15F);
  }
  EXPECT_NEAR(walker.position.x, 19.9F, 0.4F);
}

TEST(Obj, ADoorOfOneMetreStaysOpenWhereverItFallsAmongTheVoxels) {
  for (const float door : {2.0F, 2.03F, 2.06F, 2.1F}) {
    const Mesh mesh =
        load_bytes(obj_floor({0, 0, 0}, {6, 0, 5}) + obj_wall({3, 0, 0}, {3, 3, door}) +
                   obj_wall({3, 0, door + 1}, {3, 3, 5}))
            .value()
            .mesh;
    EXPECT_TRUE(is_walkable(mesh, route_between<glm::vec2>(mesh, {1, 1}, {5, 1}))) << door;
    EXPECT_FALSE(has_ground(mesh, 2.85F, 1));
  }
}

TEST(Obj, TileSeamsAreNoWalls) {
  std::vector<float> reports;
  LevelOptions options = uncached();
  options.progress = [&](float done) { reports.push_back(done); };
  const Mesh mesh = load_bytes(obj_floor({-5, 0, -5}, {5, 0, 5}), options).value().mesh;
  EXPECT_TRUE(mesh.is_flat());
  EXPECT_EQ(mesh.bounds().low.y, 0);
  EXPECT_EQ(route_between<glm::vec2>(mesh, {-4, -4}, {4, 4}).corners.size(), 2);
  EXPECT_EQ(reports, std::vector({0.25F, 0.5F, 0.75F, 1.0F}));
}

TEST(Obj, ReadsWhatExportersWrite) {
  const Mesh mesh = load_bytes(
                        "# Blender\r\nmtllib missing.mtl\r\no 地面\r\nv 0 0 0 1 0 0\r\nv\t0 0 4\r\n"
                        "v 4e0 0 +4 # corner\r\nv 4 0 0\r\nvt 0 0\r\nvn 0 1 0\r\nusemtl grass\r\n"
                        "f 1/1/1 2/1/1 \\\r\n 3//1 4\r\n")
                        .value()
                        .mesh;
  EXPECT_TRUE(has_ground(mesh, 1, 3) && has_ground(mesh, 3, 1));
}

TEST(Obj, AConcaveQuadHasNoGroundInItsNotch) {
  const Mesh mesh = load_bytes("v 0 0 0\nv 5 0 30\nv 10 0 0\nv 5 0 15\nf 1 2 3 4\n").value().mesh;
  EXPECT_FALSE(has_ground(mesh, 5, 8));
  EXPECT_GT(route_between<glm::vec2>(mesh, {2, 8}, {8, 8}).length_m, 15);
}

TEST(Obj, AConcaveFaceIsCoveredExactlyFromWhicheverCornerItStarts) {
  const std::vector<std::pair<std::vector<glm::vec2>, float>> outlines = {
      {{{0, 0}, {5, 30}, {10, 0}, {5, 15}}, 75},
      // A U, with a corner in a straight side and a corner that is given twice.
      {{{0, 0}, {0, 2}, {0, 4}, {1, 4}, {1, 1}, {1, 1}, {3, 1}, {3, 4}, {4, 4}, {4, 0}}, 10},
      // A square that goes in to a hole and out again.
      {{{0, 0}, {0, 4}, {4, 4}, {4, 0}, {0, 0}, {1, 1}, {3, 1}, {3, 3}, {1, 3}, {1, 1}}, 12}};
  for (const auto& [outline, expected_m2] : outlines) {
    for (std::size_t first = 0; first < outline.size(); ++first) {
      std::string text;
      std::string face = "f";
      for (std::size_t at = 0; at < outline.size(); ++at) {
        text += fmt::format("v {} 0 {}\n", outline[at].x, outline[at].y);
        face += fmt::format(" {}", (first + at) % outline.size() + 1);
      }
      const Scene scene = parse_obj(text + face).value();
      float area_m2 = 0;
      for (std::size_t at = 0; at < scene.triangles.size(); ++at) {
        const auto [a, b, c] = scene.corners(at);
        area_m2 += std::abs(xz_cross(xz(b - a), xz(c - a))) / 2;
      }
      EXPECT_EQ(area_m2, expected_m2) << face;
    }
  }
}

TEST(Obj, NamesWhatIsWrong) {
  const auto status_of = [](const std::string& text) {
    return load_bytes(text, {.scene = {.scale = 1, .up = UpAxis::kY}, .cache_folder = {}}).status();
  };
  const std::string corners = "v 0 0 0\nv 0 0 9\nv 9 0 9\n";
  EXPECT_TRUE(
      fails_with(status_of("v 0 0 0\nv 1,5 0 0\nv 0 0 1\n"), "line 2: a vertex needs three"));
  EXPECT_TRUE(fails_with(status_of("v 0 nan 0\n"), "from the origin"));
  EXPECT_TRUE(fails_with(status_of(corners), "no faces"));
  EXPECT_TRUE(fails_with(status_of(corners + "f 1 2"), "line 4: the file seems truncated"));
  EXPECT_TRUE(fails_with(status_of(corners + "f 1 2 4\n"), "names vertex 4, but there are only 3"));
  EXPECT_TRUE(
      fails_with(status_of(corners + "f 1 2 -4\n"), "corner 3 of this face names no vertex"));
  EXPECT_TRUE(fails_with(status_of(corners + "f 3 2 1\n"), "floors that face upwards"));
  EXPECT_TRUE(fails_with(status_of(obj_floor({0, 0, 0}, {9000, 0, 9000})), "too large to bake"));
  EXPECT_TRUE(fails_with(status_of(obj_wall({1, 0, 1}, {2, 900, 1})), "the limit is 400 m"));
}

}  // namespace
}  // namespace townsfolk::nav::checks
