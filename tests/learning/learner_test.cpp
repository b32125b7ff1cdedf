// Training, the planner and the policy file.
#include <gmock/gmock.h>
#include <hwy/targets.h>

#include "cognition/learning/policy_file.h"
#include "cognition/learning/trainer.h"
#include "server/world/load.h"
#include "server/world/rules/walks.h"
#include "tests/learning/market.h"

namespace townsfolk::learning {
namespace {

std::shared_ptr<const world::World> harbour() {
  return world::load_world("examples/harbour/world.yaml", {.policy = {.wanted = false}}).world;
}

TEST(Learner, TheSameSeedGivesTheSamePolicyAtEveryVectorWidth) {
  const Rules rules = harbour()->goals->rules;
  const std::string expected = encode_policy(train(rules, 7, 4));
  EXPECT_FALSE(encode_policy(train(rules, 8, 4)) == expected);
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_TRUE(encode_policy(train(rules, 7, 4)) == expected) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

// A policy that has hardly been trained tries everything, which suits this test.
TEST(Learner, NoPlanBreaksHoursNeedsOrWalks) {
  const auto town = harbour();
  const Rules& rules = town->goals->rules;
  const Policy policy = train(rules, 1, 4);
  Planner planner(rules, policy);
  world::Walks walks(*town, *town->goals);
  Random random(1, 0, 0);
  std::vector<int> times_done(rules.activities.size());
  for (int round = 0; round < 150; ++round) {
    const float speed_m_s = random.between(0.7F, 2);
    auto [now, targets, outlook] = draw_trial(rules, random);
    now.minute = static_cast<std::int16_t>(random.below(300));
    walks.set_walker({0, speed_m_s});
    const DayPlan day = planner.plan({now, targets, 1 + random.below(4), 5, random.bits()}, walks);

    world::PlaceId at = 0;
    for (const Step& step : day.steps) {
      ASSERT_GE(step.leaves, now.minute);
      now.minute = step.ends;
      ++times_done[step.activity];
      if (step.activity == kWaiting) continue;
      const Activity& activity = rules.activities[step.activity];
      ASSERT_GE(step.starts, activity.opens);
      ASSERT_LE(step.ends, activity.closes);
      ASSERT_EQ(step.ends - step.starts, activity.minutes);
      const world::DestinationId go = town->goals->destinations[activity.place];
      const world::PlaceId to = go == world::kHome ? 0 : town->destinations[go].places.front();
      const float walk_m = nav::distance_between(town->places[at].ground.position,
                                                 town->places[to].ground.position) -
                           town->kind_of(to).radius_m;
      ASSERT_GE(step.starts - step.leaves, walk_m / speed_m_s * 30 / 60);
      at = to;
      for (std::size_t i = 0; i < rules.attributes.size(); ++i) {
        ASSERT_GE(now.attributes[i], activity.needs.low[i]);
        now.attributes[i] = std::clamp(now.attributes[i] + activity.effects[i],
                                       rules.attributes[i].least, rules.attributes[i].most);
      }
    }
    ASSERT_EQ(now.minute, rules.day_minutes);
    ASSERT_EQ(now.attributes, day.nightfall.attributes);
  }
  EXPECT_THAT(times_done, testing::Each(testing::Gt(0)));
}

TEST(Learner, AWideBeamFindsTheBestDay) {
  // Only studying twice first, for no progress, opens the one activity that makes any.
  Rules rules{.attributes = {{"wealth", 0, 99'000}, {"skill", 0, 9000}}, .day_minutes = 300};
  rules.activities.push_back({.name = "study", .closes = 300, .effects = {0, 1000}});
  rules.activities.push_back({.name = "craft", .closes = 300, .effects = {5000}});
  rules.activities.back().needs.low[1] = 2000;
  rules.change_cost = 0.5F;
  PlanRequest request{.beam = 1000};
  request.targets.low[0] = 99'000;
  TypicalGeography geography(rules);
  const Policy policy = train(rules, 1, 1);
  EXPECT_EQ(Planner(rules, policy).plan(request, geography).score, 3 * 5 - 2 * 0.5F);
}

TEST(PolicyFile, ComesBackAsItWasAndNamesWhatIsWrongWithIt) {
  const Rules rules = harbour()->goals->rules;
  Policy policy = train(rules, 1, 1);
  const std::string bytes = encode_policy(policy);
  EXPECT_TRUE(encode_policy(decode_policy(bytes, rules).value()) == bytes);

  const auto complaint = [](const std::string& file, const Rules& under) {
    return std::string(decode_policy(file, under).status().message());
  };
  const auto with_byte = [&](std::size_t at, char byte) {
    return std::string(bytes).replace(at, 1, 1, byte);
  };
  using testing::HasSubstr;
  EXPECT_EQ(complaint("", rules), "is empty");
  EXPECT_EQ(complaint("name: a town\n", rules), "is not a policy file");
  EXPECT_THAT(complaint(with_byte(17, '9'), rules), HasSubstr("is in format 9"));
  EXPECT_THAT(complaint(bytes.substr(0, 30), rules), HasSubstr("cut short"));
  EXPECT_THAT(complaint(bytes.substr(0, 5000), rules), HasSubstr("cut short: it has 5000 bytes"));
  EXPECT_THAT(complaint(absl::StrReplaceAll(bytes, {{"\n", "\r\n"}}), rules),
              HasSubstr("line ends"));
  for (std::size_t at = 0; at < bytes.size(); at += 1 + at / 8) {
    EXPECT_NE(complaint(with_byte(at, static_cast<char>(~bytes[at])), rules), "") << at;
  }
  policy.network.parameters[9] = NAN;
  EXPECT_THAT(complaint(encode_policy(policy), rules), HasSubstr("no training gives"));

  Rules changed = rules;
  changed.walk_minutes[1] += 10;
  changed.days = 2;
  EXPECT_EQ(complaint(bytes, changed), "");
  changed.walk_minutes[1] += 100;
  EXPECT_THAT(complaint(bytes, changed), HasSubstr("is stale: the walk from 'home' to 'quay'"));
  changed.days = 6;
  EXPECT_THAT(complaint(bytes, changed), HasSubstr("is stale: it looks ahead 5 of the 6 days"));
  ++changed.activities[3].effects[0];
  EXPECT_THAT(complaint(bytes, changed), HasSubstr("is stale: the attributes, activities"));
}

TEST(PolicyFile, IsTrainedOnceAndThenFoundInTheCache) {
  const test::ScratchFolder folder;
  int rounds = 0;
  const auto load = [&](const char* pay) {
    rounds = 0;
    const auto loaded = world::load_world(
        folder.write("world.yaml", test::market({{"0.05", "0.011"}, {"wealth: 2", pay}})),
        {.policy = {.progress = [&](float /*fraction*/) { ++rounds; }}});
    return encode_policy(*loaded.world->goals->policy);
  };
  const std::string trained = load("wealth: 2");
  EXPECT_GT(rounds, 0);
  EXPECT_TRUE(load("wealth: 2") == trained);
  EXPECT_EQ(rounds, 0);
  for (const auto& file : std::filesystem::directory_iterator(test::own_cache().path())) {
    resize_file(file.path(), 100);
  }
  EXPECT_TRUE(load("wealth: 2") == trained);
  EXPECT_GT(rounds, 0);
  EXPECT_FALSE(load("wealth: 3") == trained);
}

TEST(SlowLearner, BeatsGreedyPlanningOnTheHarboursFiveDayGoals) {
  const Rules rules = harbour()->goals->rules;
  ASSERT_GE(rules.activities.size(), 16);
  ASSERT_EQ(rules.days, 5);
  const std::vector<Trial> trials = unseen_trials(rules, 100);
  const float greedy = greedy_score(rules, trials);
  EXPECT_LT(planned_score(rules, train(rules, 1, 1), 1, trials), greedy);
  const Policy policy = train(rules, 1, rounds_for(rules, 0.2));
  EXPECT_GT(planned_score(rules, policy, 1, trials), 1.15 * greedy);
  EXPECT_GT(planned_score(rules, policy, kBeam, trials), 1.2 * greedy);
}

}  // namespace
}  // namespace townsfolk::learning
