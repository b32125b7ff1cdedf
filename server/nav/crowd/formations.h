#pragma once

#include <span>
#include <vector>

#include "server/nav/crowd/agents.h"
#include "server/nav/crowd/stripes.h"

namespace townsfolk::nav {

// Walkers who go together. All have the leader's route and pace, which keeps them together on
// unwatched ground at no cost. On watched ground each also steers for its place.
class Formations {
 public:
  struct Member : FormationPlace {
    AgentIndex leader = 0;
    // The members form a ring.
    AgentIndex next = 0;
  };

  void form(Agents& agents, std::span<const FormationPlace> places);
  // Gives each follower that waits the route that its leader has now, or has it search for its own.
  void share_routes(Agents& agents);
  // Sets the guide of each member that steers in this step.
  void guide(Agents& agents, const Stripes& stripes);
  std::size_t memory_bytes() const { return members_.capacity() * sizeof(Member); }

 private:
  // By agent. Empty until there is a formation.
  std::vector<Member> members_;
  std::vector<AgentIndex> batch_;
};

}  // namespace townsfolk::nav
