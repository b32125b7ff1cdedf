// Sorts the people by the ground that they may walk on.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "server/world/file/loading.h"

namespace townsfolk::world {
namespace {

nav::GateSet gates_that_stop(const World& world, proto::NameId role) {
  nav::GateSet gates = 0;
  for (std::size_t gate = 0; gate < world.gates.size(); ++gate) {
    if (!world.gates[gate].admits[role]) gates |= nav::gate_bit(gate);
  }
  return gates;
}

// Each size costs a bake, so routes round a radius up to a multiple of this.
constexpr int kSizeStepCm = 5;

int route_radius_cm(float radius_m) {
  const auto centimetres = static_cast<int>(std::lround(radius_m * 100));
  return (centimetres + kSizeStepCm - 1) / kSizeStepCm * kSizeStepCm;
}

bool have_same_outlines(const nav::Mesh& one, const nav::Mesh& other) {
  return std::ranges::equal(one.data().edges, other.data().edges, {}, &nav::Edge::start,
                            &nav::Edge::start);
}

// Gives a kind that no gate stops.
nav::BodyKind bake_size(Loading& loading, const Group& entry, int radius_cm) {
  nav::BodyKind kind{.radius_m = static_cast<float>(radius_cm) / 100};
  if (radius_cm == route_radius_cm(nav::kBodyRadiusM)) return kind;
  absl::StatusOr<nav::Mesh> mesh = loading.bake_for_radius(kind.radius_m);
  if (!mesh.ok()) {
    loading.read.error(entry.written_at,
                       fmt::format("the map does not load for a 'radius' of {:g} m: {}",
                                   entry.radius_m, std::string(mesh.status().message())));
  } else if (have_same_outlines(*mesh, *loading.world.mesh)) {
    loading.read.warning(entry.written_at,
                         "the map is a finished navmesh, which is made for one size of body, so "
                         "this 'radius' does not change where these people fit; for that, give "
                         "the level's own geometry as the map");
  } else {
    kind.router =
        &loading.world.sized_levels.emplace_back(std::make_unique<SizedLevel>(*std::move(mesh)))
             ->router;
  }
  return kind;
}

void declare_body_radius(const Loading& loading) {
  World& world = loading.world;
  const auto sized = std::ranges::find_if(
      world.people, [](const Group& entry) { return entry.radius_m != nav::kBodyRadiusM; });
  if (sized == world.people.end()) return;
  world.body_radius_property = static_cast<proto::PropertyId>(world.properties.size());
  add_property(loading.read, sized->written_at,
               {"body_radius", proto::PropertyType::kNumber, proto::PropertyScope::kBody}, world);
}

}  // namespace

void sort_into_body_kinds(Loading& loading) {
  World& world = loading.world;
  std::vector<nav::BodyKind> kinds;
  std::map<int, nav::BodyKind> sizes;
  for (Group& entry : world.people) {
    const auto [size, fresh] = sizes.try_emplace(route_radius_cm(entry.radius_m));
    if (fresh) size->second = bake_size(loading, entry, size->first);
    nav::BodyKind kind = size->second;
    kind.stopped_by = gates_that_stop(world, entry.role);
    const auto index = static_cast<std::size_t>(std::ranges::find(kinds, kind) - kinds.begin());
    if (index == nav::kBodyKindsMax) {
      loading.read.error(entry.written_at,
                         fmt::format("people may differ in at most {} ways, by their size and the "
                                     "gates that admit them; make some of them alike",
                                     nav::kBodyKindsMax));
      return;
    }
    if (index == kinds.size()) kinds.push_back(kind);
    entry.body_kind = static_cast<std::uint8_t>(index);
  }
  for (Group& group : world.groups) group.body_kind = world.people[group.entry].body_kind;
  if (!kinds.empty()) world.body_kinds = std::move(kinds);
  declare_body_radius(loading);
}

}  // namespace townsfolk::world
