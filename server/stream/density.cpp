#include "server/stream/density.h"

#include <algorithm>
#include <cmath>

#include "townsfolk/v1/request.pb.h"

namespace townsfolk::stream {
namespace {

// A cell takes at most 2 bytes, except for the few that hold over 16,383 NPCs.
constexpr float kDensitySideMax = 160;
constexpr float kDensityCellMinM = 4;

}  // namespace

void write_density(const proto::WorldInfo& world, const ForEachNpc& for_each_npc,
                   v1::Density& density) {
  const glm::vec3 size = world.high - world.low;
  const float cell_m = std::max(std::max(size.x, size.z) / kDensitySideMax, kDensityCellMinM);
  const int columns = std::max(static_cast<int>(std::ceil(size.x / cell_m)), 1);
  const int rows = std::max(static_cast<int>(std::ceil(size.z / cell_m)), 1);
  density.set_low_x(world.low.x);
  density.set_low_z(world.low.z);
  density.set_cell_m(cell_m);
  density.set_columns(columns);
  density.clear_counts();
  density.mutable_counts()->Resize(columns * rows, 0);
  std::uint32_t* const counts = density.mutable_counts()->mutable_data();
  for_each_npc([&](glm::vec3 position) {
    const glm::ivec3 cell((position - world.low) / cell_m);
    ++counts[std::clamp(cell.z, 0, rows - 1) * columns + std::clamp(cell.x, 0, columns - 1)];
  });
}

}  // namespace townsfolk::stream
