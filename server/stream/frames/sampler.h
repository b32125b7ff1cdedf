#pragma once

#include <string>
#include <vector>

#include "proto/changes.h"
#include "server/stream/cell_grid.h"
#include "server/stream/scene/view.h"

namespace townsfolk::stream {

// Cuts one tick's true state into samples for clients. It reads neither the replicas nor the
// interest lists, because a sample exists to check those.
class Sampler {
 public:
  Sampler(const proto::Truth& truth, const proto::TruthScope& scope, proto::Tick tick,
          const aoi::Bounds& bounds);

  // The ground of a view's sample, with room for the view to move until the truth comes. That room
  // grows with each truth that has missed the view.
  static proto::Square square_to_ask_for(const View& view, int misses);
  bool covers(const View& view) const;
  void append(const View& view, std::string& out) const;

 private:
  const proto::Truth& truth_;
  const proto::TruthScope& scope_;
  proto::Tick tick_;
  CellGrid grid_;
  // For each cell, the head of a linked list of indices into `truth_`.
  std::vector<std::uint32_t> first_in_cell_;
  std::vector<std::uint32_t> next_in_cell_;
};

}  // namespace townsfolk::stream
