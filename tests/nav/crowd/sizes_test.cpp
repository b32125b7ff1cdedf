#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "tests/nav/crowd/scene.h"

namespace townsfolk::nav::scenes {
namespace {

// Agents of the usual size, and of one other.
class TwoSizes {
 public:
  TwoSizes(const Grid& grid, float radius_m)
      : radius_m_(radius_m),
        mesh_(bake_grid(grid, {1, 1}, radius_m).value()),
        scene(grid, {.kinds = {{}, {&router_, radius_m}}}) {}

  AgentIndex add(glm::vec2 where, bool is_usual) {
    const AgentIndex agent = scene.add(where);
    if (!is_usual) scene.crowd.set_body(agent, 1, radius_m_);
    radii_m_.push_back(is_usual ? kBodyRadiusM : radius_m_);
    return agent;
  }

  // The least distance between two centres until all have arrived, as a share of the two radii.
  float run_and_find_least_spacing() {
    float least = 10;
    scene.run(200, [&] {
      for (AgentIndex one = 0; one < radii_m_.size(); ++one) {
        for (AgentIndex other = 0; other < one; ++other) {
          least = std::min(least, xz_length(scene.where(one) - scene.where(other)) /
                                      (radii_m_[one] + radii_m_[other]));
        }
      }
    });
    return least;
  }

 private:
  float radius_m_;
  std::vector<float> radii_m_;
  Mesh mesh_;
  Router router_{mesh_};

 public:
  Scene scene;
};

TEST(BodySizes, AWideBodyKeepsItsRadiusFromWalls) {
  TwoSizes town(grid_of({{0, 0, 30, 20}}, {{14, 0, 2, 14}}), 0.8F);
  town.scene.send(town.add({3, 3}, false), {29.7F, 0.3F});
  town.scene.run(60);
  EXPECT_EQ(town.scene.arrivals, 1);
  EXPECT_GT(town.scene.wall_gap_m, 0.79F);
}

TEST(BodySizes, StreamsOfMixedSizesPassEachOtherWithoutOverlap) {
  for (const float radius_m : {0.1F, 0.6F, 1.0F}) {
    TwoSizes town(grid_of({{0, 0, 70, 12}}), radius_m);
    for (int index = 0; index < 24; ++index) {
      const glm::vec2 start(3 + 3 * (index / 6), 3 + 3 * (index / 2 % 3));
      const glm::vec2 mirrored(70 - start.x, start.y);
      const bool goes_east = index % 2 == 0;
      const AgentIndex agent = town.add(goes_east ? start : mirrored, index % 5 < 2);
      town.scene.send(agent, goes_east ? start + glm::vec2(55, 0) : mirrored - glm::vec2(55, 0));
    }
    const float least = town.run_and_find_least_spacing();
    show_figure("least spacing, as a share of both radii", least);
    EXPECT_GT(least, 0.85F) << radius_m;
    EXPECT_EQ(town.scene.arrivals, 24) << radius_m;
    EXPECT_EQ(town.scene.crowd.counters().stuck_rescues, 0U) << radius_m;
  }
}

TEST(BodySizes, SmallBodiesPassCloserThanUsualOnes) {
  TwoSizes town(grid_of({{0, 0, 30, 10}}), 0.1F);
  town.scene.send(town.add({3, 5}, false), {27, 5});
  town.scene.send(town.add({27, 5}, false), {3, 5});
  const float least_m = town.run_and_find_least_spacing() * 0.2F;
  EXPECT_GT(least_m, 0.2F);
  EXPECT_LT(least_m, 2 * kBodyRadiusM);
}

TEST(BodySizes, WideBodiesThatAreSentToOneSpotAllArrive) {
  TwoSizes town(grid_of({{0, 0, 30, 30}}), 0.8F);
  for (int index = 0; index < 4; ++index) {
    town.scene.send(town.add({3 + 7 * index, 3}, false), {15, 20});
  }
  EXPECT_GT(town.run_and_find_least_spacing(), 0.85F);
  EXPECT_EQ(town.scene.arrivals, 4);
  EXPECT_EQ(town.scene.crowd.counters().stuck_rescues, 0U);
}

}  // namespace
}  // namespace townsfolk::nav::scenes
