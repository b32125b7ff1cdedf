// NPCs with every module cross between districts while a game gives them orders.
#include <gmock/gmock.h>

#include <set>

#include "tests/cluster/federation.h"
#include "tests/state/borough.h"

namespace townsfolk::sim {
namespace {

// This world's places are far apart, so NPCs who walk between them change districts.
std::shared_ptr<const world::World> wide_borough() {
  static const auto world =
      borough::load(borough::Faculties::kAll,
                    {{"map: {file: borough.map, cell: 1}", "map: {size: [150, 30]}"},
                     {"{name: yard, at: [46, 15]", "{name: yard, at: [135, 15]"},
                     {"[55, 4], [55, 26]", "[145, 4], [145, 26]"},
                     {"day_length: 12min", "day_length: 30min"},
                     {"{role: commuter, count: 24,", "{role: commuter, count: 24, speed: 5,"},
                     {"{role: guard, count: 2,", "{role: guard, count: 2, speed: 7,"}});
  return world;
}

std::multiset<proto::NpcId> everyone_in(const Federation& town) {
  std::multiset<proto::NpcId> ids;
  for (const auto& district : town.districts) {
    district->visit_records([&](const NpcRecord& npc) {
      if (!npc.creature) ids.insert(npc.id);
    });
    for (const auto& [id, waiting] : district->border().waiting()) ids.insert(id);
  }
  return ids;
}

// The clock is set in all districts at once. Every other command goes to one district.
void meddle(Federation& town, const Script& script, DistrictId where) {
  if (town.districts[where]->border().npc_count() == 0) return;
  for (const proto::Command& command : script(*town.districts[where])) {
    for (DistrictId id = 0; id < town.districts.size(); ++id) {
      if (id == where || std::holds_alternative<proto::SetClock>(command))
        town.commands[id].push_back(command);
    }
  }
}

void follow_orders(const proto::Changes& changes, std::multiset<proto::NpcId>& expected) {
  auto outcome = changes.outcomes.begin();
  for (const proto::Command& command : changes.commands) {
    const auto* order = std::get_if<proto::Order>(&command);
    if (order == nullptr) continue;
    const proto::Outcome& result = *outcome++;
    if (result.refusal != proto::Outcome::Refusal::kNone) continue;
    if (order->message->has_spawn_npc()) expected.insert(result.done->npcs(0).npc_id());
    if (order->message->has_remove_npc()) expected.erase(order->message->remove_npc().npc_id());
  }
}

class Travellers : public testing::TestWithParam<int> {};

TEST_P(Travellers, EachExistsOnceThroughOrdersSkipsAndRestores) {
  Federation town(wide_borough(), 2);
  std::multiset<proto::NpcId> expected = everyone_in(town);
  ASSERT_EQ(expected.size(), town.world->npc_count());
  const Script script = borough::meddling(GetParam());
  for (int tick = 1; tick <= 1'500; ++tick) {
    meddle(town, script, tick / 100 % 2);
    town.tick();
    for (const proto::Changes& changes : town.changes) follow_orders(changes, expected);
    ASSERT_EQ(everyone_in(town), expected) << tick;
    for (DistrictId id = 0; id < 2; ++id) {
      std::unique_ptr<Simulation>& district = town.districts[id];
      ASSERT_EQ(district->border().restarted_count(), 0) << tick;
      if (tick % 211 == 0) district->skip(kSkipStepTicks * (tick / 5));
      if (tick % 97 != 0) continue;
      const auto waiting = district->border().waiting();
      district = std::make_unique<Simulation>(town.world, town.options_of(id), save_of(*district));
      for (const auto& [npc, traveller] : waiting) district->border().admit(traveller);
    }
  }
  EXPECT_GT(town.crossings, 20);
}

INSTANTIATE_TEST_SUITE_P(Seed, Travellers, testing::Range(0, 4));

TEST(Traveller, ArrivesWithItsScheduleTreeMemoriesAndGoal) {
  Federation town(wide_borough(), 2);
  const Script script = borough::meddling(7);
  std::map<proto::NpcId, std::pair<Explanation, std::string>> before;
  town.after_tick = [&] {
    for (const proto::NpcId id : everyone_in(town)) {
      if (!town.districts[0]->border().has(id) && !town.districts[1]->border().has(id)) continue;
      before[id] = {town.explain(id), town.explain_modules(id).SerializeAsString()};
    }
  };
  std::vector<proto::NpcId> crossed;
  town.on_the_way = [&](Traveller& traveller, DistrictId /*to*/) {
    crossed.push_back(traveller.id);
  };
  int with_tree = 0;
  int with_memories = 0;
  int with_goal = 0;
  for (int tick = 0; tick < 1'500; ++tick) {
    meddle(town, script, tick / 100 % 2);
    town.tick();
    for (const proto::NpcId id : std::exchange(crossed, {})) {
      if (!town.districts[0]->border().has(id) && !town.districts[1]->border().has(id)) continue;
      const Explanation now = town.explain(id);
      const Explanation& was = before.at(id).first;
      const v1::Explanation faculties = town.explain_modules(id);
      ASSERT_EQ(faculties.SerializeAsString(), before.at(id).second) << id;
      EXPECT_EQ(now.position, was.position);
      EXPECT_EQ(now.schedule, was.schedule);
      EXPECT_EQ(now.name, was.name);
      // An NPC who finds its place full takes another place.
      if (now.status == was.status) {
        EXPECT_EQ(now.running_path.size(), was.running_path.size());
      }
      with_tree += now.running_path.empty() ? 0 : 1;
      with_memories += faculties.mind().memories_size() > 0 ? 1 : 0;
      with_goal += faculties.has_goal() ? 1 : 0;
    }
  }
  EXPECT_GT(with_tree, 0);
  EXPECT_GT(with_memories, 0);
  EXPECT_GT(with_goal, 0);
}

TEST(Traveller, OneWhoseStateIsDamagedStillArrives) {
  Federation town(wide_borough(), 2);
  const std::multiset<proto::NpcId> everyone = everyone_in(town);
  Random random(5, 0, 0);
  town.on_the_way = [&](Traveller& traveller, DistrictId /*to*/) {
    if (random.below(4) == 0) return traveller.leave_state_behind();
    traveller.state.resize(random.below(traveller.state.size()));
  };
  town.run(1'500);
  EXPECT_EQ(everyone_in(town), everyone);
  EXPECT_GT(town.crossings, 20);
  EXPECT_EQ(
      town.districts[0]->border().restarted_count() + town.districts[1]->border().restarted_count(),
      town.crossings);
  for (DistrictId id = 0; id < 2; ++id) {
    EXPECT_NO_THROW(Simulation(town.world, town.options_of(id), save_of(*town.districts[id])));
  }
}

TEST(Traveller, WaitsForATickThatTheOtherDistrictHasYetToReach) {
  Federation town(wide_borough(), 2);
  town.run(1);
  const DistrictId from = town.district_of(0);
  town.districts[from]->tick();
  Border& other = town.districts[1 - from]->border();
  other.admit(town.districts[from]->border().copy_of(0));
  EXPECT_FALSE(other.has(0));
  town.districts[1 - from]->tick();
  other.admit_waiting();
  EXPECT_TRUE(other.has(0));
  EXPECT_EQ(other.restarted_count(), 0);
}

TEST(Traveller, OnlyTheFirstDistrictHasCreatures) {
  const Federation town(wide_borough(), 2);
  for (DistrictId id = 0; id < 2; ++id) {
    int creatures = 0;
    town.districts[id]->visit_records(
        [&](const NpcRecord& npc) { creatures += npc.creature ? 1 : 0; });
    EXPECT_EQ(creatures, id == kFirstDistrict ? 23 : 0);
  }
}

}  // namespace
}  // namespace townsfolk::sim
