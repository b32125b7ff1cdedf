#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace townsfolk::generator {

inline constexpr int kCellM = 4;

// A rectangle in cells.
struct Rectangle {
  int x = 0;
  int z = 0;
  int width = 0;
  int depth = 0;
};

// Blocks of buildings between streets, with an open square in each district of nine blocks.
struct StreetPlan {
  std::vector<std::string> rows;  // '.' is ground and '@' is a building.
  std::vector<Rectangle> squares;

  double ground_m2() const;
  // The text of a grid .map file.
  std::string map_text() const;
};

// The largest plan with no more ground than this, but at least one district.
StreetPlan plan_streets(double ground_m2, std::uint64_t seed);

}  // namespace townsfolk::generator
