#include "server/nav/route/near_search.h"

#include <ranges>

namespace townsfolk::nav {
namespace {

// Returns the length of the shortest path from a root to the goal that touches the segment from
// `right` to `left`.
float distance_through_m(glm::vec2 root, glm::vec2 right, glm::vec2 left, glm::vec2 goal) {
  const glm::vec2 span = left - right;
  const float behind = xz_cross(span, goal - right);
  if (behind > 0) goal += glm::vec2(span.y, -span.x) * (2 * behind / xz_dot(span, span));
  if (xz_cross(right - root, goal - root) < 0) {
    return xz_length(right - root) + xz_length(goal - right);
  }
  if (xz_cross(left - root, goal - root) > 0) {
    return xz_length(left - root) + xz_length(goal - left);
  }
  return xz_length(goal - root);
}

}  // namespace

bool NearSearch::extend(const Mesh& mesh, glm::vec2 from, const GroundPoint& to, float limit_m,
                        int views_max, Corridor& corridor, std::uint32_t& work) {
  if (corridor.last_polygon() == to.polygon) return true;
  mesh_ = &mesh.data();
  goal_ = to;
  limit_m_ = limit_m;
  views_.clear();
  frontier_.clear();
  turns_.fill({{0, 0}, kUnreached});
  look_around({from, 0}, corridor.last_polygon(), kNoNode);

  for (int step = 0; step < views_max && !frontier_.empty(); ++step) {
    work += 3;
    const std::uint32_t index = frontier_.pop();
    if (mesh_->edges[views_[index].crossing.start].neighbour != to.polygon) {
      look_through(index);
      continue;
    }
    way_back_.clear();
    for (std::uint32_t at = index; at != kNoNode; at = views_[at].parent) way_back_.push_back(at);
    for (const std::uint32_t at : std::views::reverse(way_back_)) {
      const Crossing crossing = views_[at].crossing;
      corridor.cross(crossing, mesh_->edges[crossing.start].neighbour);
    }
    return true;
  }
  return false;
}

template <typename Visit>
void NearSearch::for_each_way_on(std::uint32_t polygon, std::uint32_t parent, Visit&& visit) const {
  const std::uint32_t came_from = parent == kNoNode ? kNoPolygon : views_[parent].polygon;
  const std::uint32_t end = mesh_->first_edge[polygon + 1];
  for (std::uint32_t edge = end - 1, next = mesh_->first_edge[polygon]; next < end; edge = next++) {
    const Edge& side = mesh_->edges[edge];
    if (!side.is_wall() && side.neighbour != came_from) {
      visit(Crossing{edge, next}, side.start, mesh_->edges[next].start);
    }
  }
}

void NearSearch::look_around(Root root, std::uint32_t polygon, std::uint32_t parent) {
  for_each_way_on(polygon, parent, [&](Crossing crossing, glm::vec2 right, glm::vec2 left) {
    add({root, right, left, crossing, polygon, parent});
  });
}

void NearSearch::look_through(std::uint32_t index) {
  const View view = views_[index];
  const Edge& portal = mesh_->edges[view.crossing.start];
  const std::uint32_t polygon = portal.neighbour;
  const glm::vec2 eye = view.root.point;
  const glm::vec2 right_ray = view.right - eye;
  const glm::vec2 left_ray = view.left - eye;
  if (xz_cross(right_ray, left_ray) < 1e-4F) {
    // Seen edge on: step up to the portal, and from there the whole polygon is in view.
    const glm::vec2 step = nearest_on_segment(view.right, view.left, eye);
    if (const auto root = turn_at(view.root, step)) look_around(*root, polygon, index);
    return;
  }

  // The area that the view's ends hide is reached by turning at those ends, if they are corners of
  // the mesh.
  std::optional<Root> right_turn;
  std::optional<Root> left_turn;
  if (view.right == portal.start) right_turn = turn_at(view.root, view.right);
  if (view.left == mesh_->edges[view.crossing.end].start) left_turn = turn_at(view.root, view.left);

  for_each_way_on(polygon, index, [&](Crossing crossing, glm::vec2 start, glm::vec2 end) {
    const auto cut = [&](float at_start, float at_end) {
      return start + (end - start) * (at_start / (at_start - at_end));
    };
    const auto offer = [&](const std::optional<Root>& root, glm::vec2 right, glm::vec2 left) {
      if (root && right != left) add({*root, right, left, crossing, polygon, index});
    };
    const float start_inside_right = xz_cross(right_ray, start - eye);
    const float end_inside_right = xz_cross(right_ray, end - eye);
    const float start_inside_left = xz_cross(start - eye, left_ray);
    const float end_inside_left = xz_cross(end - eye, left_ray);
    if (end_inside_right <= 0) return offer(right_turn, start, end);
    if (start_inside_left <= 0) return offer(left_turn, start, end);
    const glm::vec2 right =
        start_inside_right < 0 ? cut(start_inside_right, end_inside_right) : start;
    const glm::vec2 left = end_inside_left < 0 ? cut(start_inside_left, end_inside_left) : end;
    offer(right_turn, start, right);
    offer(view.root, right, left);
    offer(left_turn, left, end);
  });
}

std::optional<NearSearch::Root> NearSearch::turn_at(const Root& root, glm::vec2 corner) {
  const Root turn{corner, root.distance_m + xz_length(corner - root.point)};
  Root& known = turns_[scramble(std::bit_cast<std::uint64_t>(corner)) % turns_.size()];
  if (known.point == corner && known.distance_m + 1e-3F < turn.distance_m) return std::nullopt;
  known = turn;
  return turn;
}

void NearSearch::add(const View& view) {
  const float estimate_m = view.root.distance_m + distance_through_m(view.root.point, view.right,
                                                                     view.left, xz(goal_.position));
  if (!(estimate_m < limit_m_)) return;
  frontier_.push(estimate_m, views_.size());
  views_.push_back(view);
}

}  // namespace townsfolk::nav
