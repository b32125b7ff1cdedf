// Cuts rectangles into triangles by clipping ears, the shortest diagonal first. The order decides
// the polygons, and with them where a saved town's scattered places are, so it must not change.
#include <ranges>

#include "server/nav/level/bake/rectangles.h"

namespace townsfolk::nav {
namespace {

// A rectangle's outline is convex, so only its few real corners can be ears. That keeps the work
// linear, however many vertices lie on its sides.
class EarClipper {
 public:
  explicit EarClipper(const Rectangles& cut) : cut_(cut) {
    for (std::size_t z = 0; z < cut.corners_on.size(); ++z) {
      first_point_.push_back(points_.size());
      for (const int x : cut.corners_on[z]) points_.push_back({cut.x_lines[x], cut.z_lines[z]});
    }
  }

  const std::vector<Exact>& points() const { return points_; }

  // Appends three points for each triangle.
  void clip(const Rectangles::Box& box, std::vector<std::uint32_t>& corners) {
    trace_outline(box);
    const auto add = [&](int middle) {
      const Vertex& own = ring_[middle];
      corners.insert(corners.end(), {ring_[own.next].point, own.point, ring_[own.previous].point});
    };
    ears_.clear();
    for (int vertex = 0; vertex < std::ssize(ring_); ++vertex) review(vertex);
    int first = 0;
    for (std::size_t left = ring_.size(); left > 3; --left) {
      const int ear = std::ranges::min(ears_, {}, [&](int vertex) {
        const Vertex& own = ring_[vertex];
        const glm::ivec2 diagonal = ring_[own.next].at - ring_[own.previous].at;
        return std::pair(diagonal.x * diagonal.x + diagonal.y * diagonal.y, own.previous);
      });
      add(ear);
      const Vertex gone = ring_[ear];
      ring_[gone.previous].next = gone.next;
      ring_[gone.next].previous = gone.previous;
      if (ear == first) first = gone.next;
      std::erase(ears_, ear);
      review(gone.previous);
      review(gone.next);
    }
    add(ring_[first].next);
  }

 private:
  struct Vertex {
    // Indices of the lines.
    glm::ivec2 at;
    std::uint32_t point;
    int previous;
    int next;
  };

  // The outline has a vertex wherever a neighbouring box has a corner.
  void trace_outline(const Rectangles::Box& box) {
    const auto along = [&](int line) {
      const std::vector<int>& all = cut_.corners_on[line];
      return std::span(std::ranges::lower_bound(all, box.left),
                       std::ranges::upper_bound(all, box.right));
    };
    const auto beside = [&](int line) {
      const std::vector<int>& all = cut_.corners_on_x[line];
      return std::span(std::ranges::upper_bound(all, box.low),
                       std::ranges::lower_bound(all, box.high));
    };
    const auto add = [&](int x, int z) {
      const std::vector<int>& all = cut_.corners_on[z];
      const auto index = static_cast<std::uint32_t>(std::ranges::lower_bound(all, x) - all.begin());
      const auto own = static_cast<int>(ring_.size());
      ring_.push_back({{x, z}, first_point_[z] + index, own - 1, own + 1});
    };
    ring_.clear();
    for (const int x : along(box.high)) add(x, box.high);
    for (const int z : std::views::reverse(beside(box.right))) add(box.right, z);
    for (const int x : std::views::reverse(along(box.low))) add(x, box.low);
    for (const int z : beside(box.left)) add(box.left, z);
    ring_.front().previous = static_cast<int>(ring_.size()) - 1;
    ring_.back().next = 0;
  }

  // A vertex is an ear if some area lies on both sides of the diagonal that cuts it off.
  void review(int vertex) {
    const Vertex& from = ring_[ring_[vertex].previous];
    const glm::ivec2 diagonal = ring_[ring_[vertex].next].at - from.at;
    const auto is_aside = [&](int other) {
      const glm::ivec2 offset = ring_[other].at - from.at;
      return diagonal.x * offset.y != diagonal.y * offset.x;
    };
    std::erase(ears_, vertex);
    if (is_aside(vertex) && is_aside(from.previous)) ears_.push_back(vertex);
  }

  const Rectangles& cut_;
  std::vector<Exact> points_;
  // By z line.
  std::vector<std::uint32_t> first_point_;
  std::vector<Vertex> ring_;
  std::vector<int> ears_;
};

}  // namespace

Triangulation triangulate(const Rectangles& cut, std::span<const float> area_costs) {
  EarClipper clipper(cut);
  std::vector<std::uint32_t> corners;
  std::vector<float> costs;
  // Each point is on two outlines at most, unless areas meet there.
  corners.reserve(6 * clipper.points().size());
  for (const Rectangles::Box& box : cut.boxes) {
    clipper.clip(box, corners);
    costs.resize(corners.size() / 3, area_costs[box.area]);
  }
  return {clipper.points(), corners, std::move(costs)};
}

}  // namespace townsfolk::nav
