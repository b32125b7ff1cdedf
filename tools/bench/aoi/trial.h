#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "tools/bench/aoi/methods.h"

namespace townsfolk::bench {

// Runs one method on its own copy of a workload.
class InterestTrial {
 public:
  using Make = std::function<std::unique_ptr<InterestMethod>(const Walkers&)>;

  InterestTrial(const InterestWorkload& workload, const Make& make);

  // Runs ticks that are checked but not timed.
  void skip(int ticks);
  // Runs one tick that warms the caches, and then times `ticks` more.
  void run(int ticks);
  double median_ms() const;
  double events_per_tick() const;
  // Whether the net events were the same in every tick that both have run.
  bool agrees_with(const InterestTrial& other) const;

 private:
  double tick_ms();

  Walkers walkers_;
  std::unique_ptr<InterestMethod> method_;
  std::vector<double> times_ms_;
  std::vector<std::uint64_t> checksums_;
  std::size_t events_ = 0;
};

}  // namespace townsfolk::bench
