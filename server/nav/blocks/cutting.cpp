#include "server/nav/blocks/cutting.h"

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

namespace townsfolk::nav {
namespace {

// A cut goes through a corner that is this near to its line.
constexpr float kCutSnapM = 0.02F;

// Overwrites a value, so that Cuts::undo_to() can restore it.
template <typename Value>
Value& overwrite(Cuts& cuts, std::vector<Value>& values, std::uint32_t index) {
  cuts.writes.emplace_back([&values, index, old = values[index]] { values[index] = old; });
  return values[index];
}

// Cuts out one block. It works on copies of the outlines near it, and writes them at the end.
class Cutter {
 public:
  explicit Cutter(Cuts& cuts) : cuts_(cuts) {}

  // Gives the open pieces that border on the ground that the block has closed.
  std::vector<std::uint32_t> cut_out(const Block& block) {
    const Block core = block.grown(-kCutToleranceM);
    std::vector<std::uint32_t> leaves;
    for (const std::uint32_t polygon : polygons_under(whole_, core)) {
      list_open_leaves(
          cuts_.roots[polygon] == Cuts::kNone ? leaf_of(polygon) : cuts_.roots[polygon], block,
          leaves);
    }
    std::vector<std::uint32_t> covered;
    for (std::uint32_t leaf : leaves) {
      if (core.clip(outline(cuts_.nodes[leaf].piece)).empty()) continue;
      for (int side = 0; side < kBlockSides && leaf != Cuts::kNone; ++side) {
        leaf = keep_inside(leaf, block, side);
      }
      if (leaf == Cuts::kNone) continue;
      covered.push_back(leaf);
      reshaped_.insert(cuts_.nodes[leaf].piece);
    }
    for (const std::uint32_t piece : reshaped_) {
      if (piece < first_new_) replace(piece);
    }
    for (const std::uint32_t leaf : covered) cuts_.pieces[cuts_.nodes[leaf].piece].blocked = true;
    write_outlines();

    std::vector<std::uint32_t> rim;
    for (const std::uint32_t leaf : covered) {
      for (const Edge& edge : outline(cuts_.nodes[leaf].piece)) {
        if (!edge.is_wall() && !cuts_.pieces[edge.neighbour].blocked) rim.push_back(edge.neighbour);
      }
    }
    return rim;
  }

 private:
  using Outline = std::vector<Edge>;

  Outline& outline(std::uint32_t piece) {
    const auto [entry, fresh] = outlines_.try_emplace(piece);
    if (!fresh) return entry->second;
    for (std::uint32_t at = data_.first_edge[piece]; at < data_.first_edge[piece + 1]; ++at) {
      entry->second.emplace_back(data_.edges[at]).neighbour = cuts_.across[at];
    }
    return entry->second;
  }

  std::uint32_t add_leaf(std::uint32_t piece) {
    cuts_.nodes.push_back({piece});
    return overwrite(cuts_, cuts_.pieces, piece).leaf = cuts_.nodes.size() - 1;
  }

  // A whole polygon gets its tree when it is first needed.
  std::uint32_t leaf_of(std::uint32_t piece) {
    if (cuts_.pieces[piece].leaf != Cuts::kNone) return cuts_.pieces[piece].leaf;
    return overwrite(cuts_, cuts_.roots, piece) = add_leaf(piece);
  }

  std::uint32_t add_piece_like(std::uint32_t piece) {
    cuts_.pieces.push_back(cuts_.pieces[piece]);
    return cuts_.pieces.size() - 1;
  }

  // Retires a piece of an earlier cut, and gives its changed outline to a new one.
  void replace(std::uint32_t piece) {
    const std::uint32_t leaf = leaf_of(piece);
    const std::uint32_t fresh = add_piece_like(piece);
    overwrite(cuts_, cuts_.nodes, leaf).piece = fresh;
    overwrite(cuts_, cuts_.pieces, piece).retired = true;
    for (const Edge& edge : outlines_[fresh] = std::move(outlines_.extract(piece).mapped())) {
      if (edge.is_wall()) continue;
      for (Edge& facing : outline(edge.neighbour)) {
        if (facing.neighbour == piece) facing.neighbour = fresh;
      }
    }
  }

  void list_open_leaves(std::uint32_t root, const Block& block,
                        std::vector<std::uint32_t>& leaves) const {
    for (std::vector<std::uint32_t> pending{root}; !pending.empty();) {
      const std::uint32_t index = pending.back();
      pending.pop_back();
      const Cuts::Node& node = cuts_.nodes[index];
      if (node.piece != kNoPolygon) {
        if (!cuts_.pieces[node.piece].blocked) leaves.push_back(index);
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
    const float height = whole_.height(cuts_.pieces[piece].polygon, point);
    const auto crossed = edges.begin() + static_cast<std::ptrdiff_t>(forwards ? outer : inner);
    const std::uint32_t neighbour = crossed->neighbour;
    edges.insert(crossed + 1, {point, height, neighbour});
    if (neighbour == kNoPolygon) return point;
    // The neighbour gets the new corner too, so that polygons still meet edge to edge.
    const auto facing = edge_facing(neighbour, piece, point);
    Outline& across = outline(neighbour);
    if (facing != across.end()) across.insert(facing + 1, {point, height, piece});
    reshaped_.insert(neighbour);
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
    const std::uint32_t outer = add_piece_like(piece);
    reshaped_.insert(piece);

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
    overwrite(cuts_, cuts_.nodes, leaf) = {kNoPolygon, start,
                                           (end - start) / xz_length(end - start), sides};
    return sides[1];
  }

  // The map is in order of piece, so the new pieces are appended in their order.
  void write_outlines() {
    for (const auto& [piece, edges] : outlines_) {
      ++cuts_.work;
      if (piece >= first_new_) append(piece, edges);
      std::uint32_t at = data_.first_edge[piece];
      for (const Edge& edge : edges) {
        const bool walled =
            !edge.is_wall() && !cuts_.pieces[piece].blocked && cuts_.pieces[edge.neighbour].blocked;
        if (piece >= first_new_) {
          if (walled) data_.edges[at].neighbour = kNoPolygon;
        } else if (cuts_.across[at] != edge.neighbour) {
          overwrite(cuts_, cuts_.across, at) = edge.neighbour;
          overwrite(cuts_, data_.edges, at).neighbour = walled ? kNoPolygon : edge.neighbour;
        }
        ++at;
      }
    }
  }

  // A piece takes its heights from the triangles of its polygon.
  void append(std::uint32_t piece, const Outline& edges) {
    data_.edges.insert(data_.edges.end(), edges.begin(), edges.end());
    data_.first_edge.push_back(data_.edges.size());
    for (const Edge& edge : edges) cuts_.across.push_back(edge.neighbour);
    const MeshData& source = whole_.data();
    if (whole_.has_costs()) data_.costs.push_back(source.costs[cuts_.pieces[piece].polygon]);
    if (source.first_triangle.empty()) return;
    const std::uint32_t polygon = cuts_.pieces[piece].polygon;
    data_.triangles.insert(data_.triangles.end(),
                           source.triangles.begin() + source.first_triangle[polygon],
                           source.triangles.begin() + source.first_triangle[polygon + 1]);
    data_.first_triangle.push_back(data_.triangles.size());
  }

  Cuts& cuts_;
  const Mesh& whole_ = cuts_.whole;
  MeshData& data_ = cuts_.mesh.data_to_cut();
  const std::uint32_t first_new_ = cuts_.pieces.size();
  // The outlines that this cut has read. Their edges name the piece across, even a blocked one.
  std::map<std::uint32_t, Outline> outlines_;
  // The pieces that get another outline, or become blocked.
  absl::btree_set<std::uint32_t> reshaped_;
};

// A cut may have split the island of these pieces, which border on it. A search spreads from each,
// and searches that meet go on as one. One that runs out has found a new island. The last one need
// not finish, so the cost is that of the way round the block, or of the smaller side.
void split_island(Cuts& cuts, std::span<const std::uint32_t> rim) {
  struct Search {
    std::uint32_t merged_into;
    std::uint32_t pending = 1;
    std::uint32_t island = Cuts::kNone;
  };
  std::vector<Search> searches;
  absl::flat_hash_map<std::uint32_t, std::uint32_t> found_by;
  std::vector<std::uint32_t> found;
  for (const std::uint32_t piece : rim) {
    if (!found_by.emplace(piece, found.size()).second) continue;
    searches.push_back({static_cast<std::uint32_t>(found.size())});
    found.push_back(piece);
  }
  const auto search_of = [&](std::uint32_t piece) {
    std::uint32_t& index = found_by.at(piece);
    while (searches[index].merged_into != index) {
      index = searches[index].merged_into = searches[searches[index].merged_into].merged_into;
    }
    return index;
  };
  for (std::size_t next = 0, running = searches.size(); running > 1; ++next) {
    const std::uint32_t own = search_of(found[next]);
    for (const Edge& edge : cuts.mesh.edges(found[next])) {
      if (edge.is_wall()) continue;
      if (found_by.emplace(edge.neighbour, own).second) {
        found.push_back(edge.neighbour);
        ++searches[own].pending;
      } else if (const std::uint32_t other = search_of(edge.neighbour);
                 other != own && searches[other].pending > 0) {
        searches[other].merged_into = own;
        searches[own].pending += searches[other].pending;
        --running;
      }
    }
    if (--searches[own].pending == 0 && --running > 0) searches[own].island = cuts.island_count++;
  }
  cuts.work += found.size();
  for (const std::uint32_t piece : found) {
    const std::uint32_t island = searches[search_of(piece)].island;
    if (island != Cuts::kNone) overwrite(cuts, cuts.pieces, piece).island = island;
  }
}

}  // namespace

Cuts::Cuts(const Mesh& level)
    : whole(level), mesh(Mesh::for_walking(level)), roots(level.polygon_count(), kNone) {
  across.reserve(level.data().edges.size());
  for (const Edge& edge : level.data().edges) across.push_back(edge.neighbour);
  pieces.resize(level.polygon_count());
  std::vector<std::uint32_t> pending;
  const auto reach = [&](std::uint32_t polygon) {
    if (polygon == kNoPolygon || pieces[polygon].island != kNone) return;
    pieces[polygon] = {.polygon = polygon, .island = island_count};
    pending.push_back(polygon);
  };
  for (std::uint32_t seed = 0; seed < pieces.size(); ++seed) {
    if (pieces[seed].island != kNone) continue;
    for (reach(seed); !pending.empty();) {
      const std::span<const Edge> sides = level.edges(pending.back());
      pending.pop_back();
      for (const Edge& edge : sides) reach(edge.neighbour);
    }
    ++island_count;
  }
}

void Cuts::cut_out(const Block& block) {
  marks.push_back({pieces.size(), nodes.size(), island_count, writes.size()});
  std::map<std::uint32_t, std::vector<std::uint32_t>> rims;
  for (const std::uint32_t piece : Cutter(*this).cut_out(block)) {
    rims[pieces[piece].island].push_back(piece);
  }
  for (const auto& [island, rim] : rims) split_island(*this, rim);
}

void Cuts::undo_to(std::size_t count) {
  if (count >= marks.size()) return;
  const Mark mark = marks[count];
  marks.resize(count);
  for (; writes.size() > mark.writes; writes.pop_back()) writes.back()();
  pieces.resize(mark.pieces);
  nodes.resize(mark.nodes);
  island_count = mark.islands;
  MeshData& data = mesh.data_to_cut();
  data.first_edge.resize(mark.pieces + 1);
  data.edges.resize(data.first_edge.back());
  across.resize(data.edges.size());
  if (whole.has_costs()) data.costs.resize(mark.pieces);
  if (data.first_triangle.empty()) return;
  data.first_triangle.resize(mark.pieces + 1);
  data.triangles.resize(data.first_triangle.back());
}

}  // namespace townsfolk::nav
