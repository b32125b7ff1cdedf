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
  Sampler(const proto::Truth& truth, proto::Tick tick, const aoi::Bounds& bounds);

  void append(const View& view, std::string& out) const;

 private:
  const proto::Truth& truth_;
  proto::Tick tick_;
  CellGrid grid_;
  // For each cell, the head of a linked list of indices into `truth_`.
  std::vector<std::uint32_t> first_in_cell_;
  std::vector<std::uint32_t> next_in_cell_;
};

}  // namespace townsfolk::stream
