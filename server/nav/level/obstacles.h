#pragma once

#include <vector>

#include "server/nav/level/box_tree.h"

namespace townsfolk::nav {

// A level's faces, for testing what they hide. Each face blocks from both sides. Any number of
// threads may query them.
class Obstacles {
 public:
  Obstacles(std::vector<Triangle> faces, float headroom_m);

  // The height of a person's eyes. It is less than the headroom.
  float eye_height_m() const { return eye_height_m_; }
  // Whether two bodies at these points see each other, with their eyes at this height above them.
  bool can_see(glm::vec3 from, glm::vec3 to, float eye_height_m) const;

 private:
  bool blocks(glm::vec3 from, glm::vec3 to) const;
  glm::vec3 eyes_above(glm::vec3 point, float height_m) const;

  std::vector<Triangle> faces_;
  BoxTree tree_;
  float eye_height_m_;
};

}  // namespace townsfolk::nav
