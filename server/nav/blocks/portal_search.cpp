#include "server/nav/blocks/portal_search.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace townsfolk::nav {
namespace {

// The heuristic's weight. It avoids most of the search, and makes routes only slightly longer.
constexpr float kGoalWeight = 1.25F;

// The point of a portal that makes the walk from `from` to `goal` shortest.
glm::vec2 best_crossing(glm::vec2 start, glm::vec2 end, glm::vec2 from, glm::vec2 goal) {
  const glm::vec2 span = end - start;
  const float from_off = std::abs(xz_cross(span, from - start));
  const float both_off = from_off + std::abs(xz_cross(span, goal - start));
  const float share = both_off > 0 ? from_off / both_off : 0;
  return nearest_on_segment(start, end, from + (goal - from) * share);
}

}  // namespace

Search PortalSearch::run(const Mesh& mesh, const GroundPoint& from, const GroundPoint& to,
                         float limit_m, std::uint32_t work_max, Corridor& corridor,
                         std::uint32_t& work) {
  mesh_ = &mesh;
  goal_ = to;
  limit_m_ = limit_m;
  labels_.restart(mesh.data().edges.size() + mesh.links().size());
  frontier_.clear();
  visits_.assign(1, {{}, from.polygon, xz(from.position), 0, kNoNode});
  for (std::uint32_t index = 0; visits_[index].into != to.polygon;) {
    expand(index);
    work += 1 + mesh.edges(visits_[index].into).size() / 4;
    if (work > work_max) return Search::kOutOfWork;
    do {
      if (frontier_.empty()) return Search::kNoWay;
      index = frontier_.pop();
    } while (labels_[label_of(visits_[index].crossing)].parent != index);
    labels_.improve(label_of(visits_[index].crossing), -1, kNoNode);
    if (visits_[index].into == to.polygon) {
      build_corridor(index, corridor);
      return Search::kFound;
    }
  }
  corridor.restart(from.polygon);
  return Search::kFound;
}

std::uint32_t PortalSearch::label_of(Crossing crossing) const {
  return crossing.start + (crossing.is_link() ? mesh_->data().edges.size() : 0);
}

void PortalSearch::offer(const Visit& visit) {
  const float left_m = xz_length(xz(goal_.position) - visit.point);
  // Two visits cross a portal at different points, so the distance walked cannot compare them.
  const float through_m = visit.walked_m + left_m;
  if (through_m > limit_m_) return;
  if (!labels_.improve(label_of(visit.crossing), through_m, visits_.size())) return;
  frontier_.push(visit.walked_m + kGoalWeight * left_m, visits_.size());
  visits_.push_back(visit);
}

void PortalSearch::expand(std::uint32_t index) {
  const Visit here = visits_[index];
  const MeshData& data = mesh_->data();
  const bool walked_in = here.parent != kNoNode && !here.crossing.is_link();
  const std::uint32_t came_from = walked_in ? visits_[here.parent].into : kNoPolygon;
  const std::uint32_t end = data.first_edge[here.into + 1];
  for (std::uint32_t edge = end - 1, next = data.first_edge[here.into]; next < end; edge = next++) {
    const Edge& side = data.edges[edge];
    if (side.is_wall() || side.neighbour == came_from || labels_[edge].distance_m < 0) continue;
    const glm::vec2 point =
        best_crossing(side.start, data.edges[next].start, here.point, xz(goal_.position));
    const float walked_m = here.walked_m + xz_length(point - here.point);
    offer({{edge, next}, side.neighbour, point, walked_m, index});
  }
  for (const Link& link : mesh_->links_from(here.into)) {
    const auto number = static_cast<std::uint32_t>(&link - mesh_->links().data());
    const float walked_m = here.walked_m + xz_length(xz(link.from.position) - here.point) +
                           distance_between(link.from.position, link.to.position);
    offer({{number, Crossing::kLink}, link.to.polygon, xz(link.to.position), walked_m, index});
  }
}

void PortalSearch::build_corridor(std::uint32_t last, Corridor& corridor) {
  // A polygon is convex, so a path that returns to one takes a shortcut there. Visits are numbered
  // in path order, and the labels now hold each polygon's first visit.
  labels_.restart(mesh_->polygon_count());
  for (std::uint32_t at = last; at != kNoNode; at = visits_[at].parent) {
    labels_.improve(visits_[at].into, static_cast<float>(at), at);
  }
  way_back_.clear();
  for (std::uint32_t at = last; at != 0; at = labels_[visits_[visits_[at].parent].into].parent) {
    way_back_.push_back(at);
  }
  corridor.restart(visits_[0].into);
  for (const std::uint32_t at : std::views::reverse(way_back_)) {
    corridor.cross(visits_[at].crossing, visits_[at].into);
  }
}

}  // namespace townsfolk::nav
