#include "server/nav/blocks/blocked_mesh.h"

#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "server/nav/route/frontier.h"

namespace townsfolk::nav {
namespace {

constexpr float kOnOutlineM = 0.005F;
constexpr float kBlockMarginM = 2 * kCutToleranceM;
// A region smaller than this, such as the corner behind a cart, is an exit only if there is no
// other.
constexpr float kRoomToStandM2 = 4;

// Moves a point on the polygon's outline slightly towards the polygon's centre.
GroundPoint just_inside(const Mesh& mesh, std::uint32_t polygon, glm::vec2 point) {
  glm::vec2 inward{0, 0};
  for (const Edge& edge : mesh.edges(polygon)) inward += edge.start - point;
  inward /= static_cast<float>(mesh.edges(polygon).size());
  return mesh.ground(polygon, point + inward * std::min(kCutToleranceM / xz_length(inward), 1.0F));
}

}  // namespace

BlockedMesh::Change BlockedMesh::set_blocks(std::span<const Block> blocks) {
  const std::size_t kept = std::ranges::mismatch(given_, blocks).in1 - given_.begin();
  const std::uint32_t first_dropped = cuts_.pieces_after(kept);
  Change change{first_dropped, {cuts_.pieces.begin() + first_dropped, cuts_.pieces.end()}};
  cuts_.undo_to(kept);
  given_.resize(kept);
  blocks_.resize(kept);
  boxes_.resize(kept);
  for (const Block& block : blocks.subspan(kept)) {
    given_.push_back(block);
    cuts_.cut_out(blocks_.emplace_back(block.grown(body_radius_m_)));
    const glm::vec2 reach_m = blocks_.back().grown(kBlockMarginM).reach_m();
    boxes_.push_back({xz(block.centre) - reach_m, xz(block.centre) + reach_m});
  }
  place_links();
  return change;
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
    if (cuts_.pieces[piece].blocked) outside_m += kOnOutlineM;
    if (outside_m < best_m) std::tie(best, best_m) = std::pair(piece, outside_m);
  }
  return {point.position, best};
}

// The regions come from a union-find over the islands. Each has the number of its lowest island.
void BlockedMesh::place_links() {
  regions_.resize(cuts_.island_count);
  std::iota(regions_.begin(), regions_.end(), 0);
  const auto root = [&](const GroundPoint& point) {
    std::uint32_t island = cuts_.pieces[point.polygon].island;
    while (regions_[island] != island) island = regions_[island] = regions_[regions_[island]];
    return island;
  };
  std::vector<Link>& links = cuts_.mesh.data_to_cut().links;
  links.clear();
  for (const Link& link : cuts_.whole.links()) {
    const Link moved{from_whole(link.from), from_whole(link.to)};
    if (is_blocked(moved.from) || is_blocked(moved.to)) continue;
    links.push_back(moved);
    const auto [lower, higher] = std::minmax({root(moved.from), root(moved.to)});
    regions_[higher] = lower;
  }
  std::ranges::stable_sort(links, {}, [](const Link& link) { return link.from.polygon; });
  for (std::uint32_t& region : regions_) region = regions_[region];
}

bool BlockedMesh::has_room_to_stand(std::uint32_t piece) const {
  std::vector<std::uint32_t> reached{piece};
  const auto reach = [&](std::uint32_t next) {
    if (next != kNoPolygon && std::ranges::count(reached, next) == 0) reached.push_back(next);
  };
  float room_m2 = 0;
  for (std::size_t at = 0; at < reached.size() && room_m2 < kRoomToStandM2; ++at) {
    const std::span<const Edge> sides = mesh().edges(reached[at]);
    for (std::size_t corner = 2; corner < sides.size(); ++corner) {
      const glm::vec2 apex = sides[0].start;
      room_m2 += xz_cross(sides[corner - 1].start - apex, sides[corner].start - apex) / 2;
    }
    for (const Edge& edge : sides) reach(edge.neighbour);
    for (const Link& link : mesh().links_from(reached[at])) reach(link.to.polygon);
  }
  return room_m2 >= kRoomToStandM2;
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
    const std::span<const Edge> sides = mesh().edges(frontier.pop());
    work += 2;
    const Edge* edge = &sides.back();
    for (const Edge& next : sides) {
      const std::uint32_t across = edge->neighbour;
      const glm::vec2 point = nearest_on_segment(edge->start, next.start, origin);
      const float distance_m = xz_length(point - origin);
      edge = &next;
      if (across == kNoPolygon || distance_m >= within_m) continue;
      if (cuts_.pieces[across].blocked) {
        if (seen.insert(across).second) frontier.push(distance_m, across);
        continue;
      }
      if (in_region && region_of(across) != *in_region) continue;
      const std::pair rank(!in_region && !has_room_to_stand(across), distance_m);
      if (rank >= best_rank) continue;
      best = just_inside(mesh(), across, point);
      best_rank = rank;
    }
  }
  return best;
}

std::optional<GroundPoint> BlockedMesh::shift_goal(const GroundPoint& goal, float within_m,
                                                   std::uint32_t in_region,
                                                   std::uint32_t& work) const {
  // A goal this near to the line belongs to both sides.
  constexpr float kOnLineM = 0.05F;
  constexpr float kSameFloorM = 1;
  const std::optional<GroundPoint> out = way_out(goal, within_m, in_region, work);
  const auto lies_between = [&](const Block& block) {
    const float goal_m = xz_cross(block.axis, xz(goal.position - block.centre));
    return block.half_m.y == 0 && std::abs(goal_m) > kOnLineM &&
           std::abs(goal.position.y - block.centre.y) < kSameFloorM &&
           goal_m * xz_cross(block.axis, xz(out->position - block.centre)) < 0 &&
           block.grown(kOnLineM).meets(xz(goal.position), xz(out->position));
  };
  return out && std::ranges::none_of(given_, lies_between) ? out : std::nullopt;
}

void BlockedMesh::find_near(glm::vec2 low, glm::vec2 high, std::vector<Block>& near,
                            std::size_t first) const {
  near.clear();
  for (std::size_t at = first; at < boxes_.size(); ++at) {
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
  return is_blocked(to) || !mesh().can_walk_straight(from_whole(whole_from), to);
}

bool BlockedMesh::forbids(const GroundPoint& from, const GroundPoint& to) const {
  if (is_blocked(to)) return !is_blocked(from);
  return !mesh().can_walk_straight(from, to) &&
         std::ranges::any_of(blocks_, [&](const Block& block) {
           return block.grown(-kBlockMarginM).meets(xz(from.position), xz(to.position));
         });
}

}  // namespace townsfolk::nav
