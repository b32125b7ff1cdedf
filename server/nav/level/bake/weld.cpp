#include "server/nav/level/bake/weld.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <glm/common.hpp>
#include <tuple>

#include "server/nav/level/box_tree.h"
#include "server/nav/level/formats/text.h"

namespace townsfolk::nav {
namespace {

// Points this near to each other are one point.
constexpr float kWeldGapM = 0.01F;
// A point this near to an edge lies on it.
constexpr float kJunctionGapM = 0.02F;
// A thinner triangle is left out, and its neighbours are joined to each other.
constexpr float kSliverWidthM = 0.002F;
constexpr double kWeldWorkMax = 1e8;

// A triangle that is wound to the left. Side i runs from corner i to the next.
struct WeldFace {
  Triangle corners;
  float cost = 1;
  std::array<std::uint32_t, 3> neighbours{kNoPolygon, kNoPolygon, kNoPolygon};

  glm::vec3 corner(int at) const { return corners[at % 3]; }
  // The least width, seen from above. It is negative if the face is wound to the right.
  float width_m() const {
    const auto [a, b, c] = corners;
    const float longest_m =
        std::max({xz_length(xz(b - a)), xz_length(xz(c - b)), xz_length(xz(a - c)), kSliverWidthM});
    return xz_cross(xz(b - a), xz(c - a)) / longest_m;
  }
};

std::tuple<float, float, float> in_plan_order(glm::vec3 point) {
  return {point.x, point.z, point.y};
}

// Makes one point, seen from above, of all points in squares of kWeldGapM that touch each other.
// Measuring from a group's first point would part two copies of a vertex at the group's rim.
class PointSnapper {
 public:
  explicit PointSnapper(const std::vector<glm::vec3>& points) {
    for (const glm::vec3 point : points) groups_.try_emplace(square_of(point));
  }

  // Needs one of the constructor's points.
  glm::vec3 snap(glm::vec3 point) {
    const std::optional<glm::vec2>& group = groups_.at(square_of(point));
    if (!group) start_group(point);
    return {group->x, point.y, group->y};
  }

 private:
  using Square = std::pair<int, int>;

  static Square square_of(glm::vec3 point) {
    const glm::ivec2 square = glm::floor(xz(point) / kWeldGapM);
    return {square.x, square.y};
  }

  void start_group(glm::vec3 point) {
    for (std::vector<Square> pending{square_of(point)}; !pending.empty();) {
      const auto [x, z] = pending.back();
      pending.pop_back();
      for (int near = 0; near < 9; ++near) {
        const auto found = groups_.find(Square(x + near % 3 - 1, z + near / 3 - 1));
        if (found == groups_.end() || found->second) continue;
        found->second = xz(point);
        pending.push_back(found->first);
      }
    }
  }

  absl::flat_hash_map<Square, std::optional<glm::vec2>> groups_;
};

// Leaves out faces that are blocked, upright, too thin or given twice.
std::vector<WeldFace> snapped_faces(const Scene& scene) {
  PointSnapper snapper(scene.vertices);
  absl::flat_hash_set<std::array<std::tuple<float, float, float>, 3>> seen;
  std::vector<WeldFace> faces;
  for (std::size_t at = 0; at < scene.triangles.size(); ++at) {
    if (scene.area(at) == kBlockedArea) continue;
    WeldFace face{scene.corners(at), scene.area_costs[scene.area(at)]};
    auto& [a, b, c] = face.corners;
    for (glm::vec3& corner : face.corners) corner = snapper.snap(corner);
    std::ranges::sort(face.corners, {}, in_plan_order);
    if (!seen.insert({in_plan_order(a), in_plan_order(b), in_plan_order(c)}).second) continue;
    if (face.width_m() < 0) std::swap(b, c);
    if (face.width_m() >= kSliverWidthM) faces.push_back(face);
  }
  return faces;
}

// A side with its ends in a fixed order, so that sorting brings matching sides together.
struct LooseSide {
  glm::vec3 low;
  glm::vec3 high;
  bool is_reversed;
  std::uint32_t face;
  int side;

  auto order() const { return std::tuple(low.x, low.z, high.x, high.z, low.y + high.y, face); }
  bool matches(const LooseSide& other, float step_m) const {
    return is_reversed != other.is_reversed && xz(low) == xz(other.low) &&
           xz(high) == xz(other.high) && std::abs(low.y - other.low.y) <= step_m &&
           std::abs(high.y - other.high.y) <= step_m;
  }
};

std::vector<LooseSide> loose_sides(const std::vector<WeldFace>& faces) {
  std::vector<LooseSide> sides;
  for (std::uint32_t face = 0; face < faces.size(); ++face) {
    for (const int side : {0, 1, 2}) {
      if (faces[face].neighbours[side] != kNoPolygon) continue;
      const glm::vec3 start = faces[face].corner(side);
      const glm::vec3 end = faces[face].corner(side + 1);
      const bool is_reversed = in_plan_order(end) < in_plan_order(start);
      sides.push_back(
          {is_reversed ? end : start, is_reversed ? start : end, is_reversed, face, side});
    }
  }
  return sides;
}

void join_matching_sides(std::vector<WeldFace>& faces, float step_m) {
  std::vector<LooseSide> sides = loose_sides(faces);
  std::ranges::sort(sides, {}, &LooseSide::order);
  for (std::size_t at = 1; at < sides.size(); ++at) {
    const LooseSide& a = sides[at - 1];
    const LooseSide& b = sides[at];
    if (!a.matches(b, step_m)) continue;
    faces[a.face].neighbours[a.side] = b.face;
    faces[b.face].neighbours[b.side] = a.face;
    ++at;
  }
}

// Cuts faces where the end of one loose side lies in the middle of another: at T-junctions.
class JunctionCutter {
 public:
  JunctionCutter(const std::vector<WeldFace>& faces, float step_m)
      : ends_(loose_ends(faces)), tree_(ends_), step_m_(step_m) {}

  // Returns faces with no neighbours, or nothing if there are too many junctions.
  std::optional<std::vector<WeldFace>> cut(std::vector<WeldFace> pending) {
    std::vector<WeldFace> done;
    while (!pending.empty()) {
      if (work_ > kWeldWorkMax || done.size() + pending.size() > 2 * kWeldTrianglesMax) return {};
      const WeldFace face = pending.back();
      pending.pop_back();
      if (!cut_side(face, 0, pending) && !cut_side(face, 1, pending) &&
          !cut_side(face, 2, pending)) {
        done.push_back({face.corners, face.cost});
      }
    }
    std::ranges::reverse(done);
    return done;
  }

 private:
  static std::vector<Bounds> loose_ends(const std::vector<WeldFace>& faces) {
    std::vector<Bounds> ends;
    for (const LooseSide& side : loose_sides(faces)) {
      ends.insert(ends.end(), {{side.low, side.low}, {side.high, side.high}});
    }
    return ends;
  }

  bool cut_side(const WeldFace& face, int side, std::vector<WeldFace>& parts) {
    if (face.neighbours[side] != kNoPolygon) return false;
    const glm::vec3 start = face.corner(side);
    const glm::vec3 end = face.corner(side + 1);
    const glm::vec3 margin_m(kJunctionGapM, step_m_, kJunctionGapM);
    return tree_.find_along(start, end, margin_m, [&](std::uint32_t at) {
      ++work_;
      const glm::vec3 point = ends_[at].low;
      const glm::vec3 foot = glm::mix(start, end, nearest_fraction(xz(start), xz(end), xz(point)));
      const float longer_m = std::max(xz_length(xz(point - start)), xz_length(xz(point - end)));
      if (xz_length(xz(point - foot)) > kJunctionGapM || std::abs(point.y - foot.y) > step_m_ ||
          longer_m >= xz_length(xz(end - start))) {
        return false;
      }
      return cut_at(face, side, {point.x, foot.y, point.z}, parts);
    });
  }

  static bool cut_at(const WeldFace& face, int side, glm::vec3 point,
                     std::vector<WeldFace>& parts) {
    // Any neighbour will do for the new side between the parts. It only marks it as not loose.
    constexpr std::uint32_t kOtherPart = 0;
    WeldFace first = face;
    first.corners[(side + 1) % 3] = point;
    first.neighbours[(side + 1) % 3] = kOtherPart;
    WeldFace second = face;
    second.corners[side] = point;
    second.neighbours[(side + 2) % 3] = kOtherPart;
    if (first.width_m() <= 0 || second.width_m() <= 0) return false;
    parts.insert(parts.end(), {first, second});
    return true;
  }

  std::vector<Bounds> ends_;
  BoxTree tree_;
  float step_m_;
  double work_ = 0;
};

// A Mesh lists each polygon in every bucket that its box touches, with about one bucket a polygon.
double estimate_bucket_entries(const std::vector<WeldFace>& faces) {
  Bounds all = box_of(faces.front().corners);
  for (const WeldFace& face : faces) all = box_around(all, box_of(face.corners));
  const glm::dvec2 size_m = xz(all.high - all.low);
  const auto count = static_cast<double>(faces.size());
  const double bucket_m = std::max(std::sqrt(size_m.x * size_m.y / count), 0.1);
  double entries = 0;
  for (const WeldFace& face : faces) {
    const Bounds box = box_of(face.corners);
    const glm::dvec2 buckets = glm::dvec2(xz(box.high - box.low)) / bucket_m + 1.0;
    entries += buckets.x * buckets.y;
  }
  return entries;
}

MeshData data_of_faces(const std::vector<WeldFace>& faces) {
  MeshData data;
  const bool has_costs = std::ranges::any_of(faces, [](auto& face) { return face.cost != 1; });
  for (const WeldFace& face : faces) {
    for (const int side : {0, 1, 2}) {
      data.edges.push_back({xz(face.corners[side]), face.corners[side].y, face.neighbours[side]});
    }
    data.first_edge.push_back(data.edges.size());
    if (has_costs) data.costs.push_back(face.cost);
  }
  return data;
}

}  // namespace

absl::StatusOr<Mesh> weld_scene(const Scene& scene, float step_m) {
  if (scene.triangles.size() > kWeldTrianglesMax) {
    return bad_level("the navmesh has {} triangles, and the limit is {}. Simplify it",
                     scene.triangles.size(), kWeldTrianglesMax);
  }
  std::vector<WeldFace> whole = snapped_faces(scene);
  if (whole.empty()) {
    return bad_level("the navmesh has no ground. Check `up`, `scale` and what `costs` blocks");
  }
  // Sides at the same height are joined first, so that a nearby floor cannot take their place.
  join_matching_sides(whole, kWeldGapM);
  step_m = std::max(step_m, kWeldGapM);
  std::optional<std::vector<WeldFace>> faces = JunctionCutter(whole, step_m).cut(whole);
  if (!faces || estimate_bucket_entries(*faces) > kWeldWorkMax) {
    return bad_level(
        "too many of the navmesh's triangles are long and thin, or overlap. Simplify it");
  }
  join_matching_sides(*faces, kWeldGapM);
  join_matching_sides(*faces, step_m);
  return Mesh(data_of_faces(*faces));
}

}  // namespace townsfolk::nav
