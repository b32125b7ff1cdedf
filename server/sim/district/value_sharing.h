#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "server/sim/town/town.h"

namespace townsfolk::saved {
class TownValueVersions;
}

namespace townsfolk::sim {

// Keeps the town's values the same in all districts. Each value is its last assignment, plus what
// each district has added to it since. Each district tells the others all that it knows, so a
// report may be lost, repeated or late, and all still come to the same values.
class ValueSharing {
 public:
  explicit ValueSharing(Town& town);

  // Whether this district has written a value since the last report.
  bool has_news() const { return has_news_; }
  // Empty if no district is known to have written one.
  std::vector<std::byte> take_report();
  // It ignores a damaged report.
  void hear(std::span<const std::byte> report);

 private:
  struct Added {
    // It rises with each addition.
    std::int64_t serial = 0;
    double sum = 0;
  };
  struct Version {
    // A number and the district that made the assignment. The greater of two is the later.
    std::pair<std::int64_t, DistrictId> stamp;
    std::map<DistrictId, Added> added;
  };

  void note_write(const TownValues::Variable& variable, std::span<const std::byte> bytes,
                  TownValues::Cause cause);
  void save(saved::TownValueVersions& out, SnapshotWriter& writer) const;
  // Gives the variables of which it has learned something.
  std::vector<const TownValues::Variable*> merge(const saved::TownValueVersions& in,
                                                 const SnapshotReader& reader);
  void recompute(const TownValues::Variable& variable);

  Town& town_;
  // The last assignments, laid out as the town's values are.
  std::vector<std::byte> assigned_;
  // By name, for the values that have been written.
  std::map<std::string_view, Version> versions_;
  bool has_news_ = false;
};

}  // namespace townsfolk::sim
