// Hertel and Mehlhorn's merging of triangles into convex polygons.
#include "server/nav/level/bake/triangulation.h"

namespace townsfolk::nav {
namespace {

// More sides give fewer polygons, but make each walker's step cost more. Six is also Detour's
// limit.
constexpr std::size_t kMergedSidesMax = 6;

// Polygons as rings of a triangulation's half-edges.
class EdgeRings {
 public:
  explicit EdgeRings(const Triangulation& ground) : ground_(ground) {
    next_.reserve(ground.edge_count());
    previous_.reserve(ground.edge_count());
    for (std::uint32_t edge = 0; edge < ground.edge_count(); ++edge) {
      next_.push_back(ground.has_edge(edge) ? Triangulation::next(edge) : Triangulation::kNone);
      previous_.push_back(Triangulation::previous(edge));
    }
  }

  bool has(std::uint32_t edge) const { return next_[edge] != Triangulation::kNone; }

  template <typename Visit>
  void walk(std::uint32_t first, Visit&& visit) const {
    std::uint32_t edge = first;
    do {
      visit(edge);
      edge = next_[edge];
    } while (edge != first);
  }

  void dissolve_if_convex(std::uint32_t edge) {
    const std::uint32_t twin = ground_.twin(edge);
    std::size_t sides = 0;
    for (const std::uint32_t half : {edge, twin}) walk(half, [&](std::uint32_t) { ++sides; });
    if (sides - 2 > kMergedSidesMax || !stays_convex(edge) || !stays_convex(twin)) return;
    for (const std::uint32_t half : {edge, twin}) {
      const std::uint32_t onward = next_[ground_.twin(half)];
      next_[previous_[half]] = onward;
      previous_[onward] = previous_[half];
    }
    next_[edge] = next_[twin] = Triangulation::kNone;
  }

 private:
  bool stays_convex(std::uint32_t edge) const {
    return turn_of(ground_.start(previous_[edge]), ground_.start(edge),
                   ground_.start(next_[next_[ground_.twin(edge)]])) >= 0;
  }

  const Triangulation& ground_;
  std::vector<std::uint32_t> next_;
  std::vector<std::uint32_t> previous_;
};

std::uint64_t z_order(Exact point) {
  constexpr std::int64_t kOffset = std::int64_t{1} << 30;
  std::uint64_t code = 0;
  for (int bit = 30; bit >= 0; --bit) {
    code = code << 2 | ((point.z + kOffset) >> bit & 1) << 1 | ((point.x + kOffset) >> bit & 1);
  }
  return code;
}

// Returns one half-edge of each ring, sorted along a space-filling curve.
std::vector<std::uint32_t> rings_in_order(const Triangulation& ground, const EdgeRings& rings) {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> keyed;
  keyed.reserve(ground.edge_count() / 3);
  for (std::uint32_t edge = 0; edge < ground.edge_count(); ++edge) {
    if (!rings.has(edge)) continue;
    bool lowest = true;
    rings.walk(edge, [&](std::uint32_t other) { lowest &= other >= edge; });
    if (lowest) keyed.emplace_back(z_order(ground.start(edge)), edge);
  }
  std::ranges::sort(keyed);
  std::vector<std::uint32_t> firsts;
  firsts.reserve(keyed.size());
  for (const auto& [key, edge] : keyed) firsts.push_back(edge);
  return firsts;
}

EdgeRings merged_rings(const Triangulation& ground) {
  std::vector<std::pair<double, std::uint32_t>> longest_first;
  longest_first.reserve(ground.edge_count() / 2);
  for (std::uint32_t edge = 0; edge < ground.edge_count(); ++edge) {
    if (!ground.has_edge(edge) || ground.twin(edge) > edge || ground.is_outline(edge)) continue;
    longest_first.emplace_back(-length_of(ground.start(edge), ground.start(ground.twin(edge))),
                               edge);
  }
  std::ranges::sort(longest_first);
  EdgeRings rings(ground);
  for (const auto& [length, edge] : longest_first) rings.dissolve_if_convex(edge);
  return rings;
}

}  // namespace

MeshData merge_into_polygons(const Triangulation& ground) {
  const EdgeRings rings = merged_rings(ground);
  const std::vector<std::uint32_t> firsts = rings_in_order(ground, rings);
  std::vector<std::uint32_t> polygon_of(ground.edge_count());
  for (std::uint32_t polygon = 0; polygon < firsts.size(); ++polygon) {
    rings.walk(firsts[polygon], [&](std::uint32_t edge) { polygon_of[edge] = polygon; });
  }
  MeshData data;
  data.edges.reserve(firsts.size() * kMergedSidesMax);
  for (const std::uint32_t first : firsts) {
    rings.walk(first, [&](std::uint32_t edge) {
      const Exact start = ground.start(edge);
      const std::uint32_t twin = ground.twin(edge);
      data.edges.push_back({glm::vec2(start.x, start.z) / static_cast<float>(kUnitsPerMetre), 0,
                            twin == Triangulation::kNone ? kNoPolygon : polygon_of[twin]});
    });
    data.first_edge.push_back(data.edges.size());
    data.costs.push_back(ground.cost(first));
  }
  if (std::ranges::count(data.costs, 1.0F) == std::ssize(data.costs)) data.costs = {};
  return data;
}

}  // namespace townsfolk::nav
