#include "server/nav/crowd/lanes.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <optional>

#include "server/nav/blocks/blocked_mesh.h"

namespace townsfolk::nav {
namespace {

// Ground that is wider than this is not a road. There, the lanes lie in a strip along its edge.
constexpr float kRoadWidthMaxM = 16;
constexpr float kEdgeStripM = 3;
constexpr float kVergeM = 0.3F;
// A walker moves at most this far sideways for each metre, when it joins or leaves its lane.
constexpr float kLaneChangeSlope = 0.7F;
// A long leg gets a point in the lane near each end. These set where such a point is tried.
constexpr float kLanePointStepM = 4;
constexpr int kLanePointTries = 4;
// A leg in a lane may cost this much more than its length on the road, in metres.
constexpr float kOffRoadM = 0.3F;

// A run is a part of a route that stays on ground of one cost. Its two ends are not moved.
class LaneRun {
 public:
  LaneRun(const Mesh& mesh, float lane, std::span<const Corner> corners, Route& route)
      : mesh_(mesh),
        lane_(lane),
        cost_(corners.back().ground_cost),
        corners_(corners),
        route_(route) {
    for (std::size_t end = 1; end < corners.size(); ++end) length_m_ += xz_length(leg(end));
  }

  // Appends all corners but the first to the route. The route's last corner always has a straight
  // way to the next corner of the run.
  void append() {
    for (std::size_t end = 1; end < corners_.size(); ++end) {
      const float leg_m = xz_length(leg(end));
      const auto first = point_on_leg(end, 0, kLanePointStepM);
      const auto last = point_on_leg(end, leg_m, -kLanePointStepM);
      if (first) try_append(*first, corners_[end].point);
      if (last) try_append(*last, corners_[end].point);
      walked_m_ += leg_m;
      if (end + 1 == corners_.size() || !append_moved_corner(end)) {
        route_.corners.push_back(corners_[end]);
      }
    }
  }

 private:
  // The way from a point of the route to the lane, as a distance to the left.
  struct Shift {
    float left_m;
    bool is_on_road;
  };

  glm::vec2 leg(std::size_t end) const {
    return xz(corners_[end].point.position - corners_[end - 1].point.position);
  }
  static glm::vec2 left_of_way(glm::vec2 way) {
    return glm::vec2(-way.y, way.x) / std::max(xz_length(way), 1e-6F);
  }
  float shift_max_m(float walked_m) const {
    return kLaneChangeSlope * std::min(walked_m, length_m_ - walked_m);
  }

  std::optional<Shift> shift_at(const GroundPoint& point, glm::vec2 left) {
    const glm::vec2 at = xz(point.position);
    const CostedTrace to_left = mesh_.trace_cost(point, at + left * kRoadWidthMaxM, cost_);
    const CostedTrace to_right = mesh_.trace_cost(point, at - left * kRoadWidthMaxM, cost_);
    route_.work += 2 + to_left.walk.polygons_crossed + to_right.walk.polygons_crossed;
    float left_m = xz_length(xz(to_left.walk.end.position) - at);
    float right_m = xz_length(xz(to_right.walk.end.position) - at);
    if (!to_left.met_costly_ground && !to_right.met_costly_ground) return std::nullopt;
    const bool is_on_road = left_m + right_m < kRoadWidthMaxM - kVergeM;
    if (!is_on_road) {
      if (std::min(left_m, right_m) > kVergeM) return std::nullopt;
      left_m = std::min(left_m, kEdgeStripM);
      right_m = std::min(right_m, kEdgeStripM);
    }
    const float usable_m = std::max(left_m + right_m - 2 * kVergeM, 0.0F);
    return Shift{(left_m - right_m) / 2 + (lane_ - kMiddleLane) * usable_m, is_on_road};
  }

  GroundPoint shifted(const GroundPoint& point, glm::vec2 offset) const {
    return mesh_.trace(point, xz(point.position) + offset).end;
  }

  // Looks for a point in the lane, in steps from one end of a leg. A side road is passed over.
  std::optional<GroundPoint> point_on_leg(std::size_t end, float from_m, float step_m) {
    const GroundPoint& start = corners_[end - 1].point;
    const float leg_m = xz_length(leg(end));
    const glm::vec2 left = left_of_way(leg(end));
    std::optional<GroundPoint> best;
    for (int tries = 1; tries <= kLanePointTries && 2 * tries * kLanePointStepM < leg_m; ++tries) {
      const float along_m = from_m + step_m * tries;
      const GroundPoint point = shifted(start, leg(end) * (along_m / leg_m));
      const std::optional<Shift> shift = shift_at(point, left);
      if (!shift || (best && !shift->is_on_road)) continue;
      const float most_m = shift_max_m(walked_m_ + along_m);
      best = shifted(point, left * std::clamp(shift->left_m, -most_m, most_m));
      if (shift->is_on_road && std::abs(shift->left_m) <= most_m) break;
    }
    return best;
  }

  bool append_moved_corner(std::size_t at) {
    const glm::vec2 sum = left_of_way(leg(at)) + left_of_way(leg(at + 1));
    const glm::vec2 left = sum / std::max(xz_length(sum), 1e-6F);
    const std::optional<Shift> shift = shift_at(corners_[at].point, left);
    if (!shift) return false;
    const float most_m = shift_max_m(walked_m_);
    const glm::vec2 offset = left * std::clamp(shift->left_m, -most_m, most_m);
    return try_append(shifted(corners_[at].point, offset), corners_[at + 1].point) ||
           try_append(shifted(corners_[at].point, offset / 2.0F), corners_[at + 1].point);
  }

  // Appends a point if the way to it stays on the road, and a straight way leads on to `next`.
  bool try_append(const GroundPoint& point, const GroundPoint& next) {
    const GroundPoint& from = route_.corners.back().point;
    const CostedTrace way = mesh_.trace_cost(from, xz(point.position));
    route_.work += 2 * (1 + way.walk.polygons_crossed);
    const float cost_max = cost_ * (xz_length(xz(point.position - from.position)) + kOffRoadM);
    if (!mesh_.arrives(way.walk, point) || way.cost > cost_max) return false;
    if (!mesh_.can_walk_straight(point, next)) return false;
    route_.corners.push_back({point, false, cost_});
    return true;
  }

  const Mesh& mesh_;
  float lane_;
  float cost_;
  std::span<const Corner> corners_;
  Route& route_;
  float length_m_ = 0;
  float walked_m_ = 0;
};

}  // namespace

float personal_lane(std::uint64_t seed, std::uint32_t id) {
  return Random(seed, id, purpose("lane")).unit();
}

void keep_to_lane(const Mesh& whole, float lane, Route& route, const BlockedMesh* blocks) {
  if (!whole.has_costs() || !route.found) return;
  absl::InlinedVector<Corner, 32> taut(route.corners.begin(), route.corners.end());
  if (blocks != nullptr) {
    for (Corner& corner : taut) corner.point = blocks->from_whole(corner.point);
  }
  const Mesh& mesh = blocks != nullptr ? blocks->mesh() : whole;
  route.corners.assign(1, taut.front());
  for (std::size_t first = 0, last = 1; last < taut.size(); first = last++) {
    if (taut[last].by_link) {
      route.corners.push_back(taut[last]);
      continue;
    }
    while (last + 1 < taut.size() && !taut[last + 1].by_link &&
           taut[last + 1].ground_cost == taut[last].ground_cost) {
      ++last;
    }
    LaneRun(mesh, lane, std::span(taut).subspan(first, last - first + 1), route).append();
  }
  if (blocks != nullptr) {
    for (Corner& corner : route.corners) corner.point = blocks->to_whole(corner.point);
  }
  measure(route);
}

}  // namespace townsfolk::nav
