#include "server/nav/blocks/cutting.h"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <utility>

namespace townsfolk::nav {
namespace {

// A cut goes through a corner that is this near to its line.
constexpr float kCutSnapM = 0.02F;

class Cutter {
 public:
  Cutter(const Mesh& whole, Cuts& cuts) : whole_(whole), cuts_(cuts) {
    cuts.nodes.clear();
    cuts.roots.assign(whole.polygon_count(), Cuts::kNone);
    cuts.polygons.resize(whole.polygon_count());
    std::iota(cuts.polygons.begin(), cuts.polygons.end(), 0);
    cuts.blocked.assign(whole.polygon_count(), false);
  }

  void cut_out(const Block& block) {
    const Block core = block.grown(-kCutToleranceM);
    std::vector<std::uint32_t> leaves;
    for (const std::uint32_t polygon : polygons_under(whole_, core)) {
      if (cuts_.roots[polygon] == Cuts::kNone) cuts_.roots[polygon] = add_leaf(polygon);
      list_open_leaves(cuts_.roots[polygon], block, leaves);
    }
    for (std::uint32_t leaf : leaves) {
      if (core.clip(outline(cuts_.nodes[leaf].piece)).empty()) continue;
      for (int side = 0; side < kBlockSides && leaf != Cuts::kNone; ++side) {
        leaf = keep_inside(leaf, block, side);
      }
      if (leaf != Cuts::kNone) cuts_.blocked[cuts_.nodes[leaf].piece] = true;
    }
  }

  MeshData finish() && {
    wall_off_blocked();
    const MeshData& source = whole_.data();
    MeshData data;
    data.first_edge.reserve(cuts_.polygons.size() + 1);
    data.edges.reserve(source.edges.size() + 8 * outlines_.size());
    const auto copy_up_to = [&](std::uint32_t end) {
      const std::uint32_t first = data.first_edge.size() - 1;
      if (first >= end) return;
      const std::uint32_t shift = data.edges.size() - source.first_edge[first];
      for (std::uint32_t polygon = first; polygon < end; ++polygon) {
        data.first_edge.push_back(source.first_edge[polygon + 1] + shift);
      }
      data.edges.insert(data.edges.end(), source.edges.begin() + source.first_edge[first],
                        source.edges.begin() + source.first_edge[end]);
    };
    for (const auto& [piece, edges] : outlines_) {
      copy_up_to(std::min(piece, whole_.polygon_count()));
      data.edges.insert(data.edges.end(), edges.begin(), edges.end());
      data.first_edge.push_back(data.edges.size());
    }
    copy_up_to(whole_.polygon_count());
    share_triangles(data);
    return data;
  }

 private:
  using Outline = std::vector<Edge>;

  Outline& outline(std::uint32_t piece) {
    const auto [entry, fresh] = outlines_.try_emplace(piece);
    if (fresh) entry->second.assign(whole_.edges(piece).begin(), whole_.edges(piece).end());
    return entry->second;
  }

  std::uint32_t add_leaf(std::uint32_t piece) {
    cuts_.nodes.push_back({piece});
    return cuts_.nodes.size() - 1;
  }

  void list_open_leaves(std::uint32_t root, const Block& block,
                        std::vector<std::uint32_t>& leaves) const {
    for (std::vector<std::uint32_t> pending{root}; !pending.empty();) {
      const std::uint32_t index = pending.back();
      pending.pop_back();
      const Cuts::Node& node = cuts_.nodes[index];
      if (node.piece != kNoPolygon) {
        if (!cuts_.blocked[node.piece]) leaves.push_back(index);
        continue;
      }
      const float centre_m = node.left_m(xz(block.centre));
      const float reach_m = std::abs(xz_cross(node.direction, block.axis)) * block.half_m.x +
                            std::abs(xz_dot(node.direction, block.axis)) * block.half_m.y;
      if (centre_m < reach_m) pending.push_back(node.right_and_left[0]);
      if (centre_m > -reach_m) pending.push_back(node.right_and_left[1]);
    }
  }

  // Returns the edge where `piece` borders on `other` at that point, or the outline's end() if
  // there is none.
  Outline::iterator edge_facing(std::uint32_t piece, std::uint32_t other, glm::vec2 point) {
    Outline& edges = outline(piece);
    auto nearest = edges.end();
    float nearest_m = std::numeric_limits<float>::max();
    for (auto edge = edges.begin(); edge != edges.end(); ++edge) {
      if (edge->neighbour != other) continue;
      const glm::vec2 end = (edge + 1 == edges.end() ? edges.front() : edge[1]).start;
      const float gap_m = xz_length(nearest_on_segment(edge->start - point, end - point, {0, 0}));
      if (gap_m < nearest_m) std::tie(nearest, nearest_m) = std::pair(edge, gap_m);
    }
    return nearest;
  }

  // Walks the piece's outline from its corner furthest outside the block's side, forwards or
  // backwards. Returns the corner where it reaches that side's line, and inserts one if needed.
  glm::vec2 corner_on_line(std::uint32_t piece, const Block& block, int side, bool forwards) {
    Outline& edges = outline(piece);
    const auto beyond_m = [&](const Edge& edge) { return block.beyond_m(side, edge.start); };
    const std::size_t step = forwards ? 1 : edges.size() - 1;
    std::size_t outer = std::ranges::max_element(edges, {}, beyond_m) - edges.begin();
    std::size_t inner = (outer + step) % edges.size();
    while (beyond_m(edges[inner]) > kCutSnapM) {
      outer = std::exchange(inner, (inner + step) % edges.size());
    }
    const float outer_m = beyond_m(edges[outer]);
    const float inner_m = beyond_m(edges[inner]);
    if (inner_m >= -kCutSnapM) return edges[inner].start;

    const glm::vec2 span = edges[inner].start - edges[outer].start;
    const glm::vec2 point = edges[outer].start + span * (outer_m / (outer_m - inner_m));
    const float height = whole_.height(cuts_.polygons[piece], point);
    const auto crossed = edges.begin() + static_cast<std::ptrdiff_t>(forwards ? outer : inner);
    const std::uint32_t neighbour = crossed->neighbour;
    edges.insert(crossed + 1, {point, height, neighbour});
    if (neighbour == kNoPolygon) return point;
    // The neighbour gets the new corner too, so that polygons still meet edge to edge.
    const auto facing = edge_facing(neighbour, piece, point);
    Outline& across = outline(neighbour);
    if (facing != across.end()) across.insert(facing + 1, {point, height, piece});
    return point;
  }

  // Cuts off what lies beyond that side of the block, and returns the leaf of the rest, if any.
  std::uint32_t keep_inside(std::uint32_t leaf, const Block& block, int side) {
    const std::uint32_t piece = cuts_.nodes[leaf].piece;
    Outline& edges = outline(piece);
    const auto beyond_m = [&](const Edge& edge) { return block.beyond_m(side, edge.start); };
    const auto [innermost, outermost] = std::ranges::minmax(edges, {}, beyond_m);
    if (beyond_m(innermost) > -kCutToleranceM) return Cuts::kNone;
    if (beyond_m(outermost) < kCutToleranceM) return leaf;

    const glm::vec2 start = corner_on_line(piece, block, side, false);
    const glm::vec2 end = corner_on_line(piece, block, side, true);
    const auto outer = static_cast<std::uint32_t>(cuts_.polygons.size());
    cuts_.polygons.push_back(cuts_.polygons[piece]);
    cuts_.blocked.push_back(false);

    std::ranges::rotate(edges, std::ranges::find(edges, start, &Edge::start));
    const auto last = std::ranges::find(edges, end, &Edge::start);
    Outline& cut_off = outlines_[outer] = Outline(edges.begin(), last + 1);
    cut_off.back().neighbour = piece;
    edges.erase(edges.begin() + 1, last);
    edges.front().neighbour = outer;
    for (std::size_t at = 0; at + 1 < cut_off.size(); ++at) {
      const std::uint32_t neighbour = cut_off[at].neighbour;
      if (neighbour == kNoPolygon) continue;
      const glm::vec2 middle = (cut_off[at].start + cut_off[at + 1].start) * 0.5F;
      const auto facing = edge_facing(neighbour, piece, middle);
      if (facing != outline(neighbour).end()) facing->neighbour = outer;
    }

    const std::array sides{add_leaf(outer), add_leaf(piece)};
    cuts_.nodes[leaf] = {kNoPolygon, start, (end - start) / xz_length(end - start), sides};
    return sides[1];
  }

  void wall_off_blocked() {
    for (const Cuts::Node& node : cuts_.nodes) {
      if (node.piece == kNoPolygon || !cuts_.blocked[node.piece]) continue;
      for (const Edge& edge : outline(node.piece)) {
        if (edge.is_wall() || cuts_.blocked[edge.neighbour]) continue;
        for (Edge& facing : outline(edge.neighbour)) {
          if (facing.neighbour == node.piece) facing.neighbour = kNoPolygon;
        }
      }
    }
  }

  // Each piece takes its heights from the triangles of its polygon.
  void share_triangles(MeshData& data) const {
    const MeshData& source = whole_.data();
    if (source.first_triangle.empty()) return;
    data.first_triangle = source.first_triangle;
    data.triangles = source.triangles;
    for (std::size_t piece = whole_.polygon_count(); piece < cuts_.polygons.size(); ++piece) {
      const std::uint32_t polygon = cuts_.polygons[piece];
      data.triangles.insert(data.triangles.end(),
                            source.triangles.begin() + source.first_triangle[polygon],
                            source.triangles.begin() + source.first_triangle[polygon + 1]);
      data.first_triangle.push_back(data.triangles.size());
    }
  }

  const Mesh& whole_;
  Cuts& cuts_;
  // The outlines of the pieces that may differ from the whole mesh's polygons.
  std::map<std::uint32_t, Outline> outlines_;
};

}  // namespace

MeshData cut_out(const Mesh& whole, std::span<const Block> blocks, Cuts& cuts) {
  Cutter cutter(whole, cuts);
  for (const Block& block : blocks) cutter.cut_out(block);
  return std::move(cutter).finish();
}

}  // namespace townsfolk::nav
