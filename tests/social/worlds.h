#pragma once

#include <algorithm>
#include <functional>
#include <glm/geometric.hpp>
#include <vector>

#include "tests/changing/worlds.h"

namespace townsfolk::sim {

using Ids = std::vector<proto::NpcId>;
using Kind = TraceEvent::Kind;

// A game minute is a second, or 20 ticks.
inline const std::string kClock = R"(seed: 5
clock: {start: "07:59", day_length: 24min}
greeting: {range: 0}
)";
inline const std::string kOpenGround = kClock + "map: {size: [60, 60]}\n";

// Each half of a sale adds to a value of the town.
inline const std::string kSale = R"(town: {sold: 0, bought: 0}
scenes:
  sale:
    - {keeper: [play: weigh, wait: 2s], customer: {play: idle}}
    - {keeper: {set: $town.sold = $town.sold + 1}, customer: {set: $town.bought = $town.bought + 1}}
)";

inline glm::vec2 spot_of(const Simulation& town, proto::NpcId npc) {
  return nav::xz(town.pose_of(npc).position);
}

inline float apart_m(const Simulation& town, proto::NpcId one, proto::NpcId other) {
  return glm::distance(spot_of(town, one), spot_of(town, other));
}

inline float away_m(const Simulation& town, proto::NpcId npc, glm::vec2 point) {
  return glm::distance(spot_of(town, npc), point);
}

inline double town_value(Simulation& town, const std::string& name) {
  return town.apply({orders::command(orders::get_town(name))})
      .outcomes.at(0)
      .done->values(0)
      .number();
}

// Gives false if the condition has not held within so many real seconds.
inline bool run_to(Scene& scene, int seconds, const std::function<bool()>& holds) {
  for (int tick = 0; tick < seconds * 20 && !holds(); ++tick) scene.tick();
  return holds();
}

inline Ids ids_in(const std::vector<Scene::NoteEntry>& notes) {
  Ids ids(notes.size());
  std::ranges::transform(notes, ids.begin(), &Note::id);
  return ids;
}

inline std::vector<std::string> logged(const Scene& scene) {
  const std::vector<Scene::Entry> entries = scene.entries(Kind::kLogged);
  std::vector<std::string> messages(entries.size());
  std::ranges::transform(entries, messages.begin(), &TraceEvent::message);
  return messages;
}

// The bodies' properties as a client has them. It must be made before the first tick.
class SeenProperties {
 public:
  explicit SeenProperties(Scene& scene) {
    scene.on_tick = [this, &scene](const proto::Changes& changes) {
      for (const proto::Appearance& each : changes.appeared) values_.erase(each.npc);
      for (const proto::PropertyChange& each : changes.properties) {
        values_[each.npc][scene.town.world().properties.at(each.property).name] = each.value;
      }
    };
  }

  proto::PropertyValue of(proto::NpcId npc, const std::string& name) { return values_[npc][name]; }

 private:
  std::map<proto::NpcId, std::map<std::string, proto::PropertyValue>> values_;
};

inline proto::PropertyValue whole(std::int64_t number) { return number; }

// A level of 1 m cells, with a wall wherever `is_wall(x, z)`.
inline Files level(int width, int depth, const std::function<bool(int, int)>& is_wall) {
  std::string text = fmt::format("type octile\nheight {}\nwidth {}\nmap\n", depth, width);
  for (int z = 0; z < depth; ++z) {
    for (int x = 0; x < width; ++x) text += is_wall(x, z) ? '@' : '.';
    text += '\n';
  }
  return {{"level.map", text}};
}
inline const std::string kLevel = kClock + "map: {file: level.map, cell: 1}\n";

}  // namespace townsfolk::sim
