#pragma once

#include <functional>
#include <memory>

#include "server/cluster/config/backups.h"
#include "server/cluster/config/cluster_config.h"
#include "server/world/load.h"

namespace townsfolk::cluster {

using WorldPointer = std::shared_ptr<const world::World>;

// What a server comes with.
struct JoinRequest {
  WorldPointer world;
  // Of the world's files and options.
  std::uint64_t sources_hash = 0;
  glm::ivec2 districts{1, 1};
  std::function<WorldSummary(const world::World&)> make_world_summary;
  // Loads the offered files as a reload of another world.
  std::function<world::LoadResult(WorldPointer)> reload;
  // Whether a stopped cluster that has another world takes this one.
  bool may_change_world = false;
  // The number of a backup that a stopped cluster goes back to, unless that was its last change.
  std::optional<std::uint64_t> restore_backup;
};

struct JoinResult {
  ClusterConfig config;
  WorldSummary world_summary;
  // Once a cluster's world has been changed, its ids depend on the earlier one, and not only on the
  // files.
  WorldPointer world;
  Backups backups;
};

// These two may throw Unavailable and ClusterError. The first founds the cluster, or else checks
// that it is of this world. Nothing is changed while some district is `running`.
JoinResult create_or_join(Archive& archive, const Subjects& subjects,
                          const JoinRequest& join_request, bool running);
WorldPointer load_stored_world(Archive& archive, const Subjects& subjects,
                               std::span<const std::uint64_t> parts);

}  // namespace townsfolk::cluster
