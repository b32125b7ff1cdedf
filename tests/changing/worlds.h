#pragma once

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <string>

#include "server/world/load.h"
#include "tests/orders/orders.h"
#include "tests/sim/scene.h"
#include "tests/support/files.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {

using Files = std::map<std::string, std::string>;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// A day takes 28,800 ticks, and a walk across the map about 25 game minutes.
inline const std::string kSmallGround = R"(clock: {start: "07:00", day_length: 24min}
map: {size: [40, 40]}
places:
  - {tags: [house], count: 6, radius: 1, indoors: true}
  - {name: market, at: [20, 20], radius: 5}
  - {name: green, at: [32, 32], radius: 4}
  - {name: porch, tags: [cover], at: [8, 8], radius: 2, capacity: 3}
  - {name: forge, tags: [workshop], at: [8, 32], radius: 3, capacity: 4}
  - {name: mill, tags: [workshop], at: [32, 8], radius: 3, capacity: 4}
)";

// What `check` prints for that world, with no folder in the paths.
inline std::string problems_of(const std::string& text, const Files& files = {}) {
  const test::ScratchFolder folder;
  for (const auto& [name, bytes] : files) folder.write(name, bytes);
  return absl::StrReplaceAll(world::load_world(folder.write("world.yaml", text)).diagnostics.text(),
                             {{folder.path().string() + "/", ""}});
}

// An NPC's attributes as text, by name.
inline std::map<std::string, std::string> attributes_of(const Simulation& town, proto::NpcId npc) {
  v1::Explanation explanation;
  town.explain_modules(npc, explanation);
  std::map<std::string, std::string> values;
  for (const v1::AttributeValue& value : explanation.attributes()) {
    values[value.name()] = value.has_number() ? fmt::format("{}", value.number())
                           : value.has_flag() ? fmt::format("{}", value.flag())
                                              : value.text() + value.json();
  }
  return values;
}

inline int count_with_status(const Simulation& town, const std::string& part) {
  int count = 0;
  for (const proto::NpcId npc : town.world().living_npcs()) {
    count += town.explain(npc).status.find(part) != std::string::npos ? 1 : 0;
  }
  return count;
}

}  // namespace townsfolk::sim
