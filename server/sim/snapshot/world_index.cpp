#include "server/sim/snapshot/world_index.h"

#include "base/random.h"
#include "base/state_stream.h"
#include "cognition/behaviour/code.h"
#include "cognition/behaviour/fingerprint.h"

namespace townsfolk::sim {
namespace {

template <typename Table, typename Items, typename NameOf>
std::optional<std::uint32_t> look_up(Table& table, const Items& items, const NameOf& name_of,
                                     std::string_view name) {
  if (table.empty()) {
    table.reserve(items.size());
    for (std::uint32_t i = 0; i < items.size(); ++i)
      table.emplace(std::invoke(name_of, items[i]), i);
  }
  const auto found = table.find(name);
  return found == table.end() ? std::nullopt : std::optional(found->second);
}

// The items must have no padding.
template <typename Items>
std::uint64_t hash_items(const Items& items, std::uint64_t hash) {
  return hash_bytes(std::as_bytes(std::span(items)), hash);
}

}  // namespace

std::optional<PlaceId> WorldIndex::place(std::string_view name) const {
  return look_up(places_, world.places, &world::Place::name, name);
}

std::optional<world::DestinationId> WorldIndex::destination(std::string_view name) const {
  return look_up(destinations_, world.destinations, &world::Destination::name, name);
}

std::optional<behaviour::TreeId> WorldIndex::tree(std::string_view name) const {
  return look_up(trees_, world.templates, std::identity(), name);
}

std::uint64_t WorldIndex::ground_fingerprint() const {
  static_assert(sizeof(nav::Edge) == 16);
  if (!ground_fingerprint_) {
    const nav::MeshData& mesh = world.mesh->data();
    std::uint64_t hash = hash_items(mesh.edges, hash_items(mesh.first_edge, 0));
    hash = hash_items(mesh.triangles, hash_items(mesh.first_triangle, hash));
    ground_fingerprint_ = hash_items(mesh.links, hash);
  }
  return *ground_fingerprint_;
}

std::uint64_t WorldIndex::code_fingerprint(behaviour::TreeId tree) const {
  code_fingerprints_.resize(world.templates.size());
  std::uint64_t& known = code_fingerprints_[tree];
  if (known != 0) return known;
  // Any other template may be running in a spare frame.
  known = world.program.code().trees[tree].uses_spare_frames
              ? behaviour::fingerprint(world.program)
              : behaviour::fingerprint(world.program, tree);
  return known;
}

std::uint32_t WorldIndex::place_shape(PlaceId place) const {
  const auto add = [](std::uint64_t hash, glm::vec3 point) {
    for (int axis = 0; axis < 3; ++axis) {
      hash = combine(hash, std::bit_cast<std::uint32_t>(point[axis]));
    }
    return hash;
  };
  if (place_shapes_.empty()) {
    std::vector<std::uint64_t> kind_shapes;
    for (const world::PlaceKind& kind : world.kinds) {
      std::uint64_t hash =
          combine(kind.indoors ? 1 : 0, std::bit_cast<std::uint32_t>(kind.radius_m));
      for (const nav::GroundPoint& point : kind.route) hash = add(hash, point.position);
      kind_shapes.push_back(hash);
    }
    for (const world::Place& each : world.places) {
      place_shapes_.push_back(add(kind_shapes[each.kind], each.ground.position));
    }
  }
  return place_shapes_[place];
}

}  // namespace townsfolk::sim
