// What clients see of a town in which only the watched ground is at full detail.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <glm/geometric.hpp>

#include "tests/sim/scene.h"

namespace townsfolk::sim {
namespace {

Options level_of_detail() { return {.threads = 1, .full_detail_npcs_max = 0}; }

std::string strollers_on(std::string_view map, int count, int side_m) {
  return fmt::format(R"(
map: {0}
places: [{{name: field, at: [{2}, {2}], radius: {3}}}]
people: [{{role: r, count: {1}, schedule: [{{at: "00:00", go: field, do: stroll}}]}}])",
                     map, count, side_m / 2, side_m / 2 - 2);
}

// Ridges that are 1 m high and 10 m apart.
std::string ridges_obj(int side_m) {
  std::string text;
  for (int x = 0; x <= side_m; x += 5) {
    text += fmt::format("v {0} {1} 0\nv {0} {1} {2}\n", x, x / 5 % 2, side_m);
    if (x > 0) text += "f -4 -3 -1 -2\n";
  }
  return text;
}

// Gives the furthest that an NPC within `range_m` of the viewer has been from its last anchor.
float worst_anchor_error_m(Scene& scene, glm::vec3 viewer, float range_m) {
  std::map<proto::NpcId, proto::Anchor> anchors;
  float worst_m = 0;
  for (int tick = 0; tick < 1200; ++tick) {
    const proto::Changes& changes =
        scene.tick({proto::PlaceAvatar{.avatar = 1, .position = viewer, .view_range_m = 10}});
    for (const proto::Appearance& one : changes.appeared) anchors[one.npc] = one.anchor;
    for (const proto::AnchorChange& one : changes.anchors) anchors[one.npc] = one.anchor;
    for (const proto::TrueNpc& npc : scene.town.truth()) {
      if (glm::distance(npc.position, viewer) > range_m) continue;
      const glm::vec3 shown = proto::position_at(anchors.at(npc.npc), changes.tick);
      worst_m = std::max(worst_m, glm::distance(shown, npc.position));
    }
  }
  return worst_m;
}

TEST(LevelOfDetail, AnchorsHoldAtEveryTickWatchedOrNot) {
  Scene scene(world_from(strollers_on("{size: [100, 100]}", 300, 100)), level_of_detail());
  const float worst_m = worst_anchor_error_m(scene, {40, 0, 40}, 200);
  EXPECT_GT(worst_m, 0.05F);
  EXPECT_LE(worst_m, proto::kAnchorToleranceM + 0.001F);
  EXPECT_LT(scene.town.counters().crowd.at_full_detail, 100U);
}

TEST(LevelOfDetail, AnchorsHoldInViewOnUnevenGround) {
  Scene scene(
      world_from(strollers_on("{file: ridges.obj}", 150, 60), {{"ridges.obj", ridges_obj(60)}}),
      level_of_detail());
  const float worst_m = worst_anchor_error_m(scene, {30, 0, 30}, 10);
  EXPECT_GT(worst_m, 0.05F);
  EXPECT_LE(worst_m, proto::kAnchorToleranceM + 0.01F);
}

// Gives the share of the NPCs in a moving view whose centres are within 0.4 m of another's.
double overlapping_share(const Options& options, proto::SetDetail::Level level, float speed_m_s) {
  constexpr float kRangeM = 15;
  Scene scene(world_from(strollers_on("{size: [160, 160]}", 3000, 160)), options);
  scene.tick({proto::SetDetail{level}});
  double seen = 0;
  double overlapping = 0;
  for (int tick = 0; tick < 1500; ++tick) {
    const float angle = speed_m_s * tick / proto::kTicksPerSecond / 45;
    const glm::vec3 outward(std::cos(angle), 0, std::sin(angle));
    const glm::vec3 viewer = glm::vec3(80, 0, 80) + outward * 45.0F;
    scene.tick({proto::PlaceAvatar{.avatar = 1,
                                   .position = viewer,
                                   .velocity_m_s = glm::vec3(-outward.z, 0, outward.x) * speed_m_s,
                                   .view_range_m = kRangeM,
                                   .spectator = true}});
    if (tick < 200 || tick % 4 != 0) continue;
    proto::Truth in_view = scene.town.truth();
    std::erase_if(in_view, [&](const proto::TrueNpc& npc) {
      const glm::vec3 gap = glm::abs(npc.position - viewer);
      return std::max(gap.x, gap.z) > kRangeM + proto::kViewMarginM;
    });
    seen += in_view.size();
    for (const proto::TrueNpc& npc : in_view) {
      overlapping += std::ranges::any_of(in_view, [&](const proto::TrueNpc& other) {
        return other.npc != npc.npc && glm::distance(other.position, npc.position) < 0.4F;
      });
    }
  }
  return overlapping / seen;
}

TEST(SlowLevelOfDetail, NpcsInViewOverlapAsSeldomAsAtFullDetail) {
  using enum proto::SetDetail::Level;
  const double never_avoiding = overlapping_share(level_of_detail(), kNone, 1.4F);
  EXPECT_GT(never_avoiding, 0.05);
  for (const float speed_m_s : {0.0F, 1.4F, 6.0F, 15.0F}) {
    const double full = overlapping_share({.threads = 1}, kUsual, speed_m_s);
    const double watched = overlapping_share(level_of_detail(), kUsual, speed_m_s);
    fmt::print("    at {} m/s: {:.4f}% at full detail, {:.4f}% watched, {:.2f}% unwatched\n",
               speed_m_s, 100 * full, 100 * watched, 100 * never_avoiding);
    EXPECT_LE(watched, full + 0.0002) << speed_m_s;
  }
}

}  // namespace
}  // namespace townsfolk::sim
