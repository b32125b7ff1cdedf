#pragma once

#include <string>
#include <vector>

#include "tools/bench/clusters/onlooker.h"

namespace townsfolk::bench {

// A town of two districts, whose people all run to and fro over the border between them.
struct Lanes {
  int count = 0;
  int runners_each = 0;

  int population() const { return count * runners_each; }
  std::string world() const;
  // Returns seats along the border. Each verifies, and sees its lanes from end to end.
  std::vector<Seat> border_seats(int seat_count) const;
};

}  // namespace townsfolk::bench
