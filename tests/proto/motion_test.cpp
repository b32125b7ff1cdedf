#include <gtest/gtest.h>

#include <glm/geometric.hpp>

#include "base/random.h"
#include "proto/motion_codec.h"
#include "proto/wire_writer.h"
#include "tools/sdk/cpp/decode.h"
#include "townsfolk/v1/frame.pb.h"

namespace townsfolk::proto {
namespace {

TEST(Anchor, HoldsAStraightWalkForSecondsAndNoticesATurnOrAStop) {
  const glm::vec3 start(500.123F, 2, -40.5F);
  const glm::vec3 velocity(1.13F, 0, -0.71F);
  const Anchor anchor = make_anchor(1000, start, velocity, {});
  const glm::vec3 later = start + velocity * 5.0F;
  EXPECT_FALSE(anchor_is_stale(anchor, 1100, later, velocity));
  EXPECT_TRUE(anchor_is_stale(anchor, 1100, later + glm::vec3(0, 0, 0.2F), velocity));
  EXPECT_TRUE(anchor_is_stale(anchor, 1100, later + glm::vec3(0, 0.2F, 0), velocity));
  EXPECT_TRUE(anchor_is_stale(anchor, 1100, later, {}));
  EXPECT_TRUE(anchor_is_stale(anchor, 1100, later, -velocity));
}

TEST(Anchor, IsAsExactWhenTheTickCountPassesThirtyTwoBits) {
  const Tick tick = (Tick{1} << 32) - 5;
  const Anchor anchor = make_anchor(tick, {1, 0, 1}, {2, 0, 0}, {});
  EXPECT_LT(glm::distance(position_at(anchor, tick + 10), glm::vec3(2, 0, 1)), 1e-5F);
}

TEST(Anchor, FacesItsWayWhenMovingAndItsFacingWhenStill) {
  constexpr float kQuarter = std::numbers::pi_v<float> / 2;
  EXPECT_NEAR(heading_rad(make_anchor(0, {}, {0, 0, 1}, {1, 0})), kQuarter, 1e-5);
  EXPECT_NEAR(heading_rad(make_anchor(0, {}, {}, {0, -3})), 3 * kQuarter, 1e-5);
}

std::vector<Motion> random_motions(Tick tick, float height_m) {
  Random random(7, 0, 0);
  std::vector<Motion> motions;
  for (Handle handle = 0; handle < 100; ++handle) {
    const glm::vec3 position(random.between(950, 1050), random.between(0, height_m),
                             random.between(-50, 50));
    const float way = random.between(0, 6.28F);
    const glm::vec3 velocity(1.34F * std::cos(way), height_m / 10, 1.34F * std::sin(way));
    const float pace = handle % 5 == 0 ? 0 : 1;
    motions.push_back({handle,
                       make_anchor(tick - random.below(3), position, velocity * pace, {1, way}),
                       handle % 40 == 7});
  }
  return motions;
}

// Also checks that the bytes are those which Protobuf's own code writes for the same values.
v1::Motions encoded(const std::vector<Motion>& motions, Tick frame_tick, glm::vec3 near) {
  WireWriter writer;
  encode_motions(motions, frame_tick, near, writer);
  v1::Motions columns;
  EXPECT_TRUE(columns.ParseFromString(std::string(writer.bytes())));
  EXPECT_EQ(columns.SerializeAsString(), writer.bytes());
  return columns;
}

std::vector<Motion> decoded(const v1::Motions& columns, Tick frame_tick) {
  std::vector<Motion> motions;
  client::decode_motions(client::Message(columns.SerializeAsString()), frame_tick, motions);
  return motions;
}

TEST(MotionCodec, GivesBackExactlyWhatItWasGiven) {
  for (const float height_m : {0.0F, 12.0F}) {
    const std::vector<Motion> motions = random_motions(5000, height_m);
    // From the second origin, each offset takes three bytes or more.
    for (const float near_x : {1000.0F, -30'000.0F}) {
      EXPECT_EQ(decoded(encoded(motions, 5000, {near_x, 0, 0}), 5000), motions);
    }
  }
}

TEST(MotionCodec, TakesUnderNineBytesAnAnchorOnLevelGround) {
  EXPECT_LT(encoded(random_motions(5000, 0), 5000, {1000, 1.7F, 0}).ByteSizeLong(), 900);
}

TEST(MotionCodec, RefusesColumnsThatDoNotFitTogether) {
  const v1::Motions whole = encoded(random_motions(9, 3), 9, {});
  const std::vector<void (*)(v1::Motions&)> damages = {
      [](v1::Motions& columns) { columns.add_handles(1); },
      [](v1::Motions& columns) { columns.mutable_y_cm()->RemoveLast(); },
      [](v1::Motions& columns) { columns.mutable_headings()->RemoveLast(); },
      [](v1::Motions& columns) { columns.add_headings(1); },
      [](v1::Motions& columns) { columns.add_teleported_rows(100); }};
  for (const auto damage : damages) {
    v1::Motions columns = whole;
    damage(columns);
    EXPECT_THROW(decoded(columns, 9), client::BrokenProtocol);
  }
}

}  // namespace
}  // namespace townsfolk::proto
