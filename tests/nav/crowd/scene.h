#pragma once

#include <functional>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "server/nav/crowd/crowd.h"
#include "server/nav/level/grid.h"

namespace townsfolk::nav::scenes {

// A rectangle in cells of one metre.
struct Area {
  int x, z, width, depth;
};

Grid grid_of(std::initializer_list<Area> open, std::initializer_list<Area> blocked = {});
// Blocks of houses of uneven size, with streets between.
Grid small_town(int side, std::uint64_t seed);
// Two halls of 20 m by 2 m, 3 m above each other. A ramp leads round from the east end of the
// lower to that of the upper, and a ladder leads down at the west end.
MeshData two_floors();
// Prints a figure that the docs quote.
void show_figure(std::string_view what, double figure);

// A crowd on a level, with the measurements that its tests share.
class Scene {
 public:
  explicit Scene(const Grid& cells, const CrowdOptions& options = {});
  explicit Scene(MeshData data);

  GroundPoint at(glm::vec2 point) const;
  GroundPoint on_floor(glm::vec3 point) const;
  AgentIndex add_at(const GroundPoint& where);
  AgentIndex add(glm::vec2 where) { return add_at(at(where)); }
  // Adds `count` agents evenly over the area, a little out of line.
  std::vector<AgentIndex> fill(Area area, int count);
  void send(AgentIndex agent, glm::vec2 to, float arrive_m = 0.3F, float settle_m = 1);
  // Marks squares of this reach round the points as the only watched ground.
  void watch(std::initializer_list<glm::vec2> points, float reach_m = 16);

  const CrowdStep& step();
  // Steps until nobody walks or `limit_s` have passed, and returns the seconds taken.
  float run(float limit_s, const std::function<void()>& each_step = {});
  void run_for(float seconds, const std::function<void()>& each_step = {});

  glm::vec2 where(AgentIndex agent) const { return xz(crowd.position(agent).position); }
  float seconds() const { return static_cast<float>(ticks) * kStepS; }
  // How many of those present are nearer than this to another.
  int count_closer_than(float distance_m) const;
  std::uint64_t hash();

  const Grid grid;
  const Mesh mesh;
  const Router router;
  Crowd crowd;
  std::vector<Player> players;
  // If set, agents are removed from the level when they arrive.
  bool leave_on_arrival = false;
  int ticks = 0;
  int arrivals = 0;
  // On a grid, the nearest that any centre has been to a blocked cell.
  float wall_gap_m = 1;

 private:
  void check_move(AgentIndex agent);

  std::uint64_t seed_ = 0;
  std::optional<std::vector<WatchedSquare>> squares_;
};

}  // namespace townsfolk::nav::scenes
