#pragma once

#include <deque>
#include <optional>

#include "base/random.h"
#include "tools/sdk/cpp/client.h"

namespace townsfolk::bot {

// Walks a player along real streets with no map, by walking only where it has seen an NPC walk. It
// follows one NPC for a while, and then walks up and down its own trail until another NPC crosses
// it.
class Walker {
 public:
  // Stands here until it sees someone walk, and then jumps to that one's trail.
  explicit Walker(glm::vec3 start) { pose_.position = start; }

  void step(const client::Replica& replica, proto::Tick tick, float elapsed_s);

  const client::Pose& pose() const { return pose_; }
  // How long it has had no trail to walk on and nobody to follow.
  float stranded_s() const { return stranded_s_; }

 private:
  void follow(const client::Replica& replica, proto::Tick tick, float elapsed_s);
  void seek_leader(const client::Replica& replica, proto::Tick tick);
  void walk(float elapsed_s);

  client::Pose pose_;
  std::deque<glm::vec3> trail_;
  bool on_trail_ = false;
  // The point of the trail that it walks towards, and whether the one after is further along.
  std::size_t target_ = 0;
  bool forwards_ = true;
  std::optional<proto::NpcId> leader_;
  std::optional<proto::NpcId> last_leader_;
  float followed_s_ = 0;
  float until_seeking_s_ = 0;
  float stranded_s_ = 0;
};

// Walks a player about a square as in a dense crowd, with a turn every second or so. It takes no
// notice of walls.
class Wanderer {
 public:
  Wanderer(glm::vec3 centre, float side_m, Random random);

  void step(float elapsed_s);
  const client::Pose& pose() const { return pose_; }

 private:
  // A random point of the square, within `reach_m` of `near` along each axis.
  glm::vec3 choose_point(glm::vec3 near, float reach_m);

  glm::vec3 centre_;
  float side_m_;
  Random random_;
  client::Pose pose_;
  glm::vec3 target_;
};

}  // namespace townsfolk::bot
