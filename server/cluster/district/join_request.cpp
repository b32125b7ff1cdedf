#include "server/cluster/district/join_request.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "server/cluster/transport/errors.h"
#include "server/world/file/sources.h"

namespace townsfolk::cluster {
namespace {

WorldSummary world_summary_of(const world::World& world, glm::ivec2 districts) {
  host::Outline outline = host::trace_outline(*world.mesh);
  WorldSummary world_summary{world::describe_for_clients(world),
                             std::move(outline.points_cm),
                             std::move(outline.ends_loop),
                             {},
                             districts};
  for (world::PlaceId place = 0; place < world.places.size(); ++place) {
    if (world.kind_of(place).event) world_summary.stages.push_back(place);
  }
  const glm::vec2 size_m = world_summary.layout().size_m();
  for (int axis = 0; axis < 2; ++axis) {
    if (districts[axis] == 1 || size_m[axis] >= kMapCellM) continue;
    throw ClusterError(
        fmt::format("--districts: each would be {:.0f} by {:.0f} m, and a side must be at least {} "
                    "m; use fewer",
                    size_m.x, size_m.y, kMapCellM));
  }
  return world_summary;
}

// Hashes the world's inputs. The mesh and a policy that this server learned are left out, because
// another release may build them differently.
std::uint64_t hash_of_sources(const world::World& world, const world::LoadOptions& options) {
  StateStream out;
  if (!options.policy.file.empty()) (void)out.value(world.sources->policy);
  for (const auto& [path, bytes] : world.sources->files) (void)out.value(bytes);
  (void)out.value(std::array<std::uint64_t, 3>{world.npc_count(), world.seed,
                                               static_cast<std::uint64_t>(world.clock.start_s)});
  return hash_bytes(out.bytes(), 0);
}

}  // namespace

JoinRequest make_join_request(WorldPointer world, const host::TownOptions& options,
                              glm::ivec2 districts) {
  const std::uint64_t hash = hash_of_sources(*world, options.load_options);
  return {std::move(world), hash, districts,
          [districts](const world::World& agreed) { return world_summary_of(agreed, districts); },
          [&options](WorldPointer former) { return options.reload_world(std::move(former), {}); }};
}

}  // namespace townsfolk::cluster
