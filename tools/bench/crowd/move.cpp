// The move phase alone, at the sizes of the whole-town targets.
#include <fmt/core.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "server/nav/crowd/crowd.h"
#include "server/nav/level/grid.h"
#include "tools/bench/harness/harness.h"

namespace townsfolk::bench {
namespace {

constexpr float kPeoplePerM2 = 0.1F;

// Blocks 60 m apart, between streets 8 to 20 m wide, with ground for so many people.
nav::Mesh streets_for(int people) {
  constexpr int kBlockCells = 30;
  constexpr float kCellM = 2;
  constexpr float kOpenShare = 0.4F;
  const float side_m = std::sqrt(static_cast<float>(people) / kPeoplePerM2 / kOpenShare);
  const int blocks = static_cast<int>(side_m / kCellM) / kBlockCells;
  nav::Grid grid{.columns = blocks * kBlockCells, .rows = blocks * kBlockCells};
  grid.open.assign(static_cast<std::size_t>(grid.columns) * grid.rows, 1);
  Random random(1, 0, purpose("streets"));
  const auto margin = [&] { return 2 + static_cast<int>(random.below(4)); };
  for (int block = 0; block < blocks * blocks; ++block) {
    const int west = margin();
    const int width = kBlockCells - west - margin();
    const int north = margin();
    for (int row = north, end = kBlockCells - margin(); row < end; ++row) {
      const int first =
          (block / blocks * kBlockCells + row) * grid.columns + block % blocks * kBlockCells;
      std::fill_n(grid.open.begin() + first + west, width, 0);
    }
  }
  return nav::bake_grid(grid, {kCellM, kCellM}).value();
}

// A crowd in which some people walk from one random goal to the next, and the others stand.
class WanderingCrowd {
 public:
  WanderingCrowd(const nav::Router& router, int people) : mesh_(router.mesh()), crowd_(router) {
    crowd_.reserve(people);
    for (int id = 0; id < people; ++id) {
      crowd_.add(id, mesh_.random_point(random_), nav::personal_speed_m_s(1, id));
    }
  }

  // Starts `tenths` tenths of the people walking, and steps until all have routes.
  void set_out(unsigned tenths) {
    for (nav::AgentIndex agent = 0; agent < crowd_.size(); ++agent) {
      if (random_.below(10) < tenths) send(agent);
    }
    do {
      step();
    } while (crowd_.counters().awaiting_route > 100);
  }

  // From now on only the ground near `count` cameras is watched. They move at a walking pace.
  void add_cameras(int count) {
    for (int camera = 0; camera < count; ++camera) {
      players_.push_back({mesh_.random_point(random_).position, {1.4F, 0, 0}});
    }
  }

  // Returns the milliseconds that the crowd took.
  double step() {
    squares_.clear();
    for (nav::Player& player : players_) {
      player.position += player.velocity_m_s * nav::kStepS;
      squares_.push_back({nav::xz(player.position), 55});
    }
    const auto watched = squares_.empty() ? std::nullopt : nav::WatchedGround(squares_);
    const nav::CrowdStep* result = nullptr;
    const double ms = time_ms([&] { result = &crowd_.step(players_, watched); });
    for (const nav::Arrival& arrival : result->arrivals) send(arrival.agent);
    return ms;
  }

  const nav::Crowd& crowd() const { return crowd_; }

 private:
  void send(nav::AgentIndex agent) {
    const glm::vec3 from = crowd_.position(agent).position;
    const float x = from.x + random_.between(-300, 300);
    const glm::vec2 to(x, from.z + random_.between(-300, 300));
    // The nearest ground to a point indoors is against a wall.
    if (const auto near = mesh_.nearest(to, 40)) {
      return crowd_.go(agent, {mesh_.random_point_near(*near, 8, random_)});
    }
    send(agent);
  }

  const nav::Mesh& mesh_;
  nav::Crowd crowd_;
  Random random_{1, 0, purpose("errands")};
  std::vector<nav::Player> players_;
  std::vector<nav::WatchedSquare> squares_;
};

void note_step_times(Report& report, const std::string& name, WanderingCrowd& town) {
  for (const int threads : {1, 2}) {
    std::vector<double> ms(320);
    tbb::task_arena(threads).execute(
        [&] { std::ranges::generate(ms, [&] { return town.step(); }); });
    std::ranges::sort(ms);
    const std::string what = fmt::format("{}_threads_{}", name, threads);
    report.note(what + "_mean", std::reduce(ms.begin(), ms.end()) / ms.size(), "ms a step");
    report.note(what + "_p99", ms[ms.size() * 99 / 100], "ms a step");
  }
}

void note_town(Report& report, const std::string& name, WanderingCrowd& town) {
  // For the first seconds everybody is still spread evenly, which is easier than it will be.
  for (int step = 0; step < 600; ++step) town.step();
  note_step_times(report, name, town);
  const nav::Crowd& crowd = town.crowd();
  report.note(name + "_walking", crowd.counters().walking, "agents");
  report.note(name + "_at_full_detail", crowd.counters().at_full_detail, "agents");
  report.note(name + "_rescued", crowd.counters().stuck_rescues, "agents");
  report.note(name + "_memory", static_cast<double>(crowd.memory_bytes()) / crowd.size(),
              "bytes an agent");
}

void measure_full_detail_move(Report& report) {
  const nav::Mesh mesh = streets_for(100'000);
  report.note("move_density", 100'000 / mesh.area_m2(0), "per m2");
  const nav::Router router(mesh);
  WanderingCrowd town(router, 100'000);
  for (int step = 0; step < 100; ++step) town.step();
  note_step_times(report, "move_all_standing", town);
  town.set_out(7);
  note_town(report, "move", town);
}

void measure_million_move(Report& report) {
  const nav::Mesh mesh = streets_for(1'000'000);
  const nav::Router router(mesh);
  WanderingCrowd town(router, 1'000'000);
  town.add_cameras(100);
  town.set_out(6);
  note_town(report, "move_million", town);
}

const Part move_part("move", measure_full_detail_move);
const Part move_million_part("move_million", measure_million_move);

}  // namespace
}  // namespace townsfolk::bench
