// Compares walking speeds with those recorded in the Jülich corridor experiments.
#include <gtest/gtest.h>

#include "tests/nav/crowd/scene.h"

namespace townsfolk::nav::scenes {
namespace {

constexpr float kWidthM = 1.8F;
constexpr float kLengthM = 260;
constexpr float kFilledM = 160;
// The stretch that is measured, which the thinning at either end does not reach in time.
constexpr float kMeasuredFromM = 60;
constexpr float kMeasuredM = 40;

// A mesh holds the centres of bodies, and so keeps their radius from each wall.
MeshData corridor() {
  constexpr float kNearM = 0.25F;
  constexpr float kFarM = kWidthM - kNearM;
  MeshData data;
  for (const glm::vec2 corner :
       {glm::vec2(0, kNearM), {kLengthM, kNearM}, {kLengthM, kFarM}, {0, kFarM}}) {
    data.edges.push_back({corner, 0, kNoPolygon});
  }
  data.first_edge.push_back(data.edges.size());
  return data;
}

// Three files, each a third of a step behind the last.
void fill_corridor(Scene& scene, float density) {
  const int count = static_cast<int>(density * kWidthM * kFilledM);
  for (int index = 0; index < count; ++index) {
    const float z = 0.3F + 0.6F * static_cast<float>(index % 3);
    const float x = 0.5F + kFilledM * static_cast<float>(index) / static_cast<float>(count);
    scene.send(scene.add({x, z}), {kLengthM - 1, z});
  }
}

TEST(SlowThrong, SpeedsInACorridorAreTheRecordedOnes) {
  for (const auto& [density, recorded_m_s] :
       {std::pair{0.5F, 1.34F}, {1.14F, 1.20F}, {1.70F, 0.96F}, {2.06F, 0.66F}, {3.05F, 0.34F}}) {
    Scene scene(corridor());
    fill_corridor(scene, density);
    scene.run_for(10);
    double speeds = 0;
    int samples = 0;
    scene.run_for(10, [&] {
      for (AgentIndex agent = 0; agent < scene.crowd.size(); ++agent) {
        const float along_m = scene.where(agent).x - kMeasuredFromM;
        if (along_m < 0 || along_m >= kMeasuredM) continue;
        speeds += scene.crowd.velocity(agent).x;
        ++samples;
      }
    });
    const double measured_density = samples / (200.0 * kMeasuredM * kWidthM);
    show_figure("people per m2", measured_density);
    show_figure("m/s", speeds / samples);
    EXPECT_NEAR(measured_density, density, 0.08 * density);
    EXPECT_NEAR(speeds / samples, recorded_m_s, 0.1);
  }
}

}  // namespace
}  // namespace townsfolk::nav::scenes
