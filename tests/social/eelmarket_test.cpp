// Runs examples/eelmarket for a day, or for $TOWNSFOLK_DAYS days.
#include <cstdlib>
#include <deque>
#include <set>

#include "server/world/load.h"
#include "tests/social/worlds.h"

namespace townsfolk::sim {
namespace {

// A turn in a line or a seat, from the tick at which it began or ended.
struct Turn : Scene::NoteEntry {
  bool begins = false;
};

// Within one tick, those who leave come first.
std::vector<Turn> turns_of(const Scene& scene, std::string_view begun, std::string_view ended) {
  const auto ends = scene.notes(ended);
  const auto beginnings = scene.notes(begun);
  std::vector<Turn> turns;
  turns.reserve(ends.size() + beginnings.size());
  for (const auto& note : ends) turns.push_back({note, false});
  for (const auto& note : beginnings) turns.push_back({note, true});
  std::ranges::stable_sort(turns, {}, [](const Turn& turn) { return turn.tick; });
  return turns;
}

void expect_no_seat_shared(const Scene& scene) {
  std::set<std::pair<std::string, double>> occupied;
  const std::vector<Turn> turns = turns_of(scene, "seat_taken", "seat_left");
  for (const Turn& turn : turns) {
    const std::pair seat(turn.text("place"), turn.number("seat"));
    EXPECT_TRUE(turn.begins ? occupied.insert(seat).second : occupied.erase(seat) == 1)
        << turn.tick;
  }
  EXPECT_GT(turns.size(), 50);
}

void expect_served_in_order(const Scene& scene) {
  std::map<std::string, std::deque<proto::NpcId>> lines;
  std::map<std::pair<proto::Tick, proto::NpcId>, std::string> joined;
  for (const auto& note : scene.notes("queue_joined"))
    joined[{note.tick, note.id}] = note.text("place");
  // One who finds no line may join it and be served in one tick.
  std::set<std::pair<proto::Tick, proto::NpcId>> passed;
  int served = 0;
  for (const Turn& turn : turns_of(scene, "queue_joined", "queue_left")) {
    std::deque<proto::NpcId>& line = lines[turn.text("place")];
    const std::pair key(turn.tick, turn.id);
    if (turn.begins) {
      if (!passed.contains(key)) line.push_back(turn.id);
      continue;
    }
    if (turn.number("served") != 0) {
      EXPECT_TRUE(line.empty() || line.front() == turn.id) << turn.tick;
      ++served;
    }
    if (std::erase(line, turn.id) == 0) {
      EXPECT_EQ(joined[key], turn.text("place")) << turn.tick;
      passed.insert(key);
    }
  }
  EXPECT_GT(served, 200);
}

double money_in_purses(Simulation& town) {
  double sum = 0;
  for (const proto::NpcId npc : town.living_npcs()) {
    const auto answer = town.apply({orders::command(orders::get_attributes(npc))});
    for (const auto& value : answer.outcomes.at(0).done->values()) {
      sum += value.name() == "purse" ? value.number() : 0;
    }
  }
  return sum;
}

TEST(SlowEelmarket, KeepsItsRules) {
  const char* wanted = std::getenv("TOWNSFOLK_DAYS");
  const int days = wanted != nullptr ? std::stoi(wanted) : 1;
  Scene scene(world::load_world("examples/eelmarket/world.yaml").world);
  const double money = money_in_purses(scene.town);
  for (int day = 1; day <= days; ++day) {
    for (const char* time : {"09:00", "14:30", "20:00", "23:45"}) {
      scene.run_until(time, day);
      scene.town.check_invariants();
      EXPECT_EQ(money_in_purses(scene.town) + town_value(scene.town, "takings"), money);
    }
    for (const proto::NpcId npc : scene.town.living_npcs()) {
      const glm::vec3 at = scene.position(npc).value_or(glm::vec3(0));
      const bool is_in_tavern = at.x > 107 && at.x < 127 && at.z > 37 && at.z < 54;
      EXPECT_FALSE(is_in_tavern) << "NPC " << npc << " on day " << day;
    }
  }
  EXPECT_GT(town_value(scene.town, "takings"), 200 * days);
  expect_no_seat_shared(scene);
  expect_served_in_order(scene);
}

}  // namespace
}  // namespace townsfolk::sim
