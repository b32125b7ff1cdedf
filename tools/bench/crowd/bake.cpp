// How the time of a bake grows with the level's area.
#include <fstream>
#include <limits>

#include "server/nav/level/grid.h"
#include "server/nav/level/obstacles.h"
#include "server/nav/level/scene_level.h"
#include "tools/bench/harness/harness.h"
#include "tools/bench/harness/measures.h"
#include "tools/bench/harness/temporary_folder.h"
#include "tools/bench/processes/process.h"

namespace townsfolk::bench {
namespace {

// Each level is made of square plots, with one house on each.
constexpr int kPlotM = 16;

struct PlotHouse {
  PlotHouse(int column, int row) {
    Random random(column, row, purpose("house on a plot"));
    low = glm::ivec2(column, row) * kPlotM + 1;
    high = low + 6;
    for (const int axis : {0, 1}) {
      low[axis] += static_cast<int>(random.below(4));
      high[axis] += 3 + static_cast<int>(random.below(5));
    }
  }

  glm::ivec2 low{};
  glm::ivec2 high{};
};

void add_bake_quad(nav::Scene& scene, std::initializer_list<glm::vec3> corners) {
  const auto first = static_cast<int>(scene.vertices.size());
  scene.vertices.insert(scene.vertices.end(), corners);
  scene.triangles.push_back({first, first + 1, first + 2});
  scene.triangles.push_back({first, first + 2, first + 3});
}

void add_bake_floor(nav::Scene& scene, glm::vec2 low, glm::vec2 high, float y) {
  add_bake_quad(scene,
                {{low.x, y, low.y}, {low.x, y, high.y}, {high.x, y, high.y}, {high.x, y, low.y}});
}

nav::Scene scene_of_plots(glm::ivec2 plots) {
  constexpr float kHouseM = 4;
  nav::Scene scene;
  for (int plot = 0; plot < plots.x * plots.y; ++plot) {
    const glm::ivec2 place(plot % plots.x, plot / plots.x);
    const PlotHouse house(place.x, place.y);
    add_bake_floor(scene, place * kPlotM, (place + 1) * kPlotM, 0);
    add_bake_floor(scene, house.low, house.high, kHouseM);
    const std::array<glm::vec2, 4> corners{
        house.low, {house.low.x, house.high.y}, house.high, {house.high.x, house.low.y}};
    for (int side = 0; side < 4; ++side) {
      const glm::vec2 a = corners[side];
      const glm::vec2 b = corners[(side + 1) % 4];
      add_bake_quad(scene,
                    {{a.x, 0, a.y}, {b.x, 0, b.y}, {b.x, kHouseM, b.y}, {a.x, kHouseM, a.y}});
    }
  }
  return scene;
}

nav::Grid grid_of_plots(glm::ivec2 plots) {
  nav::Grid grid{.columns = plots.x * kPlotM, .rows = plots.y * kPlotM};
  grid.open.assign(static_cast<std::size_t>(grid.columns) * grid.rows, nav::kPlainArea);
  for (int plot = 0; plot < plots.x * plots.y; ++plot) {
    const PlotHouse house(plot % plots.x, plot / plots.x);
    for (int row = house.low.y; row < house.high.y; ++row) {
      std::fill_n(&grid.open[row * grid.columns + house.low.x], house.high.x - house.low.x,
                  nav::kBlockedArea);
    }
  }
  return grid;
}

// The two sizes take turns, and each one's quickest round counts.
template <typename Input, typename Bake>
void compare_bakes(Report& report, const std::string& name, const std::array<Input, 2>& inputs,
                   Bake bake) {
  std::array<double, 2> least_ms{};
  least_ms.fill(std::numeric_limits<double>::infinity());
  for (int round = 0; round < 3; ++round) {
    for (const int size : {0, 1}) {
      const double start_ms = processor_ms();
      bake(inputs[size]);
      least_ms[size] = std::min(least_ms[size], processor_ms() - start_ms);
    }
  }
  report.note(name + "_small", least_ms[0], "ms of CPU");
  report.note(name + "_large", least_ms[1], "ms of CPU");
  report.at_most(name + "_ten_times_the_area", least_ms[1] / least_ms[0], 12);
}

// The test that sight makes when a straight walk does not reach its target.
void time_sight_past_obstacles(Report& report, const nav::Mesh& mesh) {
  Random random(1, 0, purpose("sight lines"));
  std::vector<std::pair<glm::vec3, glm::vec3>> lines(200'000);
  for (auto& [from, to] : lines) {
    from = mesh.random_point(random).position;
    to = from + glm::vec3{random.between(-14, 14), 0, random.between(-14, 14)};
  }
  const double start_ms = processor_ms();
  const auto seen = std::ranges::count_if(lines, [&](const auto& line) {
    return mesh.obstacles()->can_see(line.first, line.second, 2);
  });
  const auto count = static_cast<double>(lines.size());
  report.note("sight_past_obstacles", 1000 * (processor_ms() - start_ms) / count, "us a line");
  report.note("sight_lines_clear", static_cast<double>(seen) / count, "of all lines");
}

// Each command is stopped once it has shown progress, so the bake never reaches the cache.
void look_for_progress(Report& report) {
  const TemporaryFolder folder;
  const std::string level = folder.path() / "plain.obj";
  const std::string world = folder.path() / "world.yaml";
  std::ofstream(level) << "v 0 0 0\nv 0 0 2000\nv 2000 0 2000\nv 2000 0 0\nf 1 2 3 4\n";
  std::ofstream(world) << "map: {file: plain.obj, scale: 1}\n";
  for (const std::vector<std::string>& arguments : std::vector<std::vector<std::string>>{
           {"check", world},
           {"route", level, "--scale", "1", "--from", "1,1", "--to", "2,2"},
           {"simulate", world, "--ticks", "1"},
           {"serve", world, "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"}}) {
    Process process(arguments);
    const auto shows = [&] {
      return process.errors().find("Baking the level") != std::string::npos;
    };
    wait_until([&] { return shows() || process.has_ended(); }, 30);
    report.at_least("bake_progress_shown_by_" + arguments[0], shows() ? 1 : 0, 1);
  }
}

void bench_bakes(Report& report) {
  std::optional<nav::Mesh> mesh;
  compare_bakes(report, "bake_mesh", std::array{scene_of_plots({9, 10}), scene_of_plots({30, 30})},
                [&](const nav::Scene& scene) {
                  mesh = nav::level_of_scene(scene, {}, {.cache_folder = {}}).value().mesh;
                });
  time_sight_past_obstacles(report, *mesh);
  compare_bakes(report, "bake_grid", std::array{grid_of_plots({45, 50}), grid_of_plots({150, 150})},
                [](const nav::Grid& grid) { return nav::bake_grid(grid, {1, 1}).value(); });
  look_for_progress(report);
}

const Part kBakesPart("bakes", bench_bakes);

}  // namespace
}  // namespace townsfolk::bench
