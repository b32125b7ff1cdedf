#include "tools/generator/street_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/random.h"

namespace townsfolk::generator {
namespace {

constexpr int kDistrictBlocks = 3;
constexpr int kStreetCells = 3;
constexpr int kAvenueCells = 5;

struct Strip {
  int start;
  int length;
};

// Lays out the blocks along one axis. Streets separate blocks, and avenues separate districts.
std::vector<Strip> lay_strips(int blocks, Random random) {
  std::vector<Strip> strips;
  int next = kStreetCells;
  for (int block = 1; block <= blocks; ++block) {
    strips.push_back({next, 7 + static_cast<int>(random.below(5))});
    next += strips.back().length + (block % kDistrictBlocks == 0 ? kAvenueCells : kStreetCells);
  }
  return strips;
}

void paint(StreetPlan& plan, Rectangle area, char cell) {
  for (int z = area.z; z < area.z + area.depth; ++z) {
    plan.rows[z].replace(area.x, area.width, area.width, cell);
  }
}

// Some blocks have an alley through them, and some a yard at a corner.
void build_block(StreetPlan& plan, Rectangle block, Random random) {
  constexpr int kYardCells = 3;
  paint(plan, block, '@');
  const std::uint32_t shape = random.below(8);
  if (shape == 0) paint(plan, {block.x + block.width / 2, block.z, 1, block.depth}, '.');
  if (shape == 1) paint(plan, {block.x, block.z + block.depth / 2, block.width, 1}, '.');
  if (shape == 2 || shape == 3) {
    const int x = block.x + static_cast<int>(random.below(2)) * (block.width - kYardCells);
    const int z = block.z + static_cast<int>(random.below(2)) * (block.depth - kYardCells);
    paint(plan, {x, z, kYardCells, kYardCells}, '.');
  }
}

StreetPlan plan_blocks(int columns, int rows, std::uint64_t seed) {
  const std::vector<Strip> across = lay_strips(columns, {seed, 0, purpose("strips")});
  const std::vector<Strip> down = lay_strips(rows, {seed, 1, purpose("strips")});
  const auto extent = [](const Strip& last) { return last.start + last.length + kStreetCells; };
  StreetPlan plan;
  plan.rows.assign(extent(down.back()), std::string(extent(across.back()), '.'));
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const Rectangle block{across[column].start, down[row].start, across[column].length,
                            down[row].length};
      if (row % kDistrictBlocks == 1 && column % kDistrictBlocks == 1) {
        plan.squares.push_back(block);
      } else {
        build_block(plan, block, Random(seed, row, purpose("block"), column));
      }
    }
  }
  return plan;
}

}  // namespace

double StreetPlan::ground_m2() const {
  std::int64_t cells = 0;
  for (const std::string& row : rows) cells += std::ranges::count(row, '.');
  return static_cast<double>(cells * kCellM * kCellM);
}

std::string StreetPlan::map_text() const {
  std::string text =
      fmt::format("type octile\nheight {}\nwidth {}\nmap\n", rows.size(), rows.front().size());
  for (const std::string& row : rows) text.append(row).append("\n");
  return text;
}

StreetPlan plan_streets(double ground_m2, std::uint64_t seed) {
  // No block has less ground around it than this, so the first try is too large.
  constexpr double kGroundPerBlockLeastM2 = 1300;
  int sides = 2 * static_cast<int>(std::sqrt(ground_m2 / kGroundPerBlockLeastM2));
  for (sides = std::max(sides, 2 * kDistrictBlocks);; --sides) {
    StreetPlan plan = plan_blocks((sides + 1) / 2, sides / 2, seed);
    if (plan.ground_m2() <= ground_m2 || sides == 2 * kDistrictBlocks) return plan;
  }
}

}  // namespace townsfolk::generator
