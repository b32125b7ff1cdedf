#include "server/nav/blocks/blocked_mesh.h"

#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "server/nav/level/level.h"
#include "server/nav/route/frontier.h"

namespace townsfolk::nav {
namespace {

constexpr float kOnOutlineM = 0.005F;
constexpr float kBlockMarginM = 2 * kCutToleranceM;
// A region smaller than this, such as the corner behind a cart, is an exit only if there is no
// other.
constexpr float kRoomToStandM2 = 4;

std::vector<Block> grown_by_a_body(std::span<const Block> blocks) {
  std::vector<Block> grown;
  for (const Block& block : blocks) grown.push_back(block.grown(kBodyRadiusM));
  return grown;
}

// Moves a point on the polygon's outline slightly towards the polygon's centre.
GroundPoint just_inside(const Mesh& mesh, std::uint32_t polygon, glm::vec2 point) {
  glm::vec2 inward{0, 0};
  for (const Edge& edge : mesh.edges(polygon)) inward += edge.start - point;
  inward /= static_cast<float>(mesh.edges(polygon).size());
  return mesh.ground(polygon, point + inward * std::min(kCutToleranceM / xz_length(inward), 1.0F));
}

}  // namespace

BlockedMesh::BlockedMesh(const Mesh& whole, std::span<const Block> blocks)
    : blocks_(grown_by_a_body(blocks)), mesh_(Mesh::for_walking(cut(whole), whole)) {
  for (const Block& block : blocks_) {
    const glm::vec2 reach_m = block.grown(kBlockMarginM).reach_m();
    boxes_.push_back({xz(block.centre) - reach_m, xz(block.centre) + reach_m});
  }
  find_regions();
}

MeshData BlockedMesh::cut(const Mesh& whole) {
  MeshData data = cut_out(whole, blocks_, cuts_);
  for (const Link& link : whole.links()) {
    const Link moved{from_whole(link.from), from_whole(link.to)};
    if (!is_blocked(moved.from) && !is_blocked(moved.to)) data.links.push_back(moved);
  }
  return data;
}

GroundPoint BlockedMesh::find_piece(const GroundPoint& point) const {
  // Nodes to visit, each with how far the point lies outside it. The point's own side is visited
  // first.
  absl::InlinedVector<std::pair<std::uint32_t, float>, 8> pending{{cuts_.roots[point.polygon], 0}};
  std::uint32_t best = kNoPolygon;
  float best_m = kUnreached;
  while (!pending.empty() && best_m > 0) {
    auto [index, outside_m] = pending.back();
    pending.pop_back();
    while (cuts_.nodes[index].piece == kNoPolygon) {
      const Cuts::Node& node = cuts_.nodes[index];
      const float left_m = node.left_m(xz(point.position));
      const int side = left_m >= 0 ? 1 : 0;
      if (std::abs(left_m) < kOnOutlineM) {
        pending.emplace_back(node.right_and_left[1 - side], std::max(outside_m, std::abs(left_m)));
      }
      index = node.right_and_left[side];
    }
    const std::uint32_t piece = cuts_.nodes[index].piece;
    if (cuts_.blocked[piece]) outside_m += kOnOutlineM;
    if (outside_m < best_m) std::tie(best, best_m) = std::pair(piece, outside_m);
  }
  return {point.position, best};
}

// Union-find over the pieces. A region's number is that of its lowest piece.
void BlockedMesh::find_regions() {
  regions_.resize(mesh_.polygon_count());
  std::iota(regions_.begin(), regions_.end(), 0);
  const auto root = [&](std::uint32_t piece) {
    while (regions_[piece] != piece) piece = regions_[piece] = regions_[regions_[piece]];
    return piece;
  };
  const auto join = [&](std::uint32_t one, std::uint32_t other) {
    one = root(one);
    other = root(other);
    regions_[std::max(one, other)] = std::min(one, other);
  };
  for (std::uint32_t piece = 0; piece < regions_.size(); ++piece) {
    if (cuts_.blocked[piece]) continue;
    for (const Edge& edge : mesh_.edges(piece)) {
      if (edge.neighbour < piece) join(piece, edge.neighbour);
    }
  }
  for (const Link& link : mesh_.links()) join(link.from.polygon, link.to.polygon);

  room_m2_.assign(regions_.size(), 0);
  for (std::uint32_t piece = 0; piece < regions_.size(); ++piece) {
    regions_[piece] = regions_[regions_[piece]];
    float& room_m2 = room_m2_[regions_[piece]];
    const std::span<const Edge> sides = mesh_.edges(piece);
    for (std::size_t corner = 2; corner < sides.size() && room_m2 < kRoomToStandM2; ++corner) {
      const glm::vec2 apex = sides[0].start;
      room_m2 += xz_cross(sides[corner - 1].start - apex, sides[corner].start - apex) / 2;
    }
  }
}

std::optional<GroundPoint> BlockedMesh::way_out(const GroundPoint& from, float within_m,
                                                std::optional<std::uint32_t> in_region,
                                                std::uint32_t& work) const {
  const glm::vec2 origin = xz(from.position);
  std::optional<GroundPoint> best;
  std::pair best_rank(true, within_m);  // Whether the region is cramped, then the distance.
  absl::flat_hash_set<std::uint32_t> seen{from.polygon};
  Frontier frontier;
  frontier.push(0, from.polygon);
  while (frontier.lowest_cost() < (best_rank.first ? within_m : best_rank.second)) {
    const std::span<const Edge> sides = mesh_.edges(frontier.pop());
    work += 2;
    const Edge* edge = &sides.back();
    for (const Edge& next : sides) {
      const std::uint32_t across = edge->neighbour;
      const glm::vec2 point = nearest_on_segment(edge->start, next.start, origin);
      const float distance_m = xz_length(point - origin);
      edge = &next;
      if (across == kNoPolygon || distance_m >= within_m) continue;
      if (cuts_.blocked[across]) {
        if (seen.insert(across).second) frontier.push(distance_m, across);
        continue;
      }
      if (in_region && regions_[across] != *in_region) continue;
      const std::pair rank(!in_region && room_m2_[regions_[across]] < kRoomToStandM2, distance_m);
      if (rank >= best_rank) continue;
      best = just_inside(mesh_, across, point);
      best_rank = rank;
    }
  }
  return best;
}

void BlockedMesh::find_near(glm::vec2 low, glm::vec2 high, std::vector<Block>& near) const {
  near.clear();
  for (std::size_t at = 0; at < boxes_.size(); ++at) {
    const Box& box = boxes_[at];
    const float gap_m = std::max(std::max(box.low.x - high.x, low.x - box.high.x),
                                 std::max(box.low.y - high.y, low.y - box.high.y));
    if (gap_m <= 0) near.push_back(blocks_[at].grown(kBlockMarginM));
  }
}

bool BlockedMesh::obstructs(std::span<const Block> near, const GroundPoint& whole_from,
                            const GroundPoint& whole_to) const {
  const auto is_met = [&](const Block& block) {
    return block.meets(xz(whole_from.position), xz(whole_to.position));
  };
  if (std::ranges::none_of(near, is_met)) return false;
  const GroundPoint to = from_whole(whole_to);
  return is_blocked(to) || !mesh_.can_walk_straight(from_whole(whole_from), to);
}

bool BlockedMesh::forbids(const GroundPoint& from, const GroundPoint& to) const {
  if (is_blocked(to)) return !is_blocked(from);
  return !mesh_.can_walk_straight(from, to) &&
         std::ranges::any_of(blocks_, [&](const Block& block) {
           return block.grown(-kBlockMarginM).meets(xz(from.position), xz(to.position));
         });
}

}  // namespace townsfolk::nav
