#include "tools/bench/aoi/walkers.h"

#include <cmath>
#include <numbers>

namespace townsfolk::bench {
namespace {

constexpr float kPerM2 = 0.1F;
constexpr float kHotSpotPerM2 = 2;
constexpr std::uint32_t kHotSpots = 10;
constexpr float kStepM = 1.4F / 20;

float snap(float metres) { return std::round(metres * 256) / 256; }

void walk_along(float& position, float& step, float min, float side_m) {
  if (position + step < min || position + step > min + side_m) step = -step;
  position += step;
}

}  // namespace

Walkers::Walkers(const InterestWorkload& given)
    : workload(given),
      side_m(snap(std::sqrt(static_cast<float>(given.entities) / kPerM2))),
      x(given.entities),
      z(given.entities),
      random_(1, 0, purpose("walkers")),
      walks_(given.entities) {
  const float spot_m =
      snap(std::sqrt(workload.in_hot_spots * workload.entities / kHotSpots / kHotSpotPerM2));
  std::vector<Walk> spots(kHotSpots);
  for (Walk& spot : spots) {
    spot = {0, 0, snap(random_.between(0, side_m - spot_m)),
            snap(random_.between(0, side_m - spot_m)), spot_m};
  }
  for (std::uint32_t entity = 0; entity < workload.entities; ++entity) {
    Walk& walk = walks_[entity];
    walk = random_.unit() < workload.in_hot_spots ? spots[random_.below(kHotSpots)]
                                                  : Walk{0, 0, 0, 0, side_m};
    if (random_.unit() < workload.moving) {
      const float heading = random_.between(0, 2 * std::numbers::pi_v<float>);
      walk.step_x = snap(kStepM * std::sin(heading));
      walk.step_z = snap(kStepM * std::cos(heading));
    }
    scatter(entity);
  }
}

void Walkers::scatter(std::uint32_t entity) {
  const Walk& walk = walks_[entity];
  x[entity] = walk.min_x + snap(random_.between(0, walk.side_m));
  z[entity] = walk.min_z + snap(random_.between(0, walk.side_m));
}

void Walkers::advance() {
  for (std::uint32_t entity = 0; entity < workload.entities; ++entity) {
    Walk& walk = walks_[entity];
    walk_along(x[entity], walk.step_x, walk.min_x, walk.side_m);
    walk_along(z[entity], walk.step_z, walk.min_z, walk.side_m);
  }
  for (long left = std::lround(workload.teleporting * workload.entities); left > 0; --left) {
    scatter(random_.below(workload.entities));
  }
}

}  // namespace townsfolk::bench
