// What a player's talk and the game's hold leave of an NPC's day.
#include <gmock/gmock.h>

#include "tests/orders/orders.h"
#include "tests/scene/round_trip.h"

namespace townsfolk::sim::orders {
namespace {

constexpr const char* kPatrol = R"(
map: {size: [50, 20]}
places:
  - {name: walls, at: [5, 5], route: [[5, 5], [45, 5], [45, 15], [5, 15]]}
people:
  - {role: guard, schedule: [{at: "06:00", go: walls, do: patrol}]}
)";
constexpr int kSecond = proto::kTicksPerSecond;

glm::vec2 guard_of(Simulation& town) {
  const v1::Point at = whereabouts(town, 0).position();
  return {at.x(), at.z()};
}

// Runs one tick, in which an avatar steps beside the guard and does that.
proto::Outcome accost(Simulation& town, proto::AvatarId avatar,
                      v1::InteractionKind kind = v1::INTERACTION_KIND_TALK) {
  const proto::Command beside = avatar_at(avatar, guard_of(town) + glm::vec2(0, 2));
  return town.tick({beside, command(interact(avatar, 0, kind))}).outcomes.at(0);
}

// The guard is in the middle of the first leg of its route, which leads to +x.
class Patrol : public testing::Test {
 protected:
  Patrol() {
    const auto is_there = [&] {
      return nav::xz_length(guard_of(scene_.town) - glm::vec2(18, 5)) < 1;
    };
    for (int tick = 0; tick < 120 * kSecond && !is_there(); ++tick) scene_.tick();
  }

  void expect_it_to_stand_for(int ticks) {
    const glm::vec2 stopped = guard_of(scene_.town);
    scene_.run_ticks(ticks);
    EXPECT_LT(nav::xz_length(guard_of(scene_.town) - stopped), 0.1F);
  }

  void expect_it_to_finish_the_leg() {
    float x_m = guard_of(scene_.town).x;
    ASSERT_NEAR(x_m, 18, 4);
    for (int tick = 0; tick < 30 * kSecond && x_m < 44; ++tick) {
      scene_.tick();
      const float before_m = std::exchange(x_m, guard_of(scene_.town).x);
      ASSERT_GE(x_m, before_m - 0.01F);
    }
    EXPECT_GE(x_m, 44);
  }

  std::shared_ptr<const world::World> world_ = world_from(kPatrol);
  Scene scene_{world_};
};

TEST_F(Patrol, GoesOnAfterATalk) {
  ASSERT_EQ(accost(scene_.town, 1).refusal, Refusal::kNone);
  expect_it_to_stand_for(4 * kSecond);
  expect_it_to_finish_the_leg();
}

TEST_F(Patrol, GoesOnAfterAHold) {
  carry_out(scene_, hold(0));
  expect_it_to_stand_for(4 * kSecond);
  carry_out(scene_, release(0));
  expect_it_to_finish_the_leg();
}

TEST_F(Patrol, GoesOnAfterAHoldThatCoveredATalk) {
  ASSERT_EQ(accost(scene_.town, 1).refusal, Refusal::kNone);
  carry_out(scene_, hold(0));
  expect_it_to_stand_for(kSecond);
  carry_out(scene_, release(0));
  EXPECT_EQ(scene_.town.explain(0).status, "listening to a player");
  expect_it_to_finish_the_leg();
}

TEST_F(Patrol, ListensFor30SecondsAndThenRestsFor30) {
  int accepted = 0;
  while (accepted < 60 * kSecond && accost(scene_.town, 1).refusal == Refusal::kNone) ++accepted;
  EXPECT_EQ(accepted, 30 * kSecond);

  const proto::Outcome refused = accost(scene_.town, 2);
  EXPECT_EQ(refused.refusal, Refusal::kNotNow);
  EXPECT_THAT(refused.detail, testing::HasSubstr("talk to it again in 30 s"));
  EXPECT_EQ(accost(scene_.town, 1, v1::INTERACTION_KIND_GIVE).refusal, Refusal::kNone);
  EXPECT_TRUE(whereabouts(scene_.town, 0).walking());

  Simulation restored(world_, {.threads = 1}, save_of(scene_.town));
  Simulation reloaded(world_from(kPatrol, {}, world_), {.threads = 1}, restored);
  for (int tick = 0; tick < 29 * kSecond; ++tick) reloaded.tick();
  EXPECT_EQ(accost(reloaded, 1).refusal, Refusal::kNotNow);
  for (int tick = 0; tick < kSecond; ++tick) reloaded.tick();
  EXPECT_EQ(accost(reloaded, 1).refusal, Refusal::kNone);
}

TEST_F(Patrol, WalksHalfTheTimeWhateverAvatarsTalkAndGive) {
  constexpr int kTicks = 240 * kSecond;
  int walking = 0;
  for (int tick = 0; tick < kTicks; ++tick) {
    // Each deed comes from a new avatar, as it would after a new connection.
    const proto::AvatarId avatar = tick + 2;
    scene_.town.apply({proto::RemoveAvatar{avatar - 1}});
    accost(scene_.town, avatar,
           tick % 2 == 0 ? v1::INTERACTION_KIND_TALK : v1::INTERACTION_KIND_GIVE);
    walking += whereabouts(scene_.town, 0).walking() ? 1 : 0;
  }
  EXPECT_NEAR(walking, kTicks / 2.0, kTicks / 20.0);
}

TEST_F(Patrol, AJournalOfTheFirstReleaseIsNotRefused) {
  for (int tick = 0; tick < 31 * kSecond; ++tick) accost(scene_.town, 1);
  ASSERT_EQ(accost(scene_.town, 1).refusal, Refusal::kNotNow);
  const proto::Command talk = old_command(interact(1, 0, v1::INTERACTION_KIND_TALK));
  EXPECT_EQ(scene_.town.tick({talk}).outcomes.at(0).refusal, Refusal::kNone);
}

}  // namespace
}  // namespace townsfolk::sim::orders
