#pragma once

#include <functional>
#include <memory>

#include "server/cluster/charter.h"
#include "server/world/load.h"

namespace townsfolk::cluster {

using WorldPointer = std::shared_ptr<const world::World>;

// What a server comes with.
struct Offer {
  WorldPointer world;
  // Of the world's files and options.
  std::uint64_t sources_hash = 0;
  glm::ivec2 districts{1, 1};
  std::function<Atlas(const world::World&)> make_atlas;
  // If set, a stopped cluster that has another world takes this one, loaded as a reload of its own.
  std::function<world::LoadResult(WorldPointer)> reload;
};

struct Founded {
  Charter charter;
  Atlas atlas;
  // Once a cluster's world has been changed, its ids depend on the earlier one, and not only on the
  // files.
  WorldPointer world;
};

// These two may throw Unavailable and ClusterError. The first founds the cluster, or else checks
// that it is of this world. Nothing is changed while some district is `running`.
Founded found_or_join(Archive& archive, const Subjects& subjects, const Offer& offer, bool running);
WorldPointer load_kept_world(Archive& archive, std::span<const std::uint64_t> parts);

}  // namespace townsfolk::cluster
