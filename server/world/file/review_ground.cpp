// Warnings about gates and body sizes that will not work as the designer meant.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "server/nav/crowd/surface.h"
#include "server/world/file/loading.h"

namespace townsfolk::world {
namespace {

// Whether a body can walk along the shut gate and out past one of its ends.
bool has_open_end(const nav::Surface& surface, const nav::Block& gate) {
  const std::optional<nav::GroundPoint> middle = surface.whole().nearest(gate.centre, 1);
  if (!middle) return false;
  const glm::vec2 half = gate.axis * (gate.half_m.x + surface.kind().radius_m);
  return std::ranges::any_of(std::array{half, -half}, [&](glm::vec2 offset) {
    return !surface.whole().trace(*middle, nav::xz(gate.centre) + offset).blocked;
  });
}

bool touches_ground(const nav::Mesh& mesh, const nav::Block& gate) {
  return !nav::polygons_under(mesh, gate.grown(nav::kBodyRadiusM)).empty();
}

void review_gate(const World& world, std::size_t index, const YamlReader& read) {
  const Gate& gate = world.gates[index];
  const auto is_stopped = [&](const nav::BodyKind& kind) {
    return (kind.stopped_by & nav::gate_bit(index)) != 0;
  };
  const auto slips_past = [&](const nav::BodyKind& kind) {
    return is_stopped(kind) && has_open_end({*world.router, kind}, gate.block);
  };
  if (!touches_ground(*world.mesh, gate.block)) {
    read.warning(
        gate.written_at,
        fmt::format("the gate {} is inside a wall, so it stops nobody; move it to the opening",
                    quote(gate.name)));
  } else if (std::ranges::any_of(world.body_kinds, slips_past)) {
    read.warning(gate.written_at,
                 fmt::format("the gate {} does not reach from wall to wall, so people will walk "
                             "past its end; check its 'width', and that 'facing' is the direction "
                             "in which one walks through it",
                             quote(gate.name)));
  }
}

// Warns of the places that people with one role and one wide size go to, and have no room to reach.
class SizeReview {
 public:
  SizeReview(const World& world, const Group& entry)
      : world_(world), entry_(entry), surface_(*world.router, world.body_kinds[entry.body_kind]) {}

  void add(const Group& entry) {
    if (schedules_.insert(entry.schedule).second) {
      for (const Row& row : world_.schedules[entry.schedule].rows) add_destination(row.go);
    }
    for (const Override& rule : world_.overrides) {
      if (rule.roles[entry.role]) add_destination(rule.row.go);
    }
  }

  void add_own_places(const Group& group) {
    for (const OwnPlaceRule& rule : group.own) {
      const auto places =
          std::span(world_.places_by_npc(rule.own)).subspan(group.first, group.count);
      for (const PlaceId place : places) {
        if (place != kNoPlace) goals_[world_.places[place].name] = {place};
      }
    }
  }

  void report(const YamlReader& read) const {
    const std::optional<PlaceId> base = best_connected_place();
    std::vector<std::string_view> cut_off;
    for (const auto& [name, places] : goals_) {
      const auto is_cut_off = [&](PlaceId place) { return is_too_narrow(base, place); };
      if (std::ranges::all_of(places, is_cut_off)) cut_off.push_back(name);
    }
    if (cut_off.empty()) return;
    read.warning(
        entry_.written_at,
        fmt::format("the role {}, with a radius of {:g} m, is too wide to reach {}{}{}; widen the "
                    "way, move the place, or lower the 'radius'",
                    quote(world_.roles[entry_.role]), entry_.radius_m, quote(cut_off.front()),
                    cut_off.size() > 1 ? fmt::format(" and {} more", cut_off.size() - 1) : "",
                    base ? " from " + quote(world_.places[*base].name) : ""));
  }

 private:
  void add_destination(DestinationId go) {
    if (is_own(go)) return;
    const Destination& destination = world_.destinations[go];
    if (!destination.places.empty()) goals_.try_emplace(destination.name, destination.places);
  }

  std::optional<nav::GroundPoint> fit(PlaceId place) const {
    return surface_.fit(world_.places[place].ground, world_.kind_of(place).arrival_m());
  }

  // Gives a place in the component that has most of the goals. The larger one wins a tie.
  std::optional<PlaceId> best_connected_place() const {
    std::map<std::uint32_t, std::vector<PlaceId>> by_component;
    for (const auto& [name, places] : goals_) {
      std::set<std::uint32_t> counted;
      for (const PlaceId place : places) {
        const std::optional<nav::GroundPoint> ground = fit(place);
        if (!ground) continue;
        const std::uint32_t component = surface_.whole().component(ground->polygon);
        if (counted.insert(component).second) by_component[component].push_back(place);
      }
    }
    if (by_component.empty()) return std::nullopt;
    const auto size = [](const auto& component) { return component.second.size(); };
    return std::ranges::max_element(by_component, {}, size)->second.front();
  }

  // A place that nobody can reach has its own warning.
  bool is_too_narrow(std::optional<PlaceId> from, PlaceId to) const {
    const std::optional<nav::GroundPoint> goal = fit(to);
    if (!from || !goal) return true;
    return !can_reach(surface_.router(), fit(*from).value(), *goal) &&
           can_reach(*world_.router, world_.places[*from].ground, world_.places[to].ground);
  }

  const World& world_;
  const Group& entry_;
  nav::Surface surface_;
  std::set<std::uint32_t> schedules_;
  // By name. It is enough to reach one of a goal's places.
  std::map<std::string_view, std::vector<PlaceId>> goals_;
};

void review_sizes(const World& world, const YamlReader& read) {
  std::map<std::pair<proto::NameId, std::uint8_t>, SizeReview> reviews;
  for (const Group& entry : world.people) {
    if (entry.radius_m <= nav::kBodyRadiusM) continue;
    reviews.try_emplace({entry.role, entry.body_kind}, world, entry).first->second.add(entry);
  }
  for (const Group& group : world.groups) {
    const auto found = reviews.find({group.role, group.body_kind});
    if (found != reviews.end()) found->second.add_own_places(group);
  }
  for (const auto& [key, review] : reviews) review.report(read);
}

}  // namespace

void review_ground(const World& world, const YamlReader& read) {
  for (std::size_t gate = 0; gate < world.gates.size(); ++gate) review_gate(world, gate, read);
  review_sizes(world, read);
}

}  // namespace townsfolk::world
