// The towns of this benchmark, and the check that their people do what it claims.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "tools/bench/harness/harness.h"
#include "tools/generator/new_town.h"

namespace townsfolk::bench {

// The time that customers need to reach their first queue, and the queues to find their length.
inline constexpr int kSocialSettlingS = 90;

// A million, times $BENCH_SCALE if that is set.
std::int64_t social_npcs();

// The town of `townsfolk new --plain`.
generator::NewTown plain_town();

// The plain town with as many NPCs, of whom half are in twos and threes. Some of its neighbours sit
// on benches all day. Others go from one counter to the next, where some of its merchants serve.
generator::NewTown social_town();

// The mean shares of a town's NPCs who walk in a formation, queue and sit.
class Shares {
 public:
  // `metric` gives a gauge of the town by its name, with no prefix.
  void sample(const std::function<double(const std::string&)>& metric);
  void note(const Report& report, const std::string& name) const;
  // The run is short if too few did these things.
  void require(Report& report, const std::string& name) const;

 private:
  double share(double sum) const;

  int samples_ = 0;
  double in_formation_ = 0;
  double queued_ = 0;
  double seated_ = 0;
};

}  // namespace townsfolk::bench
