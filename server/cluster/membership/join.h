#pragma once

#include <functional>
#include <memory>

#include "server/cluster/config/backups.h"
#include "server/cluster/config/cluster_config.h"
#include "server/world/load.h"

namespace townsfolk::cluster {

using WorldPointer = std::shared_ptr<const world::World>;

// The world and the options with which a server asks to join.
struct JoinRequest {
  WorldPointer world;
  // The hash of the world's files and options.
  std::uint64_t sources_hash = 0;
  glm::ivec2 districts{1, 1};
  std::function<WorldSummary(const world::World&)> make_world_summary;
  // Loads this server's files as a reload of another world.
  std::function<world::LoadResult(WorldPointer)> reload;
  // Whether a stopped cluster that has another world changes to this one.
  bool may_change_world = false;
  // The number of a backup that a stopped cluster restores, unless its last change did that
  // already.
  std::optional<std::uint64_t> restore_backup;
};

struct JoinResult {
  ClusterConfig config;
  WorldSummary world_summary;
  // The world to run. After a change of world, its ids depend on the earlier world and not only on
  // the files.
  WorldPointer world;
  Backups backups;
};

// Creates the cluster, or checks that it has this world. It changes nothing while some district is
// `running`. May throw Unavailable and ClusterError.
JoinResult create_or_join(Archive& archive, const Subjects& subjects,
                          const JoinRequest& join_request, bool running);
// Loads a world from the blob with these parts. May throw Unavailable and ClusterError.
WorldPointer load_stored_world(Archive& archive, const Subjects& subjects,
                               std::span<const std::uint64_t> parts);

}  // namespace townsfolk::cluster
