#include <gmock/gmock.h>

#include <map>
#include <set>

#include "tests/sim/scene.h"
#include "tests/state/borough.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim {
namespace {

struct Seen {
  std::string role;
  std::string activity;
  glm::vec3 position;
  std::map<std::string, std::variant<double, std::string_view>> attributes;
  std::vector<std::string> running;
};

std::map<proto::NpcId, Seen> look_at(const Simulation& town) {
  std::map<proto::NpcId, Seen> everyone;
  town.visit_records([&](const NpcRecord& record) {
    Seen& seen = everyone[record.id];
    seen = {std::string(record.role), std::string(record.activity), record.position};
    for (const auto& [kind, name, value] : record.attributes) {
      seen.attributes[std::string(kind) + ' ' + std::string(name)] = value;
    }
    if (record.creature) return;
    for (const auto& node : town.explain(record.id).running_path)
      seen.running.push_back(node.label);
  });
  return everyone;
}

TEST(Reloads, ThoseWhoseRowAndTemplateAreUnchangedGoOnUndisturbed) {
  const auto first = borough::load(borough::Faculties::kNone);
  Scene scene(first);
  scene.run_until("08:15");
  const auto second = borough::load(
      borough::Faculties::kNone,
      {{"count: 12", "count: 9"},
       {"people:\n",
        "people:\n  - {role: cat, count: 2, schedule: [{at: 0:00, go: well, do: nap}]}\n"},
       {"templates:\n", "templates:\n  nap: [play: curl_up, rest]\n"},
       {"event: {when: dance, reach: 12, willingness: 0.8}}\n",
        "event: {when: dance, reach: 12, willingness: 0.8}}\n  - {name: well, at: [5, 5]}\n"},
       {"wait: [1s, 3s]", "wait: [1s, 4s]"}},
      first);
  Simulation after(second, {.threads = 1}, scene.town);

  const ReloadReport& reload_report = after.reload_report();
  EXPECT_EQ(std::tuple(reload_report.kept, reload_report.added, reload_report.dropped),
            std::tuple(42U, 2U, 3U));
  EXPECT_THAT(reload_report.lines,
              testing::ElementsAre("added 2 NPCs: cat", "dropped 3 NPCs: neighbour",
                                   "added 1 place: well", "added 1 template: nap"));
  const auto before = look_at(scene.town);
  std::multiset<std::string> undisturbed;
  for (const auto& [id, now] : look_at(after)) {
    if (now.role == "cat") continue;
    const Seen& was = before.at(id);
    EXPECT_EQ(now.attributes, was.attributes);
    EXPECT_LT(nav::distance_between(now.position, was.position), 0.001);
    if (now.role == "sitter") continue;
    EXPECT_EQ(now.activity, was.activity) << now.role;
    EXPECT_EQ(now.running, now.role == "crier" ? std::vector<std::string>() : was.running);
    if (!now.running.empty()) undisturbed.insert(now.activity);
  }
  EXPECT_EQ(undisturbed.count("watch"), 5U);
  EXPECT_EQ(undisturbed.count("patrol"), 2U);
  EXPECT_GE(reload_report.undisturbed, undisturbed.size());

  // The guards walk on to the same waypoints, and the show is announced once.
  const proto::Changes changes = after.tick();
  EXPECT_EQ(changes.place_events.size(), 1U);
  scene.run_ticks(60);
  for (int tick = 1; tick < 60; ++tick) after.tick();
  for (const proto::NpcId guard : {2, 3}) {
    EXPECT_LT(nav::distance_between(after.explain(guard).position, *scene.position(guard)), 1);
  }
}

TEST(Reloads, ThoseWhoWereSpawnedKeepTheirHomesWhenHousesAreAdded) {
  const auto first = borough::load(borough::Faculties::kNone);
  Scene scene(first);
  v1::Order order;
  order.mutable_spawn_npc()->set_like("commuter");
  for (int spawned = 0; spawned < 6; ++spawned) scene.order(order);
  const auto second = borough::load(borough::Faculties::kNone, {{"count: 6", "count: 9"}}, first);
  const Simulation after(second, {.threads = 1}, scene.town);
  const Simulation restored(second, {.threads = 1}, save_of(after));
  for (proto::NpcId id = proto::kFirstSpawnedId; id < proto::kFirstSpawnedId + 6; ++id) {
    EXPECT_EQ(restored.explain(id).home, scene.town.explain(id).home);
  }
}

TEST(SlowReloads, EveryFacultyKeepsWhatItKnowsOfThoseWhoStay) {
  const auto first = borough::load(borough::Faculties::kAll);
  Simulation town(first, {.threads = 1});
  for (int tick = 0; tick < 600; ++tick) town.tick(borough::meddling(4)(town));
  const auto second = borough::load(borough::Faculties::kAll, {{"count: 12", "count: 14"}}, first);
  const Simulation after(second, {.threads = 1}, town);

  EXPECT_THAT(after.reload_report().lines, testing::ElementsAre("added 2 NPCs: neighbour"));
  const auto now = look_at(after);
  std::set<std::string> kinds;
  for (const auto& [id, was] : look_at(town)) {
    ASSERT_TRUE(now.contains(id)) << was.role;
    EXPECT_EQ(now.at(id).attributes, was.attributes) << was.role;
    for (const auto& [name, value] : was.attributes) kinds.insert(name.substr(0, name.find(' ')));
  }
  EXPECT_THAT(kinds, testing::IsSupersetOf(
                         {"tree", "trait", "motive", "emotion", "goal_at_least", "drive"}));
}

// What does not change with time alone.
std::string lasting_facts(const Simulation& town) {
  std::string facts;
  for (const auto& [id, seen] : look_at(town)) {
    facts += '\n' + std::to_string(id) + ' ' + seen.role;
    for (const auto& [name, value] : seen.attributes) {
      if (!name.starts_with("tree") && !name.starts_with("trait") && !name.starts_with("goal"))
        continue;
      const auto* number = std::get_if<double>(&value);
      facts += ' ' + name + '=';
      facts += number != nullptr ? std::to_string(static_cast<float>(*number))
                                 : std::string(std::get<std::string_view>(value));
    }
  }
  return facts;
}

TEST(SlowReloads, AnUndoBringsEveryoneBackAtAnyMomentAndAfterAnyAbsence) {
  const auto first = borough::load(borough::Faculties::kAll);
  const auto emptied = borough::load(borough::Faculties::kAll,
                                     {{"Mei", "May"},
                                      {"Tom", "Tim"},
                                      {"role: guard", "role: watch"},
                                      {"merchant", "seller"},
                                      {"sitter", "rester"},
                                      {"commuter", "walker"},
                                      {"neighbour", "local"},
                                      {"poor", "needy"},
                                      {"minnow", "dace"},
                                      {"pike", "perch"}},
                                     first);
  const auto undone = borough::load(borough::Faculties::kAll, {}, emptied, {inventory_of(*first)});
  const world::Recovery recovery = find_recovery(
      *inventory_of(*first), world::Inventories{inventory_of(*emptied)}, *inventory_of(*undone));
  const auto town = std::make_shared<Simulation>(first, Options{.threads = 1});
  for (const proto::Tick absence : {0, 40, 4'000, 40'000'000, 8, 400, 14'400, 0}) {
    SCOPED_TRACE(absence);
    for (int tick = 0; tick < 310; ++tick) town->tick(borough::meddling(4)(*town));
    Simulation meanwhile(emptied, {.threads = 1}, *town);
    EXPECT_EQ(meanwhile.reload_report().kept, 0);
    meanwhile.skip(absence);
    Simulation after(undone, {.threads = 1}, meanwhile, std::vector{EarlierTown{town, recovery}});
    EXPECT_EQ(after.reload_report().returned, meanwhile.reload_report().dropped);
    EXPECT_THAT(after.reload_report().lines,
                testing::Each(testing::Not(testing::HasSubstr("afresh"))));
    EXPECT_EQ(lasting_facts(after), lasting_facts(*town));
    after.tick();
    EXPECT_EQ(first_difference(undone, after, {.ticks = 100, .script = borough::meddling(5)}), "");
  }
}

}  // namespace
}  // namespace townsfolk::sim
