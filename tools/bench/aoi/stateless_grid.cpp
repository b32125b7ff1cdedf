#include <algorithm>
#include <cstdlib>
#include <vector>

#include "tools/bench/aoi/grid.h"

namespace townsfolk::bench {
namespace {

// Stores no sets: a pair has an event if "was inside" differs from "is inside". Only the cells
// along a view's edge are read. An entity that jumps is, in a second grid, one that vanishes and
// another that appears.
class StatelessGrid final : public InterestMethod {
 public:
  StatelessGrid(const Walkers& walkers, float cell_m)
      : range_(to_units(walkers.workload.range_m)),
        observers_(walkers.workload.observers),
        walking_(walkers.side_m, cell_m),
        jumping_(walkers.side_m, kJumpCellM),
        moves_(walkers.workload.entities) {
    for (std::uint32_t id = 0; id < moves_.size(); ++id) {
      moves_[id] = {to_units(walkers.x[id]), to_units(walkers.z[id]), 0, 0, id};
    }
  }

  std::span<const aoi::Event> tick(const Walkers& walkers) override {
    read_moves(walkers);
    events_.clear();
    for (const Move& move : walking_.items()) {
      if (move.id < observers_) observe_edge(move);
    }
    for (const Move& move : jumping_.items()) {
      if (move.id < observers_ && move.was_x == kNowhere) observe_jump(moves_[move.id]);
    }
    return events_;
  }

 private:
  static constexpr std::int32_t kLongestStep = 32;
  static constexpr std::int32_t kNowhere = -(1 << 28);
  static constexpr float kJumpCellM = 32;

  // A jump is two entries, one for each end. was_x is kNowhere at the new end.
  struct Move {
    std::int32_t x;
    std::int32_t z;
    std::int32_t was_x;
    std::int32_t was_z;
    std::uint32_t id;
  };

  void read_moves(const Walkers& walkers) {
    walks_.clear();
    jumps_.clear();
    for (Move& move : moves_) {
      move = {to_units(walkers.x[move.id]), to_units(walkers.z[move.id]), move.x, move.z, move.id};
      if (in_square(move.x - move.was_x, move.z - move.was_z, kLongestStep) != 0) {
        walks_.push_back(move);
      } else {
        jumps_.push_back({move.x, move.z, kNowhere, 0, move.id});
        jumps_.push_back({move.was_x, move.was_z, 0, 0, move.id});
      }
    }
    walking_.fill(walks_);
    jumping_.fill(jumps_);
  }

  void report(const Move& observer, const Move& entity, int inside) {
    events_.push_back({observer.id, entity.id, static_cast<aoi::Change>(inside)});
  }

  void test_walks(const Move observer, std::span<const Move> run) {
    const std::int32_t range = range_;
    for (const Move& entity : run) {
      const int inside = in_square(entity.x - observer.x, entity.z - observer.z, range);
      if (inside !=
          in_square(entity.was_x - observer.was_x, entity.was_z - observer.was_z, range)) {
        report(observer, entity, inside);
      }
    }
  }

  void test_jumps(const Move& observer, std::int32_t x, std::int32_t z, bool arrivals) {
    jumping_.for_each_run(x, z, range_, [&](std::span<const Move> run) {
      for (const Move& entity : run) {
        if ((in_square(entity.x - x, entity.z - z, range_) &
             static_cast<int>((entity.was_x == kNowhere) == arrivals)) != 0) {
          report(observer, entity, arrivals ? 1 : 0);
        }
      }
    });
  }

  void observe_jumps(const Move& observer) {
    if (jumps_.empty()) return;
    test_jumps(observer, observer.was_x, observer.was_z, false);
    test_jumps(observer, observer.x, observer.z, true);
  }

  void observe_edge(const Move& observer) {
    const std::int32_t outer = range_ + 2 * kLongestStep;
    const std::int32_t inner = range_ - 2 * kLongestStep;
    const int left = walking_.line(observer.x - outer);
    const int inner_left = walking_.line(observer.x - inner);
    const int inner_right = walking_.line(observer.x + inner);
    const int right = walking_.line(observer.x + outer);
    const int inner_top = walking_.line(observer.z - inner);
    const int inner_bottom = walking_.line(observer.z + inner);
    const int bottom = walking_.line(observer.z + outer);
    for (int row = walking_.line(observer.z - outer); row <= bottom; ++row) {
      if (row > inner_top && row < inner_bottom && inner_left + 1 < inner_right) {
        test_walks(observer, walking_.run(row, left, inner_left));
        test_walks(observer, walking_.run(row, inner_right, right));
      } else {
        test_walks(observer, walking_.run(row, left, right));
      }
    }
    observe_jumps(observer);
  }

  // A jumping observer gets a leave for all that it saw, and an enter for all that it sees.
  void observe_jump(const Move& observer) {
    const Move vanishing = {kNowhere, kNowhere, observer.was_x, observer.was_z, observer.id};
    const Move appearing = {observer.x, observer.z, kNowhere, kNowhere, observer.id};
    walking_.for_each_run(observer.was_x, observer.was_z, range_ + kLongestStep,
                          [&](std::span<const Move> run) { test_walks(vanishing, run); });
    walking_.for_each_run(observer.x, observer.z, range_,
                          [&](std::span<const Move> run) { test_walks(appearing, run); });
    observe_jumps(observer);
  }

  std::int32_t range_;
  std::uint32_t observers_;
  CellGrid<Move> walking_;
  CellGrid<Move> jumping_;
  std::vector<Move> moves_;
  std::vector<Move> walks_;
  std::vector<Move> jumps_;
  std::vector<aoi::Event> events_;
};

}  // namespace

std::unique_ptr<InterestMethod> make_stateless_grid(const Walkers& walkers, float cell_m) {
  return std::make_unique<StatelessGrid>(walkers, cell_m);
}

}  // namespace townsfolk::bench
