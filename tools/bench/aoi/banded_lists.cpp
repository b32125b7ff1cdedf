#include <vector>

#include "aoi/interest.h"
#include "tools/bench/aoi/methods.h"

namespace townsfolk::bench {
namespace {

class BandedLists final : public InterestMethod {
 public:
  BandedLists(const Walkers& walkers, float hysteresis_m)
      : interest_(*aoi::Interest::create({{0, 0, walkers.side_m, walkers.side_m}, hysteresis_m})),
        ranges_m_(walkers.workload.observers, walkers.workload.range_m) {
    step(walkers);
  }

  std::span<const aoi::Event> tick(const Walkers& walkers) override { return step(walkers); }

 private:
  // Refusals are ignored, because one would show as events that differ from the baselines'.
  std::span<const aoi::Event> step(const Walkers& walkers) {
    static_cast<void>(interest_.set_entities(0, walkers.x, walkers.z));
    static_cast<void>(interest_.set_observers(0, std::span(walkers.x).first(ranges_m_.size()),
                                              std::span(walkers.z).first(ranges_m_.size()),
                                              ranges_m_));
    return interest_.step();
  }

  aoi::Interest interest_;
  std::vector<float> ranges_m_;
};

}  // namespace

std::unique_ptr<InterestMethod> make_banded_lists(const Walkers& walkers, float hysteresis_m) {
  return std::make_unique<BandedLists>(walkers, hysteresis_m);
}

}  // namespace townsfolk::bench
