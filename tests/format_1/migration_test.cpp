// The migration of the state that release 0.1.0 stored. tests/store/golden_test.cpp compares every
// value of the same save with that release's own dump.
#include "server/sim/format_1/migration.h"

#include <gmock/gmock.h>
#include <google/protobuf/io/coded_stream.h>

#include <map>
#include <set>

#include "server/sim/format_1/names.h"
#include "server/sim/modules/minds/minds.pb.h"
#include "server/sim/snapshot/core.pb.h"
#include "server/sim/snapshot/save_file.h"
#include "server/store/journal/stored_world.h"
#include "server/store/saves/save_file.h"
#include "server/world/rules/mind_rules.h"
#include "tests/scene/round_trip.h"

namespace townsfolk::sim::format_1 {
namespace {

using testing::HasSubstr;

// A save begins with a signature, a version, and eight numbers that describe its world.
constexpr std::size_t kGroundFingerprintByte = 8 + 4 + 8 * 8;
constexpr std::size_t kTreesFingerprintByte = kGroundFingerprintByte + 8;
constexpr proto::NpcId kHeldGuard = 3;

template <typename Message>
std::map<proto::NpcId, Message> npcs_of(const Snapshot& snapshot, const std::string& section) {
  std::map<proto::NpcId, Message> messages;
  for (const std::string_view records : snapshot.sections.at(section).npcs) {
    google::protobuf::io::CodedInputStream in(reinterpret_cast<const std::uint8_t*>(records.data()),
                                              records.size());
    std::string bytes;
    for (std::uint32_t id = 0, size = 0; in.ReadVarint32(&id) && in.ReadVarint32(&size);) {
      EXPECT_TRUE(in.ReadString(&bytes, size) && messages[id].ParseFromString(bytes));
    }
  }
  return messages;
}

// Each NPC's and each creature's attributes, as text.
std::vector<std::string> attributes_of(const Simulation& town) {
  std::vector<std::string> lines;
  town.visit_records([&](const NpcRecord& npc) {
    for (const auto& [kind, name, value] : npc.attributes) {
      lines.push_back(testing::PrintToString(std::tuple(npc.id, kind, name, value)));
    }
  });
  return lines;
}

class Format1 : public testing::Test {
 protected:
  Snapshot migrate() const { return migrate_save(open_save(save).bytes, WorldIndex(*world), true); }

  // The stimuli, errands and lessons that each NPC remembers or has in mind.
  std::set<std::pair<proto::NpcId, std::string>> remembered_names() const {
    const Snapshot snapshot = migrate();
    std::set<std::pair<proto::NpcId, std::string>> names;
    for (const auto& [npc, mind] : npcs_of<saved::Mind>(snapshot, "minds")) {
      const auto add = [&, id = npc](const auto& items) {
        for (const auto& item : items) {
          if (item.about() <= saved::ABOUT_PLACE) continue;
          names.emplace(id, snapshot.names.at(item.subject()));
        }
      };
      add(mind.memories());
      add(mind.thoughts());
    }
    return names;
  }

  // Gives the town as a release that builds something otherwise would open it.
  std::unique_ptr<Simulation> open_with_changed_byte(std::size_t byte) const {
    std::vector<std::byte> changed = save;
    changed.at(byte) ^= std::byte{1};
    reseal_save(changed);
    return std::make_unique<Simulation>(world, Options{.threads = 1}, changed);
  }

  store::Save stored = store::read_save("tests/store/golden/format-1.1-rich/stopped.sqlite");
  std::vector<std::byte> save{stored.state.begin(), stored.state.end()};
  std::shared_ptr<const world::World> world = store::load_stored_world(stored.metadata.rules);
};

TEST_F(Format1, OldMemoriesNameTheSameThingsAfterBuiltInNamesAreAdded) {
  const auto before = remembered_names();
  EXPECT_TRUE(before.contains({1, "bang"}));
  EXPECT_THAT(before, testing::Contains(testing::Pair(testing::_, "proclamation")));
  const std::vector<std::string> expressions = MindNames(*world).expressions;

  auto rules = std::make_shared<world::MindRules>(*world->minds);
  rules->stimuli.insert(rules->stimuli.begin() + 5, {.name = "thunder"});
  rules->errands.insert(rules->errands.begin(), {.name = "take_cover"});
  rules->lessons.insert(rules->lessons.begin(), {.name = "storms_are_wet"});
  auto& later_world = const_cast<world::World&>(*world);
  later_world.minds = rules;
  later_world.expressions.insert(later_world.expressions.begin() + 1, "drenched");
  EXPECT_EQ(remembered_names(), before);
  EXPECT_EQ(MindNames(*world).expressions, expressions);
}

TEST_F(Format1, ADetourBecomesAnActivityAboveAScheduleThatKeepsItsRoom) {
  const Snapshot snapshot = migrate();
  const auto stacks = npcs_of<saved::Activities>(snapshot, "activities");
  const auto& held = stacks.at(kHeldGuard).stack();
  ASSERT_EQ(held.size(), 2);
  EXPECT_EQ(held[0].step(), saved::Activity::STEP_NEW);
  EXPECT_NE(held[0].reservations().place(), 0U);
  EXPECT_EQ(snapshot.names.at(held[1].kind()), "hold");
  EXPECT_EQ(held[1].step(), saved::Activity::STEP_GOING);

  std::set<std::string> kinds;
  for (const auto& [npc, activities] : stacks) {
    const saved::Activity& top = *activities.stack().rbegin();
    const std::string& kind = *kinds.insert(snapshot.names.at(top.kind())).first;
    if (kind == "show") {
      EXPECT_EQ(top.reservations().slot_place(), top.place());
    }
  }
  EXPECT_THAT(kinds, testing::IsSupersetOf({"", "show", "conversation", "hold"}));
}

TEST_F(Format1, TheMigratedTownIsSavedAndRestoredExactly) {
  Simulation town(world, {.threads = 1}, save);
  EXPECT_EQ(first_difference(world, town, {.ticks = 200}), "");
}

TEST_F(Format1, AttributesAndHoldsOutlastAnotherMeshOrOtherTreeCode) {
  const Simulation usual(world, {.threads = 1}, save);
  for (const std::size_t byte : {kGroundFingerprintByte, kTreesFingerprintByte}) {
    const std::unique_ptr<Simulation> town = open_with_changed_byte(byte);
    EXPECT_EQ(attributes_of(*town), attributes_of(usual));
    for (int tick = 0; tick < 100; ++tick) town->tick();
    EXPECT_EQ(town->explain(kHeldGuard).status, "held by the game");
    EXPECT_THAT(town->explain(0).running_path, testing::Not(testing::IsEmpty()));
    EXPECT_EQ(town->counters().tree_faults, 0U);
  }
}

TEST_F(Format1, ASaveOfAnotherWorldIsRefused) {
  EXPECT_THAT([&] { open_with_changed_byte(12); },
              testing::ThrowsMessage<DamagedState>(HasSubstr("another world: its seed")));
}

TEST_F(Format1, ASaveThatIsCutShortOrTooLongIsRefused) {
  const WorldIndex index(*world);
  const std::span<const std::byte> body = open_save(save).bytes;
  for (std::size_t size = 0; size < body.size(); size += 1 + size / 50) {
    EXPECT_THROW(migrate_save(body.first(size), index, true), DamagedState) << size;
  }
  EXPECT_THROW(migrate_save(body.first(body.size() - 1), index, true), DamagedState);
  std::vector<std::byte> longer(body.begin(), body.end());
  longer.emplace_back();
  EXPECT_THROW(migrate_save(longer, index, true), DamagedState);
}

TEST_F(Format1, AlteredBytesAreRefusedOrGiveATownThatTicks) {
  constexpr int kTimes = 300;
  const int refused = count_refused_forgeries(world, save, kTimes, 1, kGroundFingerprintByte);
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, kTimes);
}

TEST_F(Format1, ATravellerOfAnotherBuildIsRefused) {
  EXPECT_THAT([&] { migrate_traveller({.build = 7, .state = save}, WorldIndex(*world)); },
              testing::ThrowsMessage<DamagedState>(HasSubstr("builds the level or the trees")));
}

}  // namespace
}  // namespace townsfolk::sim::format_1
