#pragma once

#include <gmock/gmock.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/sim/scene.h"
#include "townsfolk/v1/life.pb.h"
#include "townsfolk/v1/order.pb.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {

// A game minute is two real seconds, and so 40 ticks.
inline std::string creature_world(const std::string& habitats, const std::string& species) {
  return "clock: {start: '08:00'}\nmap: {size: [80, 40]}\nhabitats: [" + habitats +
         "]\nspecies: [" + species + "]\n";
}
inline std::string pool(const std::string& more = "food: 500") {
  return "{name: pool, at: [15, 20], radius: 8, " + more + "},";
}
inline std::string creek(const std::string& more = "food: 500") {
  return "{name: creek, at: [40, 20], size: [16, 16], " + more + "},";
}
inline std::string minnows(const std::string& more = "count: 40") {
  return "{name: minnow, lives_in: water, starts_in: pool, lifespan: 2h, " + more + "},";
}
// Settings for creatures that are never hungry, and never mate.
inline constexpr const char* kPlacid = "feeding: {digestion: 100d}, mating: {libido_rise: 1000d}";

inline v1::Census census_of(const Scene& scene) {
  v1::Census census;
  scene.town.take_census(census);
  return census;
}

inline std::vector<v1::Explanation> creatures_of(const Scene& scene, const std::string& species) {
  std::vector<v1::Explanation> found;
  for (const proto::TrueNpc& npc : scene.town.truth()) {
    v1::Explanation story;
    if (scene.town.explain_modules(npc.npc, story) && story.role() == species)
      found.push_back(story);
  }
  return found;
}

inline v1::Order adding_food(double kg, const std::string& habitat = "pool") {
  v1::Order order;
  order.mutable_change_food()->set_habitat(habitat);
  order.mutable_change_food()->set_add_kg(kg);
  return order;
}

inline v1::Order setting_food(double share) {
  v1::Order order = adding_food(0);
  order.mutable_change_food()->set_set_share(share);
  return order;
}

// The order leaves out each field that is empty.
struct GoalOrder {
  std::string species = "minnow";
  std::optional<proto::NpcId> npc;
  std::string be_at;
  std::string spawn_at;
  std::string by;
  std::optional<glm::vec3> position;
};

inline v1::Order goal_order(const GoalOrder& given) {
  v1::Order order;
  v1::SetCreatureGoal& goal = *order.mutable_set_creature_goal();
  if (!given.species.empty()) goal.set_species(given.species);
  if (given.npc) goal.set_npc_id(*given.npc);
  if (!given.be_at.empty()) goal.set_be_at(given.be_at);
  if (!given.spawn_at.empty()) goal.set_spawn_at(given.spawn_at);
  goal.set_by(given.by);
  if (!given.position) return order;
  goal.mutable_position()->set_x(given.position->x);
  goal.mutable_position()->set_y(given.position->y);
  goal.mutable_position()->set_z(given.position->z);
  return order;
}

// How many notes of that event have each text for the key.
inline std::map<std::string, int> tally(const Scene& scene, std::string_view event,
                                        std::string_view key) {
  std::map<std::string, int> counts;
  for (const Scene::NoteEntry& note : scene.notes(event)) ++counts[note.text(key)];
  return counts;
}

}  // namespace townsfolk::sim
