#include "server/nav/level/mesh.h"

#include <glm/common.hpp>
#include <limits>
#include <numeric>
#include <utility>

namespace townsfolk::nav {
namespace {

float fan_area_m2(std::span<const Edge> sides, std::size_t corner) {
  return xz_cross(sides[corner - 1].start - sides[0].start, sides[corner].start - sides[0].start) /
         2;
}

double polygon_area_m2(std::span<const Edge> sides) {
  double area = 0;
  for (std::size_t corner = 2; corner < sides.size(); ++corner) area += fan_area_m2(sides, corner);
  return std::max(area, 0.0);
}

// Finds a point's height from the triangle that it lies deepest inside. This also works for a point
// that rounding has left just outside all triangles.
class HeightProbe {
 public:
  HeightProbe(glm::vec2 point, float fallback) : point_(point), height_(fallback) {}

  void offer(glm::vec3 a, glm::vec3 b, glm::vec3 c) {
    const float area = xz_cross(xz(b - a), xz(c - a));
    if (std::abs(area) < 1e-7F) return;
    const float of_b = xz_cross(point_ - xz(a), xz(c - a)) / area;
    const float of_c = xz_cross(xz(b - a), point_ - xz(a)) / area;
    const float depth = std::min({of_b, of_c, 1 - of_b - of_c});
    if (depth <= depth_) return;
    depth_ = depth;
    height_ = std::clamp(a.y + (b.y - a.y) * of_b + (c.y - a.y) * of_c, std::min({a.y, b.y, c.y}),
                         std::max({a.y, b.y, c.y}));
  }
  bool is_inside() const { return depth_ >= 0; }
  float height() const { return height_; }

 private:
  glm::vec2 point_;
  float height_;
  float depth_ = std::numeric_limits<float>::lowest();
};

Bounds bounds_of(const MeshData& data) {
  Bounds bounds{data.edges.front().position(), data.edges.front().position()};
  const auto include = [&](glm::vec3 point) {
    bounds = {glm::min(bounds.low, point), glm::max(bounds.high, point)};
  };
  for (const Edge& edge : data.edges) include(edge.position());
  for (const Triangle& triangle : data.triangles) std::ranges::for_each(triangle, include);
  return bounds;
}

std::uint32_t polygon_left_by(const Link& link) { return link.from.polygon; }

// Gives `label` to every polygon that can be reached from `seed` and back, and returns their area.
double flood_component(const Mesh& mesh, std::uint32_t seed, std::uint32_t label,
                       std::vector<std::uint32_t>& labels) {
  std::vector<std::uint32_t> pending;
  const auto reach = [&](std::uint32_t polygon) {
    if (polygon == kNoPolygon || labels[polygon] != kAnyComponent) return;
    labels[polygon] = label;
    pending.push_back(polygon);
  };
  double area_m2 = 0;
  for (reach(seed); !pending.empty();) {
    const std::uint32_t polygon = pending.back();
    pending.pop_back();
    area_m2 += polygon_area_m2(mesh.edges(polygon));
    for (const Edge& edge : mesh.edges(polygon)) reach(edge.neighbour);
    for (const Link& link : mesh.links_from(polygon)) {
      const auto leads_back = [&](const Link& other) { return other.to.polygon == polygon; };
      if (std::ranges::any_of(mesh.links_from(link.to.polygon), leads_back)) reach(link.to.polygon);
    }
  }
  return area_m2;
}

}  // namespace

Mesh::Mesh(MeshData data) : data_(std::move(data)), bounds_(bounds_of(data_)) {
  flat_ = bounds_.low.y == bounds_.high.y;
  if (!data_.costs.empty()) {
    const auto [least, most] = std::ranges::minmax(data_.costs);
    least_cost_ = least;
    has_costs_ = least < most;
  }
  std::ranges::stable_sort(data_.links, {}, polygon_left_by);
  fill_buckets();
  find_components();
}

Mesh Mesh::for_walking(const Mesh& whole) {
  Mesh mesh;
  mesh.data_ = whole.data_;
  mesh.bounds_ = whole.bounds_;
  mesh.flat_ = whole.flat_;
  mesh.obstacles_ = whole.obstacles_;
  mesh.has_costs_ = whole.has_costs_;
  mesh.least_cost_ = whole.least_cost_;
  return mesh;
}

std::span<const Link> Mesh::links_from(std::uint32_t polygon) const {
  const auto found = std::ranges::equal_range(data_.links, polygon, {}, polygon_left_by);
  return {found.begin(), found.end()};
}

void Mesh::find_components() {
  component_.assign(polygon_count(), kAnyComponent);
  std::vector<double> areas_m2;
  for (std::uint32_t polygon = 0; polygon < polygon_count(); ++polygon) {
    if (component_[polygon] != kAnyComponent) continue;
    areas_m2.push_back(flood_component(*this, polygon, areas_m2.size(), component_));
  }
  std::vector<std::uint32_t> by_area(areas_m2.size());
  std::iota(by_area.begin(), by_area.end(), 0);
  const std::vector<bool> roofs = find_roofs(areas_m2);
  std::ranges::stable_sort(by_area, std::greater{},
                           [&](auto label) { return std::pair(!roofs[label], areas_m2[label]); });
  first_roof_ = std::ranges::count(roofs, false);
  component_area_m2_.assign(areas_m2.begin(), areas_m2.end());
  number_components(by_area);
}

void Mesh::choose_main_component(std::uint32_t chosen) {
  if (is_roof(chosen)) ++first_roof_;
  std::vector<std::uint32_t> order(component_count());
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin(), order.begin() + chosen, order.begin() + chosen + 1);
  number_components(order);
}

void Mesh::number_components(std::span<const std::uint32_t> order) {
  const std::vector<float> areas_m2 = std::exchange(component_area_m2_, {});
  std::vector<std::uint32_t> rank(order.size());
  for (const std::uint32_t label : order) {
    rank[label] = component_area_m2_.size();
    component_area_m2_.push_back(areas_m2[label]);
  }
  running_area_m2_.clear();
  double running_m2 = 0;
  for (std::uint32_t polygon = 0; polygon < polygon_count(); ++polygon) {
    component_[polygon] = rank[component_[polygon]];
    if (component_[polygon] == main_component()) running_m2 += polygon_area_m2(edges(polygon));
    running_area_m2_.push_back(running_m2);
  }
}

float Mesh::uneven_height(std::uint32_t polygon, glm::vec2 point) const {
  const std::span<const Edge> sides = edges(polygon);
  HeightProbe probe(point, sides[0].start_height);
  const std::vector<std::uint32_t>& first = data_.first_triangle;
  if (!first.empty() && first[polygon] < first[polygon + 1]) {
    for (std::uint32_t at = first[polygon]; at < first[polygon + 1] && !probe.is_inside(); ++at) {
      probe.offer(data_.triangles[at][0], data_.triangles[at][1], data_.triangles[at][2]);
    }
    return probe.height();
  }
  for (std::size_t corner = 2; corner < sides.size() && !probe.is_inside(); ++corner) {
    probe.offer(sides[0].position(), sides[corner - 1].position(), sides[corner].position());
  }
  return probe.height();
}

GroundPoint Mesh::random_point(Random& random) const {
  const double share = static_cast<double>(random.bits() >> 11) * 0x1p-53;
  const auto chosen = std::ranges::upper_bound(running_area_m2_, share * running_area_m2_.back());
  const std::uint32_t polygon =
      chosen == running_area_m2_.end() ? 0 : chosen - running_area_m2_.begin();
  const std::span<const Edge> sides = edges(polygon);
  double left_m2 = random.unit() * polygon_area_m2(sides);
  std::size_t corner = 2;
  for (; corner + 1 < sides.size(); ++corner) {
    left_m2 -= fan_area_m2(sides, corner);
    if (left_m2 < 0) break;
  }
  glm::vec2 weights{random.unit(), random.unit()};
  if (weights.x + weights.y > 1) weights = 1.0F - weights;
  const glm::vec2 apex = sides[0].start;
  return ground(polygon, apex + (sides[corner - 1].start - apex) * weights.x +
                             (sides[corner].start - apex) * weights.y);
}

GroundPoint Mesh::random_point_near(const GroundPoint& centre, float radius_m,
                                    Random& random) const {
  // Only an accepted point is uniformly distributed, and a street may be just a tenth of the disc.
  constexpr int kTries = 64;
  const glm::vec2 origin = xz(centre.position);
  glm::vec2 longest{0, 0};
  for (int attempt = 0; attempt < kTries; ++attempt) {
    glm::vec2 offset;
    do {
      offset = {random.between(-1, 1), random.between(-1, 1)};
    } while (xz_dot(offset, offset) > 1);
    const Trace walk = trace(centre, origin + offset * radius_m);
    if (!walk.blocked) return walk.end;
    const glm::vec2 walked = xz(walk.end.position) - origin;
    if (xz_dot(walked, walked) > xz_dot(longest, longest)) longest = walked;
  }
  // Stopping short keeps strollers in a narrow street from lining its walls.
  return trace(centre, origin + longest * (0.95F * std::sqrt(random.unit()))).end;
}

}  // namespace townsfolk::nav
