#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace townsfolk::sim {

// An opening in the wall, in cells of 0.4 m along z.
struct Opening {
  int first_cell;
  int cells;
};

// Their middles are at z = 4.2, 10 and 16, and they are 0.4, 0.8 and 3.2 m wide.
inline constexpr Opening kCrack{10, 1};
inline constexpr Opening kDoor{24, 2};
inline constexpr Opening kArch{36, 8};

// The file of a level of 40 by 20 m, with a wall across it from x = 18 to 22.
inline std::map<std::string, std::string> wall_with(const std::vector<Opening>& openings) {
  std::string text = "type octile\nheight 50\nwidth 100\nmap\n";
  for (int row = 0; row < 50; ++row) {
    const bool is_open = std::ranges::any_of(openings, [&](const Opening& opening) {
      return row >= opening.first_cell && row < opening.first_cell + opening.cells;
    });
    text += std::string(45, '.') + std::string(10, is_open ? '.' : '@') + std::string(45, '.');
    text += '\n';
  }
  return {{"wall.map", text}};
}

// People on the schedule `cross` start in the west, and set out for the east at tick 100.
inline const std::string kWalledTown = R"(clock: {start: "07:55", day_length: 24min}
map: {file: wall.map, cell: 0.4}
town: {curfew: true}
places:
  - {name: west, at: [6, 4], radius: 3}
  - {name: east, at: [34, 4], radius: 3}
schedules:
  cross: [{at: "00:00", go: west, do: idle}, {at: "08:00", go: east, do: idle}]
)";

// NPC 0 is a guard, and 1 to 4 are farmers.
inline const std::string kGuardAndFarmers = R"(people:
  - {role: guard, schedule: cross}
  - {role: farmer, count: 4, schedule: cross}
)";

inline const std::string kGateInArch =
    "gates: [{name: arch, at: [21, 16], width: 3.2, shut: $town.curfew, admits: guard}]\n";

// NPC 0 is a child, 1 is a farmer, and 2 is a horse.
inline const std::string kThreeSizes = R"(people:
  - {role: child, radius: 0.15, schedule: cross}
  - {role: farmer, schedule: cross}
  - {role: horse, radius: 0.6, schedule: cross}
)";

}  // namespace townsfolk::sim
