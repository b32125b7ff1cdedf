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

// The side of a map cell. Changes are published cell by cell.
inline constexpr float kMapCellM = 64;

// All that a gateway must know about the world, so that it needs no world files.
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

// Cluster settings. The first server writes them, and a change of world or release rewrites them.
struct ClusterConfig {
  // A random number that tells this cluster from an earlier one with the same name.
  std::uint64_t id = 0;
  glm::ivec2 districts{1, 1};
  // The hash of the world's files and options.
  std::uint64_t sources_hash = 0;
  // The clock when the town began, or when its world was last changed.
  TownClock town_clock;
  // The number of changes of world so far.
  std::uint64_t generation = 0;
  // The blob that holds the world's files.
  std::vector<std::uint64_t> world_parts;
  // The world before the last change. A district needs it until it has applied that change.
  std::vector<std::uint64_t> former_world_parts;
  // The hash of the world summary and of the state's version. Another release may build another
  // summary from the same files.
  std::uint64_t world_summary_hash = 0;
  std::vector<std::uint64_t> world_summary_parts;

  bool operator==(const ClusterConfig&) const = default;
  using Proto = pb::ClusterConfig;
};

void map_fields(ClusterConfig& value, pb::ClusterConfig& message, Mapping mapping);

// Returns nothing if the cluster does not exist. This and each function below may throw Unavailable
// and ClusterError.
std::optional<ClusterConfig> read_config(Archive& archive, const Subjects& subjects);
WorldSummary read_world_summary(Archive& archive, const Subjects& subjects,
                                const ClusterConfig& config);
// Gives this process a number that no other has had. The first is 0.
std::uint64_t take_number(Archive& archive, const Subjects& subjects);
// Raises the stored count to that number, if JetStream has lost the write that gave it out.
void keep_number_taken(Archive& archive, const Subjects& subjects, std::uint64_t number);

}  // namespace townsfolk::cluster
