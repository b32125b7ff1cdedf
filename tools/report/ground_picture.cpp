#include "tools/report/ground_picture.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <map>
#include <set>

#include "tools/report/svg.h"
#include "tools/report/top_view.h"

namespace townsfolk::report {
namespace {

constexpr int kFloorsDrawnMax = 8;
constexpr std::string_view kIslandColour = "#e0559a";
constexpr std::string_view kOtherFloorColour = "#c9d6e6";
constexpr std::string_view kLinkColour = "#1f6fb2";
constexpr std::string_view kGateColour = "#d62718";
constexpr std::string_view kRouteColour = "#7a3fb8";

glm::vec3 middle_of(const nav::Mesh& mesh, std::uint32_t polygon) {
  glm::vec3 sum{};
  for (const nav::Edge& edge : mesh.edges(polygon)) sum += edge.position();
  return mesh.ground(polygon, nav::xz(sum) / static_cast<float>(mesh.edges(polygon).size()))
      .position;
}

// The ground that joins the polygon at the same height is raised with it.
void raise_floor(const nav::Mesh& mesh, std::uint32_t first, int floor, std::vector<int>& floors) {
  constexpr float kSameHeightM = 0.3F;
  const float height = middle_of(mesh, first).y;
  for (std::vector open = {first}; !open.empty();) {
    const std::uint32_t polygon = open.back();
    open.pop_back();
    if (floors[polygon] >= floor || std::abs(middle_of(mesh, polygon).y - height) > kSameHeightM)
      continue;
    floors[polygon] = floor;
    for (const nav::Edge& edge : mesh.edges(polygon)) {
      if (!edge.is_wall()) open.push_back(edge.neighbour);
    }
  }
}

// A polygon is one floor above the highest floor that lies under it.
std::vector<int> number_floors(const nav::Mesh& mesh) {
  constexpr float kStoreyMinM = 1;
  std::vector<int> floors(mesh.polygon_count());
  if (mesh.is_flat()) return floors;
  // The height of the upper polygon, the upper polygon, and the lower.
  std::vector<std::tuple<float, std::uint32_t, std::uint32_t>> overlaps;
  for (std::uint32_t polygon = 0; polygon < mesh.polygon_count(); ++polygon) {
    const glm::vec3 at = middle_of(mesh, polygon);
    for (const std::uint32_t other : mesh.polygons_near(nav::xz(at), nav::xz(at))) {
      if (other == polygon || !mesh.contains(other, nav::xz(at))) continue;
      const float height = mesh.height(other, nav::xz(at));
      if (height < at.y - kStoreyMinM) overlaps.emplace_back(at.y, polygon, other);
      if (height > at.y + kStoreyMinM) overlaps.emplace_back(height, other, polygon);
    }
  }
  std::ranges::sort(overlaps);
  for (const auto& [height, upper, lower] : overlaps) {
    raise_floor(mesh, upper, std::min(floors[lower] + 1, kFloorsDrawnMax - 1), floors);
  }
  // All the ground of a floor may have been raised further.
  const std::set<int> used(floors.begin(), floors.end());
  for (int& floor : floors) floor = static_cast<int>(std::distance(used.begin(), used.find(floor)));
  return floors;
}

// Gives a flag for each component: whether one can walk there from the main one.
std::vector<bool> reachable_components(const nav::Mesh& mesh) {
  std::multimap<std::uint32_t, std::uint32_t> leads_to;
  for (const nav::Link& link : mesh.links()) {
    leads_to.emplace(mesh.component(link.from.polygon), mesh.component(link.to.polygon));
  }
  std::vector<bool> reached(mesh.component_count());
  for (std::vector open = {nav::Mesh::main_component()}; !open.empty();) {
    const std::uint32_t component = open.back();
    open.pop_back();
    if (reached[component]) continue;
    reached[component] = true;
    for (auto [link, end] = leads_to.equal_range(component); link != end; ++link) {
      open.push_back(link->second);
    }
  }
  return reached;
}

// Cheap ground is green, and dear ground is brown.
std::string colour_of_cost(float cost) {
  const glm::vec3 plain(247, 245, 240);
  const glm::vec3 end = cost < 1 ? glm::vec3(40, 150, 80) : glm::vec3(110, 60, 10);
  const glm::ivec3 colour = glm::mix(plain, end, 1 - std::sqrt(std::min(cost, 1 / cost)));
  return fmt::format("#{:02x}{:02x}{:02x}", colour.x, colour.y, colour.z);
}

class GroundPicture {
 public:
  explicit GroundPicture(const world::World& world)
      : world_(world),
        mesh_(*world.mesh),
        view_(world),
        floors_(number_floors(mesh_)),
        reached_(reachable_components(mesh_)) {
    for (std::uint32_t polygon = 0; polygon < mesh_.polygon_count(); ++polygon) {
      if (!cost_colours_.contains(cost_of(polygon))) {
        cost_colours_[cost_of(polygon)] = colour_of_cost(cost_of(polygon));
      }
    }
  }

  std::string svg() && {
    const int floor_count = std::ranges::max(floors_) + 1;
    std::string body;
    for (int floor = 0; floor < floor_count; ++floor) body += draw_floor(floor);
    add_legend();
    return view_.document(body, floor_count);
  }

 private:
  float cost_of(std::uint32_t polygon) const {
    return mesh_.data().costs.empty() ? 1 : mesh_.data().costs[polygon];
  }
  bool is_reached(std::uint32_t polygon) const { return reached_[mesh_.component(polygon)]; }

  std::string describe_floor(int floor) const {
    float low_m = INFINITY;
    float high_m = -INFINITY;
    for (std::uint32_t polygon = 0; polygon < mesh_.polygon_count(); ++polygon) {
      if (floors_[polygon] != floor) continue;
      for (const nav::Edge& edge : mesh_.edges(polygon)) {
        low_m = std::min(low_m, edge.start_height);
        high_m = std::max(high_m, edge.start_height);
      }
    }
    return fmt::format("Floor {}{}: y from {:.1f} to {:.1f} m", floor + 1,
                       floor + 1 == kFloorsDrawnMax ? " and above" : "", low_m, high_m);
  }

  std::string draw_links(int floor) const {
    std::string links;
    for (const auto& [from, to] : mesh_.links()) {
      if (floors_[from.polygon] != floor && floors_[to.polygon] != floor) continue;
      links += fmt::format("<path d='{}'/>\n",
                           view_.path(std::array{nav::xz(from.position), nav::xz(to.position)}));
    }
    return fmt::format("<g class='links' stroke='{}' stroke-dasharray='4 2'>{}</g>\n", kLinkColour,
                       links);
  }

  std::string draw_gates(int floor) const {
    std::string lines;
    std::string names;
    for (const world::Gate& gate : world_.gates) {
      const auto ground = mesh_.nearest(gate.block.centre, 8 * nav::kLevelExtentMaxM);
      if (floors_[ground.value().polygon] != floor) continue;
      const glm::vec2 centre = nav::xz(gate.block.centre);
      const glm::vec2 half = gate.block.axis * gate.block.half_m.x;
      lines += view_.path(std::array{centre - half, centre + half});
      names += svg_text(view_.to_pixels(centre) + glm::vec2(6, 14), gate.name);
    }
    if (lines.empty()) return "";
    return fmt::format(
        "<g class='gates' fill='{0}'><path d='{1}' stroke='{0}' stroke-width='3'/>{2}</g>\n",
        kGateColour, lines, names);
  }

  // A short line from each place shows its facing.
  std::string draw_routes_and_facings(int floor) const {
    constexpr float kFacingPixels = 12;
    constexpr std::size_t kFacingsMax = 2000;
    std::string facings;
    std::size_t count = 0;
    for (const world::Place& place : world_.places) {
      if (place.facing == glm::vec2(0) || floors_[place.ground.polygon] != floor ||
          ++count > kFacingsMax)
        continue;
      const glm::vec2 at = nav::xz(place.ground.position);
      facings +=
          view_.path(std::array{at, at + place.facing * kFacingPixels / view_.pixels_per_m()});
    }
    std::string routes;
    for (const world::PlaceKind& kind : world_.kinds) {
      if (kind.route.empty() || floors_[kind.route.front().polygon] != floor) continue;
      std::vector<glm::vec2> points;
      points.reserve(kind.route.size());
      for (const nav::GroundPoint& point : kind.route) points.push_back(nav::xz(point.position));
      routes += fmt::format("<path d='{}'/>\n", view_.path(points));
    }
    return fmt::format(
        "<g class='routes' fill='none' stroke='{}' stroke-dasharray='2 3'>{}</g>\n<g "
        "class='facings' stroke='#222'><path d='{}'/></g>\n",
        kRouteColour, routes, facings);
  }

  // Lines at round numbers of metres, from which to read a point.
  std::string draw_grid() const {
    constexpr float kPixelsApartMin = 80;
    const float least_m = kPixelsApartMin / view_.pixels_per_m();
    float step_m = std::pow(10.0F, std::ceil(std::log10(least_m)));
    for (const float part : {2.0F, 2.5F}) {
      if (step_m / part < least_m) break;
      step_m /= part;
    }
    std::string lines;
    std::string numbers;
    for (const int axis : {0, 1}) {
      glm::vec2 from = view_.low_m();
      glm::vec2 to = from + view_.size_m();
      const auto last = static_cast<int>(std::floor(to[axis] / step_m));
      for (auto line = static_cast<int>(std::ceil(from[axis] / step_m)); line <= last; ++line) {
        from[axis] = to[axis] = static_cast<float>(line) * step_m;
        lines += view_.path(std::array{from, to});
        numbers +=
            svg_text(view_.to_pixels(from) + glm::vec2(2, 11), fmt::format("{:g}", from[axis]));
      }
    }
    return fmt::format(
        "<g class='grid' font-size='10' fill='#345'><path d='{}' stroke='#345' "
        "stroke-opacity='.2'/>{}</g>\n",
        lines, numbers);
  }

  std::string draw_floor(int floor) const {
    const auto is_here = [&](std::uint32_t polygon) { return floors_[polygon] == floor; };
    std::string map = view_.draw_background();
    map += svg_text({view_.to_pixels(view_.low_m()).x, 14}, describe_floor(floor));
    map += view_.draw_polygons("below", kOtherFloorColour,
                               [&](std::uint32_t polygon) { return floors_[polygon] < floor; });
    for (const auto& entry : cost_colours_) {
      map += view_.draw_polygons(
          fmt::format("cost-{:g}", entry.first), entry.second, [&](std::uint32_t polygon) {
            return is_here(polygon) && is_reached(polygon) && cost_of(polygon) == entry.first;
          });
    }
    map += view_.draw_polygons("islands", kIslandColour, [&](std::uint32_t polygon) {
      return is_here(polygon) && !is_reached(polygon);
    });
    map += draw_grid() + draw_links(floor) + draw_gates(floor) + draw_routes_and_facings(floor);
    map +=
        view_.draw_places([&](const world::Place& place) { return is_here(place.ground.polygon); });
    return fmt::format("<g id='floor-{}' transform='translate(0 {:.0f})'>\n{}</g>\n", floor + 1,
                       static_cast<float>(floor) * view_.height_pixels(), map);
  }

  void add_legend() {
    std::array<float, 2> areas_m2{};
    for (std::uint32_t component = 0; component < mesh_.component_count(); ++component) {
      areas_m2.at(reached_[component] ? 0 : 1) += mesh_.area_m2(component);
    }
    const nav::Bounds& bounds = mesh_.bounds();
    view_.add_legend_line(fmt::format("x from {:.1f} to {:.1f} m", bounds.low.x, bounds.high.x));
    view_.add_legend_line(fmt::format("z from {:.1f} to {:.1f} m", bounds.low.z, bounds.high.z));
    view_.add_legend_heading(fmt::format("Ground: {:.0f} m²", areas_m2[0]));
    for (const auto& [cost, colour] : cost_colours_) {
      view_.add_legend_line(fmt::format("Cost {:g}", cost), colour);
    }
    view_.add_legend_line("No ground, or blocked", kNoGroundColour);
    if (!world_.gates.empty()) view_.add_legend_line("Gate", kGateColour);
    if (std::ranges::any_of(world_.kinds, [](const auto& kind) { return !kind.route.empty(); }))
      view_.add_legend_line("A place's route", kRouteColour);
    if (!mesh_.links().empty()) view_.add_legend_line("Off-mesh link", kLinkColour);
    if (std::ranges::max(floors_) > 0) view_.add_legend_line("A lower floor", kOtherFloorColour);
    view_.add_legend_heading(fmt::format("Cannot be reached: {:.0f} m²", areas_m2[1]));
    view_.add_legend_line(fmt::format("Islands: {}", std::ranges::count(reached_, false)),
                          kIslandColour);
  }

  const world::World& world_;
  const nav::Mesh& mesh_;
  TopView view_;
  std::vector<int> floors_;
  std::vector<bool> reached_;
  std::map<float, std::string> cost_colours_;
};

}  // namespace

std::string draw_ground_picture(const world::World& world) { return GroundPicture(world).svg(); }

}  // namespace townsfolk::report
