#include "server/world/rules/place_index.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "base/random.h"

namespace townsfolk::world {
namespace {

std::vector<PlaceIndex::Entry> scattered(std::uint32_t count) {
  Random random(count, 0, purpose("places"));
  const float side_m = std::sqrt(10.0F * count);
  std::vector<PlaceIndex::Entry> entries(count);
  for (proto::PlaceId place = 0; place < count; ++place) {
    // Whole metres give many ties.
    entries[place] = {place, 0, glm::ivec2{random.between(0, side_m), random.between(0, side_m)}};
  }
  return entries;
}

TEST(PlaceIndex, GivesTheNearestOpenPlaceWhateverItHasLearned) {
  const std::vector<PlaceIndex::Entry> entries = scattered(300);
  PlaceIndex index(entries);
  std::vector<bool> taken(entries.size());
  Random random(1, 0, purpose("places"));
  for (int step = 0; step < 3000; ++step) {
    const glm::vec2 from(20 * (step / 50 % 3), 5);
    std::optional<std::pair<float, proto::PlaceId>> nearest;
    for (const auto& [place, component, position] : entries) {
      const std::pair rank(dot(position - from, position - from), place);
      if (!taken[place] && (!nearest || rank < *nearest)) nearest = rank;
    }
    const auto place = nearest ? std::optional(nearest->second) : std::nullopt;
    ASSERT_EQ(index.nearest_open(from, 0), place);
    ASSERT_EQ(index.nearest_open_learning(from, 0), place);
    const bool takes = place && random.below(3) > 0;
    const proto::PlaceId changed = takes ? *place : random.below(entries.size());
    taken[changed] = takes;
    index.set_open(changed, !takes);
  }
}

TEST(SlowPlaceIndex, ACrowdFromOneDoorFillsTenTimesThePlacesWithLittleMoreWorkForEach) {
  const auto work_for_each = [](std::uint32_t count) {
    PlaceIndex index(scattered(count));
    for (std::uint32_t npc = 0; npc < count; ++npc) {
      index.set_open(index.nearest_open_learning({20, 20}, 0).value(), false);
    }
    return static_cast<double>(index.work()) / count;
  };
  EXPECT_LT(work_for_each(100'000), 1.5 * work_for_each(10'000));
}

}  // namespace
}  // namespace townsfolk::world
