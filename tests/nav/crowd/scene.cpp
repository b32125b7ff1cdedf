#include "tests/nav/crowd/scene.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <iostream>

namespace townsfolk::nav::scenes {
namespace {

void paint_area(Grid& grid, Area area, bool open) {
  for (int z = area.z; z < std::min(area.z + area.depth, grid.rows); ++z) {
    for (int x = area.x; x < std::min(area.x + area.width, grid.columns); ++x) {
      grid.open[z * grid.columns + x] = open;
    }
  }
}

}  // namespace

Grid grid_of(std::initializer_list<Area> open, std::initializer_list<Area> blocked) {
  Grid grid;
  for (const Area area : open) {
    grid.columns = std::max(grid.columns, area.x + area.width);
    grid.rows = std::max(grid.rows, area.z + area.depth);
  }
  grid.open.resize(static_cast<std::size_t>(grid.columns) * grid.rows);
  for (const Area area : open) paint_area(grid, area, true);
  for (const Area area : blocked) paint_area(grid, area, false);
  return grid;
}

Grid small_town(int side, std::uint64_t seed) {
  Grid grid = grid_of({{0, 0, side, side}});
  Random random(seed, 0, purpose("town"));
  const auto up_to = [&](int most) { return static_cast<int>(random.below(most + 1)); };
  for (int z = 3; z < side - 16; z += 20) {
    for (int x = 3; x < side - 16; x += 20) {
      paint_area(grid, {x + up_to(3), z + up_to(3), 10 + up_to(4), 10 + up_to(4)}, false);
    }
  }
  return grid;
}

MeshData two_floors() {
  MeshData data;
  const auto add_polygon = [&](std::initializer_list<Edge> edges) {
    data.edges.insert(data.edges.end(), edges);
    data.first_edge.push_back(data.edges.size());
  };
  constexpr std::uint32_t kWall = kNoPolygon;
  add_polygon({{{0, 0}, 0, kWall},
               {{20, 0}, 0, 1},
               {{20, 1}, 0, kWall},
               {{20, 2}, 0, kWall},
               {{0, 2}, 0, kWall}});
  add_polygon({{{20, 0}, 0, kWall}, {{26, 0}, 1.5F, 2}, {{26, 1}, 1.5F, kWall}, {{20, 1}, 0, 0}});
  add_polygon({{{26, 0}, 1.5F, kWall},
               {{28, 0}, 1.5F, kWall},
               {{28, 2.5F}, 1.5F, kWall},
               {{26, 2.5F}, 1.5F, 3},
               {{26, 1.5F}, 1.5F, kWall},
               {{26, 1}, 1.5F, 1}});
  add_polygon({{{20, 1.5F}, 3, kWall},
               {{26, 1.5F}, 1.5F, 2},
               {{26, 2.5F}, 1.5F, kWall},
               {{20, 2.5F}, 3, 4}});
  add_polygon({{{0, 0}, 3, kWall},
               {{20, 0}, 3, kWall},
               {{20, 1.5F}, 3, 3},
               {{20, 2.5F}, 3, kWall},
               {{0, 2.5F}, 3, kWall}});
  data.links.push_back({{{1, 3, 1}, 4}, {{1, 0, 1}, 0}});
  return data;
}

void show_figure(std::string_view what, double figure) {
  std::cout << "    " << what << ": " << figure << '\n';
}

Scene::Scene(const Grid& cells, const CrowdOptions& options)
    : grid(cells),
      mesh(bake_grid(grid, {1, 1}).value()),
      router(mesh),
      crowd(router, options),
      seed_(options.seed) {}

Scene::Scene(MeshData data) : mesh(std::move(data)), router(mesh), crowd(router) {}

GroundPoint Scene::at(glm::vec2 point) const { return mesh.nearest(point, 2).value(); }
GroundPoint Scene::on_floor(glm::vec3 point) const { return mesh.nearest(point, 1).value(); }

AgentIndex Scene::add_at(const GroundPoint& where) {
  const auto id = static_cast<std::uint32_t>(crowd.size());
  return crowd.add(id, where, personal_speed_m_s(seed_, id));
}

std::vector<AgentIndex> Scene::fill(Area area, int count) {
  const float spacing_m = std::sqrt(static_cast<float>(area.width * area.depth) / count);
  const int rows = std::max(1, static_cast<int>(std::lround(area.depth / spacing_m)));
  Random random(seed_, crowd.size(), purpose("fill"));
  const float jitter_m = std::clamp((spacing_m - 0.5F) / 2, 0.0F, 0.4F);
  std::vector<AgentIndex> added;
  for (int index = 0; index < count; ++index) {
    const int row = index % rows;
    const int column = index / rows;
    const float x = (column + 0.25F + 0.5F * (row % 2)) * area.width * rows / count;
    const float z = (row + 0.5F) * area.depth / rows;
    const float off_x = random.between(-jitter_m, jitter_m);
    added.push_back(add({area.x + x + off_x, area.z + z + random.between(-jitter_m, jitter_m)}));
  }
  return added;
}

void Scene::send(AgentIndex agent, glm::vec2 to, float arrive_m, float settle_m) {
  crowd.go(agent, {at(to), arrive_m, settle_m});
}

void Scene::watch(std::initializer_list<glm::vec2> points, float reach_m) {
  squares_.emplace();
  for (const glm::vec2 point : points) squares_->push_back({point, reach_m});
}

const CrowdStep& Scene::step() {
  const CrowdStep& result = crowd.step(players, squares_ ? WatchedGround(*squares_) : std::nullopt);
  ++ticks;
  for (AgentIndex agent = 0; agent < crowd.size(); ++agent) {
    if (crowd.velocity(agent) != glm::vec3(0)) check_move(agent);
  }
  for (const AgentIndex agent : result.changed) check_move(agent);
  for (const Arrival& arrival : result.arrivals) {
    arrivals += arrival.reached;
    if (leave_on_arrival) crowd.set_present(arrival.agent, false);
  }
  return result;
}

void Scene::check_move(AgentIndex agent) {
  if (grid.open.empty()) return;
  const glm::vec3 point = crowd.coordinates(agent);
  for (int z = std::lround(point.z) - 1, last = z + 1; z <= last; ++z) {
    for (int x = std::lround(point.x) - 1, end = x + 2; x < end; ++x) {
      if (grid.is_open(x, z)) continue;
      const glm::vec2 nearest(std::clamp<float>(point.x, x, x + 1),
                              std::clamp<float>(point.z, z, z + 1));
      wall_gap_m = std::min(wall_gap_m, xz_length(nearest - xz(point)));
    }
  }
}

float Scene::run(float limit_s, const std::function<void()>& each_step) {
  const float start_s = seconds();
  do {
    step();
    if (each_step) each_step();
  } while (crowd.counters().walking + crowd.counters().awaiting_route > 0 &&
           seconds() - start_s < limit_s);
  return seconds() - start_s;
}

void Scene::run_for(float seconds, const std::function<void()>& each_step) {
  for (long left = std::lround(seconds / kStepS); left > 0; --left) {
    step();
    if (each_step) each_step();
  }
}

int Scene::count_closer_than(float distance_m) const {
  std::vector<glm::vec3> points;
  for (AgentIndex agent = 0; agent < crowd.size(); ++agent) {
    if (crowd.state(agent) != MoveState::kAbsent) points.push_back(crowd.position(agent).position);
  }
  std::ranges::sort(points, {}, [](glm::vec3 point) { return point.x; });
  std::vector<char> close(points.size());
  for (std::size_t a = 0; a < points.size(); ++a) {
    for (std::size_t b = a + 1; b < points.size() && points[b].x - points[a].x < distance_m; ++b) {
      if (distance_between(points[a], points[b]) < distance_m) close[a] = close[b] = 1;
    }
  }
  return std::ranges::count(close, 1);
}

std::uint64_t Scene::hash() {
  StateStream writer;
  for (AgentIndex agent = 0; agent < crowd.size(); ++agent) crowd.serialize(agent, writer);
  crowd.serialize_shared(writer);
  return hash_bytes(writer.bytes(), 0);
}

}  // namespace townsfolk::nav::scenes
