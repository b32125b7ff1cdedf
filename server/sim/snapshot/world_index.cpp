#include "server/sim/snapshot/world_index.h"

#include "base/random.h"
#include "base/state_stream.h"
#include "cognition/behaviour/code.h"
#include "cognition/behaviour/fingerprint.h"
#include "server/nav/route/goal_set.h"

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

std::vector<std::uint64_t> fingerprints_of_templates(const world::World& world) {
  const std::uint64_t of_all = behaviour::fingerprint(world.program);
  std::vector<std::uint64_t> fingerprints(world.templates.size());
  for (std::size_t tree = 0; tree < fingerprints.size(); ++tree) {
    // Any other template may be running in a spare frame.
    fingerprints[tree] = world.program.code().trees[tree].uses_spare_frames
                             ? of_all
                             : behaviour::fingerprint(world.program, tree);
  }
  return fingerprints;
}

// Adds all that decides which mesh a body is on. A plain world adds nothing.
std::uint64_t add_walking_rules(const world::World& world, std::uint64_t hash) {
  for (const world::Gate& gate : world.gates) hash = hash_items(std::vector{gate.block}, hash);
  for (const world::Group& entry : world.people) {
    const nav::BodyKind& kind = world.body_kinds[entry.body_kind];
    if (kind == nav::BodyKind()) continue;
    hash = combine(combine(hash, entry.entry), kind.stopped_by);
    hash = combine(hash, std::bit_cast<std::uint32_t>(kind.radius_m));
  }
  return hash;
}

std::vector<std::uint32_t> shapes_of_places(const world::World& world) {
  const auto add = [](std::uint64_t hash, glm::vec3 point) {
    for (int axis = 0; axis < 3; ++axis) {
      hash = combine(hash, std::bit_cast<std::uint32_t>(point[axis]));
    }
    return hash;
  };
  std::vector<std::uint64_t> kind_shapes;
  for (const world::PlaceKind& kind : world.kinds) {
    std::uint64_t hash = combine(kind.indoors ? 1 : 0, std::bit_cast<std::uint32_t>(kind.radius_m));
    for (const nav::GroundPoint& point : kind.route) hash = add(hash, point.position);
    kind_shapes.push_back(hash);
  }
  std::vector<std::uint32_t> shapes;
  shapes.reserve(world.places.size());
  for (const world::Place& each : world.places) {
    std::uint64_t hash = add(kind_shapes[each.kind], each.ground.position);
    for (const world::Seat& seat : world.seats_of(shapes.size())) {
      hash = add(hash, {seat.position, seat.facing.x + 2 * seat.facing.y});
    }
    shapes.push_back(hash);
  }
  return shapes;
}

}  // namespace

std::optional<PlaceId> WorldIndex::place(std::string_view name) const {
  return look_up(places_, world.places, &world::Place::name, name);
}

std::optional<world::DestinationId> WorldIndex::destination(std::string_view name) const {
  return look_up(destinations_, world.destinations, &world::Destination::name, name);
}

std::optional<world::DestinationId> WorldIndex::row_destination(std::string_view name) const {
  if (name == "home") return world::kHome;
  const std::optional<world::DestinationId> own = world.find_own(name);
  return own ? own : destination(name);
}

const world::Destination& WorldIndex::indoor_places() const {
  return indoor_places_.get([this] {
    world::Destination found;
    for (PlaceId place = 0; place < world.places.size(); ++place) {
      if (world.kind_of(place).indoors) found.places.push_back(place);
    }
    found.index = world::index_places(world, found.places);
    found.on_foot = world::goals_of(world, found.places);
    return found;
  });
}

std::optional<behaviour::TreeId> WorldIndex::tree(std::string_view name) const {
  return look_up(trees_, world.templates, std::identity(), name);
}

std::uint64_t WorldIndex::ground_fingerprint() const {
  static_assert(sizeof(nav::Edge) == 16);
  return ground_fingerprint_.get([this] {
    const nav::MeshData& mesh = world.mesh->data();
    std::uint64_t hash = hash_items(mesh.edges, hash_items(mesh.first_edge, 0));
    hash = hash_items(mesh.triangles, hash_items(mesh.first_triangle, hash));
    return hash_items(mesh.links, hash);
  });
}

std::uint64_t WorldIndex::world_fingerprint() const {
  return world_fingerprint_.get([this] {
    std::uint64_t hash = combine(ground_fingerprint(), behaviour::fingerprint(world.program));
    for (const std::string& name : world.templates) hash = combine(hash, purpose(name));
    hash = hash_items(place_shapes_.get([this] { return shapes_of_places(world); }), hash);
    return add_walking_rules(world, hash_items(world.homes, hash));
  });
}

std::uint64_t WorldIndex::code_fingerprint(behaviour::TreeId tree) const {
  return code_fingerprints_.get([this] { return fingerprints_of_templates(world); })[tree];
}

std::uint32_t WorldIndex::place_shape(PlaceId place) const {
  return place_shapes_.get([this] { return shapes_of_places(world); })[place];
}

}  // namespace townsfolk::sim
