// Ear clipping. tinyobjloader cuts every quad along its shorter diagonal, even one outside the
// quad.
#include "server/nav/level/formats/faces.h"

#include <glm/geometric.hpp>

namespace townsfolk::nav {
namespace {

class FaceOutline {
 public:
  FaceOutline(const std::vector<glm::vec3>& vertices, std::vector<int> corners)
      : vertices_(vertices), corners_(std::move(corners)) {
    for (std::size_t at = 2; at < size(); ++at) {
      normal_ += glm::cross(point(at - 1) - point(0), point(at) - point(0));
    }
  }

  std::size_t size() const { return corners_.size(); }

  // Returns a corner that can be cut off. An outline that has no area or crosses itself may have
  // none, and then any corner will do.
  std::size_t find_ear() const {
    const bool cuts_from_0_to_2 =
        size() != 4 || glm::distance(point(0), point(2)) < glm::distance(point(1), point(3));
    const std::size_t first = cuts_from_0_to_2 ? 1 : 0;
    for (std::size_t at = first; at < first + size() && size() > 3; ++at) {
      if (is_ear(at)) return at % size();
    }
    return first;
  }

  std::array<int, 3> cut_off(std::size_t at) {
    const std::array triangle{corners_[(at + size() - 1) % size()], corners_[at],
                              corners_[(at + 1) % size()]};
    corners_.erase(corners_.begin() + static_cast<std::ptrdiff_t>(at));
    return triangle;
  }

 private:
  glm::dvec3 point(std::size_t at) const { return vertices_[corners_[at % size()]]; }
  double turn(glm::dvec3 a, glm::dvec3 b, glm::dvec3 c) const {
    return glm::dot(glm::cross(b - a, c - a), normal_);
  }

  bool is_ear(std::size_t at) const {
    const glm::dvec3 a = point(at + size() - 1);
    const glm::dvec3 b = point(at);
    const glm::dvec3 c = point(at + 1);
    // A corner that is given twice is cut off as a triangle with no area.
    if (a == b || b == c) return true;
    if (turn(a, b, c) <= 0) return false;
    for (std::size_t other = at + 2; other + 1 < at + size(); ++other) {
      const glm::dvec3 p = point(other);
      // An outline that goes in to a hole and out again passes two corners twice.
      if (p == a || p == b || p == c) continue;
      if (turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0) return false;
    }
    return true;
  }

  const std::vector<glm::vec3>& vertices_;
  std::vector<int> corners_;
  glm::dvec3 normal_{0};
};

}  // namespace

void add_face(Scene& scene, std::vector<int> corners) {
  FaceOutline outline(scene.vertices, std::move(corners));
  while (outline.size() >= 3) scene.triangles.push_back(outline.cut_off(outline.find_ear()));
}

AreaId area_of_material(std::string_view name, Areas& areas) {
  const std::size_t dot = name.find_last_not_of("0123456789");
  const bool is_copy = dot != std::string_view::npos && name[dot] == '.';
  const std::optional<AreaId> of_original = areas.find(is_copy ? name.substr(0, dot) : name);
  return areas.find(name).value_or(of_original.value_or(kPlainArea));
}

}  // namespace townsfolk::nav
