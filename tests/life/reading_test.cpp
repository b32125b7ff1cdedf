#include "tests/life/creature_worlds.h"

namespace townsfolk::sim {
namespace {

std::string mistakes_in(const std::string& text) {
  try {
    world_from(text);
    return "";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

TEST(ReadingLife, RefusesAnImpossibleSpeciesWithTheRemedy) {
  const auto fish = [](const std::string& keys) { return "{name: fish, " + keys + "}"; };
  const std::string usual = "lives_in: pool, lifespan: 2h, ";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {fish("lives_in: air, lifespan: 2h"), "no habitat suits 'fish'; add one with `medium: air`"},
      {fish("lives_in: [], lifespan: 2h"), "no habitat suits 'fish'"},
      {fish("lives_in: pol, lifespan: 2h"), "no habitat or medium 'pol'; did you mean 'pool'?"},
      {fish("lives_in: Water, lifespan: 2h"), "did you mean 'water'?"},
      {fish(usual + "spawning: {site: shells}"), "no spawning site of the kind 'shells'"},
      {fish(usual + "length: 9"), "less than two of its lengths across"},
      {fish(usual + "eats: []"), "nothing that it eats is in 'pool'"},
      {fish(usual + "eats: fish"), "cannot eat its own kind"},
      {fish("lives_in: pool, lifespan: 0"),
       "nothing can grow up in so short a life; make it at least 5min"},
      {fish("lives_in: pool"), "'lifespan' is missing"},
      {fish(usual + "spawning: {brood: 1001}"), "from 0.1 to 1000"},
      {fish(usual + "spawning: {form: live_young, term: 2h}"),
       "no mother would live to give birth"},
      {fish(usual + "spawning: {form: egs}"), "did you mean 'eggs'?"},
      {fish(usual + "growth: {rate: 1}"), "none would mature"},
      {fish(usual + "count: 30, cap: 20"), "the cap is under the count of 30"},
      {fish(usual + "templates: {fed: idle}"), "did you mean 'feed'?"},
      {fish(usual + "goals: [{be_at: pool}]"), "'by' is missing"},
      {fish(usual + "count: 900000") + ',' + minnows(), "the limit is 1000000"},
      {minnows() + minnows(), "is also named on line"},
      {minnows("count: 90000") + fish(usual + "eats: minnow, count: 900"), "prey in reach in all"},
  };
  for (const auto& [species, message] : cases) {
    const std::string found = mistakes_in(creature_world(pool(), species));
    EXPECT_THAT(found, testing::HasSubstr(message)) << species;
    EXPECT_THAT(found, testing::HasSubstr("world.yaml:4:")) << species;
  }
}

TEST(ReadingLife, RefusesAnImpossibleHabitat) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {pool("food: 0"), "give that some 'food'"},
      {"{name: pool, at: [5, 5], radius: 9}", "'at' is its middle"},
      {"{name: pool, at: [15, 15]}", "either 'size' or 'radius'"},
      {pool("heights: [1, 1]"), "at least 0.1 m apart"},
      {pool("sites: [{kind: plants, at: [60, 5]}]"), "this site lies outside 'pool'"},
      {pool("links: pool"), "cannot be linked to itself"},
      {pool("links: creek") + creek("medium: air"), "link only habitats of one medium"},
      {pool("food: {capacity: 5, changes: [{at: noon}]}"), "either 'add'"},
  };
  for (const auto& [habitats, message] : cases) {
    EXPECT_THAT(mistakes_in(creature_world(habitats, minnows())), testing::HasSubstr(message))
        << habitats;
  }
}

TEST(ReadingLife, AWorldWithoutSpeciesHasNoneOfTheirTemplates) {
  EXPECT_THAT(world_from("map: {size: [9, 9]}")->templates,
              testing::Not(testing::Contains("school")));
  Scene habitats_only("map: {size: [9, 9]}\nhabitats: [{name: pond, at: [4, 4], radius: 3}]");
  habitats_only.run_ticks(30);
  EXPECT_EQ(census_of(habitats_only).habitats_size(), 1);
}

}  // namespace
}  // namespace townsfolk::sim
