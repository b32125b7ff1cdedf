// One agent-step on one thread, against DetourCrowd on the same polygons with the same walks.
#include <DetourCrowd.h>
#include <DetourNavMeshQuery.h>
#include <fmt/core.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "server/nav/crowd/agents.h"
#include "server/nav/crowd/crowd.h"
#include "server/nav/level/detour_export.h"
#include "server/nav/level/level.h"
#include "tools/bench/harness/harness.h"
#include "tools/bench/harness/measures.h"

namespace townsfolk::bench {
namespace {

constexpr int kStepWalkers = 10'000;
constexpr int kWarmUpSteps = 20;
// The two take turns, so that noise on the machine affects both.
constexpr int kStepRounds = 7;
constexpr int kStepsPerRound = 16;

struct Trip {
  nav::GroundPoint from;
  nav::GroundPoint to;
  float speed_m_s = 0;
};

// The trips are long enough that nobody arrives.
std::vector<Trip> long_trips(const nav::Mesh& mesh) {
  std::vector<Trip> trips;
  Random random(1, 0, purpose("trips"));
  while (trips.size() < kStepWalkers) {
    const Trip trip{mesh.random_point(random), mesh.random_point(random),
                    nav::personal_speed_m_s(1, trips.size())};
    if (nav::distance_between(trip.from.position, trip.to.position) > 30) trips.push_back(trip);
  }
  return trips;
}

// Every corridor is found beforehand. It runs the cheapest of the four avoidance presets in
// Recast's demo, and none of its optional work on corridors or separation.
class DetourWalkers {
 public:
  DetourWalkers(dtNavMesh& mesh, std::span<const Trip> trips) {
    crowd_.init(static_cast<int>(trips.size()), nav::kBodyRadiusM, &mesh);
    dtObstacleAvoidanceParams avoidance = *crowd_.getObstacleAvoidanceParams(0);
    avoidance.velBias = 0.5F;
    avoidance.adaptiveDivs = 5;
    avoidance.adaptiveRings = 2;
    avoidance.adaptiveDepth = 1;
    crowd_.setObstacleAvoidanceParams(0, &avoidance);
    dtNavMeshQuery query;
    query.init(&mesh, 65'535);
    const dtPolyRef base = mesh.getPolyRefBase(std::as_const(mesh).getTile(0));
    for (const Trip& trip : trips) add(trip, base, query);
  }

  // Chooses velocities once, and moves everybody for that many steps.
  void update(int steps) { crowd_.update(nav::kStepS * static_cast<float>(steps), nullptr); }
  glm::vec3 position(int agent) {
    const float* at = crowd_.getAgent(agent)->npos;
    return {at[0], at[1], at[2]};
  }

 private:
  void add(const Trip& trip, dtPolyRef base, const dtNavMeshQuery& query) {
    dtCrowdAgentParams params{};
    params.radius = nav::kBodyRadiusM;
    params.height = 1.8F;
    params.maxAcceleration = 8;
    params.maxSpeed = trip.speed_m_s;
    params.collisionQueryRange = 12 * params.radius;
    params.updateFlags = DT_CROWD_OBSTACLE_AVOIDANCE;
    dtCrowdAgent& agent = *crowd_.getEditableAgent(crowd_.addAgent(&trip.from.position.x, &params));

    // A corridor holds fewer than 256 polygons, which is far more than is walked here.
    std::array<dtPolyRef, 255> path{};
    int length = 0;
    agent.targetRef = base + trip.to.polygon;
    query.findPath(agent.corridor.getFirstPoly(), agent.targetRef, agent.npos, &trip.to.position.x,
                   crowd_.getFilter(0), path.data(), &length, path.size());
    if (length == 0) return;
    query.closestPointOnPoly(path[length - 1], &trip.to.position.x, agent.targetPos, nullptr);
    agent.corridor.setCorridor(agent.targetPos, path.data(), length);
    agent.targetState = DT_CROWDAGENT_TARGET_VALID;
  }

  dtCrowd crowd_;
};

// Each call of `advance` covers `steps_per_call` steps.
template <typename Advance>
double agent_step_ns(int steps_per_call, Advance advance) {
  const double ms = time_ms([&] {
    for (int count = 0; count < kStepsPerRound; count += steps_per_call) advance();
  });
  return ms * 1e6 / (kStepsPerRound * kStepWalkers);
}

// How many times faster the crowd is than DetourCrowd.
struct Speedups {
  // DetourCrowd chooses velocities at every step, and the crowd at one step in four.
  double every_step = std::numeric_limits<double>::max();
  // Both choose at one step in four. DetourCrowd then also moves only at that step.
  double like_for_like = std::numeric_limits<double>::max();
};

Speedups compare_with_detour_crowd(Report& report, const std::string& name, const nav::Mesh& mesh,
                                   dtNavMesh& detour_mesh) {
  const std::vector<Trip> trips = long_trips(mesh);
  const nav::Router router(mesh);
  nav::Crowd crowd(router, {.route_work_per_step = UINT32_MAX});
  for (const Trip& trip : trips)
    crowd.go(crowd.add(crowd.size(), trip.from, trip.speed_m_s), {trip.to});
  DetourWalkers detour(detour_mesh, trips);
  DetourWalkers detour_by_cycle(detour_mesh, trips);
  for (int step = 0; step < kWarmUpSteps; ++step) {
    crowd.step();
    detour.update(1);
    if (step % nav::kCycleTicks == 0) detour_by_cycle.update(nav::kCycleTicks);
  }
  std::vector<double> ours_ns;
  std::vector<double> detour_ns;
  std::vector<double> by_cycle_ns;
  for (int round = 0; round < kStepRounds; ++round) {
    ours_ns.push_back(agent_step_ns(1, [&] { crowd.step(); }));
    detour_ns.push_back(agent_step_ns(1, [&] { detour.update(1); }));
    by_cycle_ns.push_back(
        agent_step_ns(nav::kCycleTicks, [&] { detour_by_cycle.update(nav::kCycleTicks); }));
  }
  // The distances show that all three did walk.
  double ours_m = 0;
  double detour_m = 0;
  double by_cycle_m = 0;
  for (int agent = 0; agent < kStepWalkers; ++agent) {
    ours_m += nav::distance_between(trips[agent].from.position, crowd.position(agent).position);
    detour_m += nav::distance_between(trips[agent].from.position, detour.position(agent));
    by_cycle_m +=
        nav::distance_between(trips[agent].from.position, detour_by_cycle.position(agent));
  }
  report.note(name + "_townsfolk", median_of(ours_ns), "ns an agent-step");
  report.note(name + "_detour", median_of(detour_ns), "ns an agent-step");
  report.note(name + "_detour_one_in_four", median_of(by_cycle_ns), "ns an agent-step");
  report.note(name + "_townsfolk_walked", ours_m / kStepWalkers, "m each");
  report.note(name + "_detour_walked", detour_m / kStepWalkers, "m each");
  report.note(name + "_detour_one_in_four_walked", by_cycle_m / kStepWalkers, "m each");
  return {median_of(detour_ns) / median_of(ours_ns), median_of(by_cycle_ns) / median_of(ours_ns)};
}

// The map does not say how large a cell is, so the figure is the worse of two scales.
void measure_agent_step(Report& report) {
  constexpr std::string_view kFigure = "step_vs_detour_crowd";
  Speedups worst;
  for (const float cell_m : {1.0F, 2.0F}) {
    nav::LevelOptions options;
    options.cell_m = cell_m;
    const auto level =
        nav::load_level(shared_folder() / "data/maps/grid/Berlin_0_512.map", options);
    if (!level.ok()) return report.unmeasured(kFigure, level.status().ToString());
    const auto detour_mesh = nav::to_detour(level->mesh);
    if (!detour_mesh.ok()) return report.unmeasured(kFigure, detour_mesh.status().ToString());
    tbb::task_arena(1).execute([&] {
      const std::string name = fmt::format("step_{}m_cells", cell_m);
      const Speedups speedups = compare_with_detour_crowd(report, name, level->mesh, **detour_mesh);
      worst = {std::min(worst.every_step, speedups.every_step),
               std::min(worst.like_for_like, speedups.like_for_like)};
    });
  }
  report.at_least(kFigure, worst.every_step, 15);
  report.note("step_vs_detour_crowd_like_for_like", worst.like_for_like, "times as fast");
}

const Part step_part("step", measure_agent_step);

}  // namespace
}  // namespace townsfolk::bench
