#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "aoi/types.h"
#include "tools/bench/aoi/walkers.h"

namespace townsfolk::bench {

// An algorithm that turns positions into events. It is constructed from the first positions, and
// drops their enters.
class InterestMethod {
 public:
  virtual ~InterestMethod() = default;
  virtual std::span<const aoi::Event> tick(const Walkers& walkers) = 0;
};

std::unique_ptr<InterestMethod> make_banded_lists(const Walkers& walkers, float hysteresis_m);
std::unique_ptr<InterestMethod> make_global_list(const Walkers& walkers);
std::unique_ptr<InterestMethod> make_stored_grid(const Walkers& walkers, float cell_m);
std::unique_ptr<InterestMethod> make_stateless_grid(const Walkers& walkers, float cell_m);

// The baselines also work in integers of 1/256 m.
inline std::int32_t to_units(float metres) { return static_cast<std::int32_t>(metres * 256); }

}  // namespace townsfolk::bench
