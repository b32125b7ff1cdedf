#include <utility>
#include <vector>

#include "aoi/buffer.h"
#include "tools/bench/aoi/grid.h"

namespace townsfolk::bench {
namespace {

// Each tick, every observer collects its view from a grid and compares it with the view that it
// stored. The sets are runs of one flat array, the filter has no branch, the comparison uses stamps
// and so needs no sort or hash, and observers go in grid order so that neighbours share the cache.
class StoredGrid final : public InterestMethod {
 public:
  StoredGrid(const Walkers& walkers, float cell_m)
      : range_(to_units(walkers.workload.range_m)),
        grid_(walkers.side_m, cell_m),
        points_(walkers.workload.entities),
        stamps_(walkers.workload.entities),
        sets_(walkers.workload.observers) {
    step(walkers);
  }

  std::span<const aoi::Event> tick(const Walkers& walkers) override { return step(walkers); }

 private:
  struct Point {
    std::int32_t x;
    std::int32_t z;
    std::uint32_t id;
  };
  struct Run {
    std::uint32_t first;
    std::uint32_t count;
  };

  std::span<const aoi::Event> step(const Walkers& walkers) {
    for (std::uint32_t id = 0; id < points_.size(); ++id) {
      points_[id] = {to_units(walkers.x[id]), to_units(walkers.z[id]), id};
    }
    grid_.fill(points_);
    std::swap(members_, old_members_);
    members_.clear();
    events_.clear();
    for (const Point& point : grid_.items()) {
      if (point.id < sets_.size()) observe(point);
    }
    return events_;
  }

  void observe(const Point observer) {
    const auto first = static_cast<std::uint32_t>(members_.size());
    grid_.for_each_run(observer.x, observer.z, range_,
                       [&, range = range_](std::span<const Point> run) {
                         std::uint32_t* out = members_.room(run.size());
                         for (const Point point : run) {
                           *out = point.id;
                           out += in_square(point.x - observer.x, point.z - observer.z, range);
                         }
                         members_.end_at(out);
                       });
    const Run old = std::exchange(sets_[observer.id],
                                  {first, static_cast<std::uint32_t>(members_.size() - first)});
    compare(observer.id, {old_members_.begin() + old.first, old.count},
            {members_.begin() + first, members_.end()});
  }

  void compare(std::uint32_t observer, std::span<const std::uint32_t> before,
               std::span<const std::uint32_t> after) {
    const std::uint32_t was_seen = stamp_ += 2;
    std::uint32_t* stamps = stamps_.data();
    for (const std::uint32_t id : before) stamps[id] = was_seen;
    std::size_t leaves = before.size() - after.size();
    for (const std::uint32_t id : after) {
      if (std::exchange(stamps[id], was_seen + 1) == was_seen) continue;
      events_.push_back({observer, id, aoi::Change::kEnter});
      ++leaves;
    }
    for (const std::uint32_t* id = before.data(); leaves > 0; ++id) {
      if (stamps[*id] != was_seen) continue;
      events_.push_back({observer, *id, aoi::Change::kLeave});
      --leaves;
    }
  }

  std::int32_t range_;
  CellGrid<Point> grid_;
  std::vector<Point> points_;
  std::vector<std::uint32_t> stamps_;
  std::uint32_t stamp_ = 0;
  std::vector<Run> sets_;
  aoi::Buffer<std::uint32_t> members_;
  aoi::Buffer<std::uint32_t> old_members_;
  std::vector<aoi::Event> events_;
};

}  // namespace

std::unique_ptr<InterestMethod> make_stored_grid(const Walkers& walkers, float cell_m) {
  return std::make_unique<StoredGrid>(walkers, cell_m);
}

}  // namespace townsfolk::bench
