#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "proto/ids.h"
#include "proto/world_info.h"
#include "server/cluster/config/clock.h"
#include "server/cluster/transport/archive.h"
#include "server/sim/town/district.h"
#include "server/stream/cell_grid.h"

namespace townsfolk::cluster {

using sim::DistrictId;
using stream::Cell;

// Changes are published by squares of this side.
inline constexpr float kMapCellM = 64;

// All that a gateway needs to know of the world, so that it needs no files.
struct WorldSummary {
  proto::WorldInfo info;
  std::vector<glm::ivec2> outline_cm;
  std::vector<bool> ends_loop;
  // The places that have an event.
  std::vector<proto::PlaceId> stages;
  glm::ivec2 districts{1, 1};

  sim::Layout layout() const {
    return {{info.low.x, info.low.z}, {info.high.x, info.high.z}, districts};
  }
  stream::CellGrid grid() const {
    return stream::CellGrid({info.low.x, info.low.z, info.high.x, info.high.z}, kMapCellM);
  }
  std::int64_t ticks_per_day() const;
  using Proto = pb::WorldSummary;
};

void map_fields(WorldSummary& value, pb::WorldSummary& message, Mapping mapping);

// What the first server of a cluster lays down for all who come after.
struct ClusterConfig {
  // Tells it from an earlier cluster of the same name.
  std::uint64_t id = 0;
  glm::ivec2 districts{1, 1};
  // Of the world's files and options.
  std::uint64_t sources_hash = 0;
  // As the town began, or as its world was last changed.
  TownClock town_clock;
  // How often that has been. A district that has yet to take up the change needs the former world.
  std::uint64_t generation = 0;
  std::vector<std::uint64_t> world_parts;
  std::vector<std::uint64_t> former_world_parts;
  // Another release may make another world summary from the same files. This covers kStateVersion
  // too.
  std::uint64_t world_summary_hash = 0;
  std::vector<std::uint64_t> world_summary_parts;

  bool operator==(const ClusterConfig&) const = default;
  using Proto = pb::ClusterConfig;
};

void map_fields(ClusterConfig& value, pb::ClusterConfig& message, Mapping mapping);

// These may throw Unavailable and ClusterError.
std::optional<ClusterConfig> read_config(Archive& archive, const Subjects& subjects);
WorldSummary read_world_summary(Archive& archive, const Subjects& subjects,
                                const ClusterConfig& config);
// Counts up from 0, once for each process that has ever joined.
std::uint64_t take_number(Archive& archive, const Subjects& subjects);
// Raises the count to that number, if JetStream has lost the write that gave it out.
void keep_number_taken(Archive& archive, const Subjects& subjects, std::uint64_t number);

}  // namespace townsfolk::cluster
