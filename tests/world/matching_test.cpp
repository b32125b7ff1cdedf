// Which NPCs each entry of `people` has after the file was edited.
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "base/random.h"
#include "server/world/load.h"
#include "tests/support/files.h"

namespace townsfolk::world {
namespace {

using Entries = std::vector<std::string>;
using IdLists = std::vector<std::vector<NpcId>>;

class Matching : public testing::Test {
 protected:
  LoadResult try_to_load(const Entries& entries) {
    std::string text = R"(
map: {size: [100, 100]}
places: [{name: gate, at: [10, 10]}, {name: square, at: [60, 60]}, {name: tower, at: [90, 9]}]
schedules:
  gate-watch: [{at: "06:00", go: gate, do: idle}]
  square-watch: [{at: "06:00", go: square, do: idle}]
  tower-watch: [{at: "06:00", go: tower, do: idle}]
people:
)";
    for (const std::string& entry : entries) text += "  - {" + entry + "}\n";
    return load_world(folder.write("world.yaml", text), {.previous = world});
  }

  // Reloads, and gives the ids of each entry.
  IdLists load(const Entries& entries) {
    const LoadResult loaded = try_to_load(entries);
    messages = loaded.diagnostics.text();
    if (!loaded.world) throw std::runtime_error(messages);
    world = loaded.world;
    IdLists ids(entries.size());
    for (const NpcId id : world->living_npcs()) ids[world->group_of(id).entry].push_back(id);
    return ids;
  }

  test::ScratchFolder folder;
  std::shared_ptr<const World> world;
  std::string messages;
};

TEST_F(Matching, InsertingDeletingAndReorderingEntriesDisturbsNoOtherEntry) {
  const Entries all = {"role: guard, count: 3, schedule: square-watch",
                       "role: guard, count: 3, schedule: gate-watch",
                       "role: guard, count: 2, schedule: gate-watch, speed: 2",
                       "role: guard, schedule: [{at: 6:00, go: tower, do: idle}]",
                       "role: guard, schedule: [{at: 7:00, go: tower, do: idle}]",
                       "role: guard, name: Ada, schedule: gate-watch",
                       "role: cook, count: 3, schedule: gate-watch"};
  Random random(1, 0, purpose("edits"));
  std::map<std::string, std::vector<NpcId>> before;
  for (int edit = 0; edit < 60; ++edit) {
    Entries entries = all;
    for (std::size_t i = entries.size(); i > 1; --i)
      std::swap(entries[i - 1], entries[random.below(i)]);
    entries.resize(1 + random.below(all.size()));
    const IdLists ids = load(entries);
    std::map<std::string, std::vector<NpcId>> now;
    for (std::size_t entry = 0; entry < entries.size(); ++entry) {
      now[entries[entry]] = ids[entry];
      if (before.contains(entries[entry])) {
        EXPECT_EQ(ids[entry], before[entries[entry]]) << entries[entry] << " in edit " << edit;
      }
    }
    before = now;
  }
}

TEST_F(Matching, AnEntryThatIsEditedAndMovedIsKnownByWhatIsLeft) {
  load(
      {"role: guard, count: 2, schedule: [{at: 6:00, go: gate, do: idle}, {at: 9:00, go: gate, do: "
       "stroll}]",
       "role: guard, count: 2, schedule: [{at: 6:00, go: tower, do: idle}, {at: 9:00, go: tower, "
       "do: stroll}]"});
  EXPECT_EQ(load({"role: guard, count: 1, schedule: square-watch",
                  "role: guard, count: 3, schedule: [{at: 7:00, go: tower, do: idle}, {at: 9:00, "
                  "go: tower, do: stroll}]",
                  "role: guard, count: 2, schedule: [{at: 6:00, go: gate, do: idle}, {at: 8:00, "
                  "go: gate, do: stroll}]"}),
            (IdLists{{4}, {2, 3, 5}, {0, 1}}));
  EXPECT_EQ(messages, "");
}

TEST_F(Matching, EntriesThatDifferOnlyInCountAreToldApartByIt) {
  load({"role: guard, count: 3, schedule: gate-watch",
        "role: guard, count: 2, schedule: gate-watch"});
  EXPECT_EQ(load({"role: guard, count: 2, schedule: gate-watch"}), (IdLists{{3, 4}}));
}

TEST_F(Matching, ANamedNpcSurvivesAChangeOfRoleAndAnotherNameIsAnotherNpc) {
  load({"role: guard, name: Ada, schedule: gate-watch",
        "role: cook, name: Bo, schedule: gate-watch"});
  EXPECT_EQ(load({"role: cook, name: Cy, schedule: gate-watch",
                  "role: captain, name: Ada, schedule: tower-watch"}),
            (IdLists{{2}, {0}}));
}

TEST_F(Matching, ANoBreakSpaceInANameIsTheSameAsAPlainOne) {
  load({"role: guard, name: 'Ada, the Elder', schedule: gate-watch"});
  EXPECT_EQ(load({"role: guard, name: 'Ada,\u00a0the Elder', schedule: gate-watch"}),
            (IdLists{{0}}));
}

TEST_F(Matching, GivingANameOrAKeyKeepsTheNpcs) {
  load({"role: guard, count: 2, schedule: gate-watch", "role: guard, schedule: tower-watch"});
  EXPECT_EQ(load({"role: guard, key: lookout, schedule: tower-watch",
                  "role: guard, name: Guard, count: 2, schedule: gate-watch"}),
            (IdLists{{2}, {0, 1}}));
}

TEST_F(Matching, AKeyOutweighsAllElse) {
  load({"key: a, role: guard, name: Ada, schedule: gate-watch",
        "key: b, role: guard, schedule: tower-watch"});
  EXPECT_EQ(load({"key: b, role: cook, name: Ada, schedule: gate-watch",
                  "key: c, role: guard, schedule: tower-watch",
                  "key: a, role: guard, name: Bo, schedule: square-watch"}),
            (IdLists{{1}, {2}, {0}}));
  EXPECT_THAT(try_to_load({"key: a, role: guard, schedule: gate-watch",
                           "key: a, role: cook, schedule: gate-watch"})
                  .diagnostics.text(),
              testing::HasSubstr("'a' is also the key on line 9"));
}

TEST_F(Matching, AMatchByPositionAloneAsksForKeys) {
  const Entries twins = {"role: guard, schedule: gate-watch", "role: guard, schedule: gate-watch"};
  load(twins);
  EXPECT_EQ(load(twins), (IdLists{{0}, {1}}));
  EXPECT_EQ(messages, "");
  EXPECT_EQ(load({twins[0]}), (IdLists{{0}}));
  EXPECT_THAT(messages, testing::HasSubstr("give each a 'key'"));
}

}  // namespace
}  // namespace townsfolk::world
