// What a small town never has: queues for routes, doors that take turns, and links.
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <optional>

#include "server/nav/crowd/crowd.h"
#include "tests/state/borough.h"

namespace townsfolk::nav {
namespace {

std::vector<std::byte> bytes_of(Crowd& crowd) {
  StateStream stream;
  crowd.serialize_shared(stream);
  for (AgentIndex agent = 0; agent < crowd.size(); ++agent) crowd.serialize(agent, stream);
  return {stream.bytes().begin(), stream.bytes().end()};
}

// Everyone goes to and fro between two points, beside a twin crowd that is often read afresh.
void shuttle(const Router& router, glm::vec3 west, glm::vec3 east, AgentIndex agents, int steps,
             const WatchedGround& watched, const std::function<void(const Crowd&)>& look) {
  const CrowdOptions options{.seed = 1, .route_work_per_step = 200};
  const auto spot = [&](bool in_the_east, std::uint64_t key) {
    Random random(1, key, 0);
    const GroundPoint centre = router.mesh().nearest(in_the_east ? east : west, 1).value();
    return router.mesh().random_point_near(centre, 4, random);
  };
  const auto fill = [&](Crowd& crowd) {
    for (AgentIndex agent = 0; agent < agents; ++agent)
      crowd.add(agent, spot(agent % 2, agent), 1.3F);
  };
  Crowd crowd(router, options);
  fill(crowd);
  for (AgentIndex agent = 0; agent < agents; ++agent)
    crowd.go(agent, {spot(agent % 2 == 0, agent)});
  std::optional<Crowd> twin;
  for (int step = 0; step < steps; ++step) {
    if (step < 3 || step % 41 == 0) {
      const std::vector<std::byte> bytes = bytes_of(crowd);
      StateStream stream(bytes);
      fill(twin.emplace(router, options));
      twin->serialize_shared(stream);
      for (AgentIndex agent = 0; agent < agents; ++agent) twin->serialize(agent, stream);
    }
    for (Crowd* each : {&crowd, &*twin}) {
      for (const Arrival& arrival : each->step({}, watched).arrivals) {
        const bool in_the_west = each->position(arrival.agent).position.x < (west.x + east.x) / 2;
        each->go(arrival.agent, {spot(in_the_west, step)});
      }
    }
    ASSERT_TRUE(bytes_of(crowd) == bytes_of(*twin)) << "at step " << step;
    look(crowd);
  }
}

TEST(SavedCrowds, GoOnInTheQueueForRoutesAndAtADoorThatTakesTurns) {
  const auto world = sim::borough::load(sim::borough::Faculties::kNone);
  bool queued = false;
  bool took_turns = false;
  shuttle(*world->router, {24, 0, 10}, {38, 0, 10}, 160, 600, std::nullopt,
          [&](const Crowd& crowd) {
            queued |= crowd.counters().awaiting_route > 50;
            took_turns |= crowd.counters().doors_taking_turns > 0;
          });
  EXPECT_TRUE(queued);
  EXPECT_TRUE(took_turns);
}

TEST(SavedCrowds, GoOnInTheMiddleOfALink) {
  MeshData islands;
  for (const float x : {0.0F, 14.0F}) {
    for (const glm::vec2 corner : {glm::vec2(0, 0), {10, 0}, {10, 10}, {0, 10}}) {
      islands.edges.push_back({corner + glm::vec2(x, 0), x / 7, kNoPolygon});
    }
    islands.first_edge.push_back(islands.edges.size());
  }
  islands.links = {{{{9, 0, 3}, 0}, {{15, 2, 3}, 1}}, {{{15, 2, 7}, 1}, {{9, 0, 7}, 0}}};
  const Mesh mesh(std::move(islands));
  const Router router(mesh);
  for (const WatchedGround& watched : {WatchedGround(std::in_place), WatchedGround()}) {
    int steps_in_the_air = 0;
    shuttle(router, {5, 0, 5}, {19, 2, 5}, 12, 500, watched, [&](const Crowd& crowd) {
      steps_in_the_air += std::abs(crowd.position(0).position.x - 12) < 2 ? 1 : 0;
    });
    EXPECT_GT(steps_in_the_air, 41);
  }
}

}  // namespace
}  // namespace townsfolk::nav
