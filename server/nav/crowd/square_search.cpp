#include "server/nav/crowd/square_search.h"

#include <algorithm>
#include <cmath>

namespace townsfolk::nav {

SquareSearch& SquareSearch::start() {
  thread_local SquareSearch search;
  search.lists_.clear();
  return search;
}

void SquareSearch::add(std::span<const AgentIndex> list) {
  aoi::prefetch(list.data());
  lists_.push_back(list);
}

void SquareSearch::add_tiles(const Agents& agents, glm::vec2 centre, float reach_m,
                             bool are_present) {
  agents.for_each_list(centre - reach_m, centre + reach_m, are_present,
                       [&](std::span<const AgentIndex> list) { add(list); });
}

std::span<const Located> SquareSearch::keep_square(const Agents& agents, glm::vec2 centre,
                                                   float reach_m) {
  listed_.clear();
  for (const std::span<const AgentIndex> list : lists_)
    listed_.insert(listed_.end(), list.begin(), list.end());
  for (const AgentIndex agent : listed_) aoi::prefetch(&agents.bodies[agent]);
  if (found_.size() < listed_.size()) found_.resize(listed_.size());
  Located* end = found_.data();
  for (const AgentIndex agent : listed_) {
    const glm::vec3 position = agents.coordinates(agents.bodies[agent]);
    const glm::vec2 gap = xz(position) - centre;
    // This has no branch, because who is inside is unpredictable.
    *end = {position, agent};
    end += unsigned{std::abs(gap.x) <= reach_m} & unsigned{std::abs(gap.y) <= reach_m};
  }
  return {found_.data(), end};
}

}  // namespace townsfolk::nav
