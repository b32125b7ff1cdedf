#pragma once

#include <cstdint>
#include <vector>

#include "server/nav/blocks/blocked_mesh.h"
#include "server/nav/blocks/portal_search.h"
#include "server/nav/route/cost_search.h"
#include "server/nav/route/near_search.h"
#include "server/nav/route/router.h"

namespace townsfolk::nav {

// Finds routes around blocks. It takes the router's route, and repairs the sections that a block
// obstructs. It searches the whole route again only if a repair would be a long detour. Each thread
// needs its own. Results do not depend on earlier calls.
class Diversion {
 public:
  // The request's points, and the route's, are on the whole mesh.
  struct Request {
    GroundPoint from;
    GroundPoint to;
    // A goal under a block moves to open ground at most this far away.
    float shift_max_m = 0;
    // Such a goal then moves this much further from the block.
    float clearance_m = 0;
    std::uint32_t work_max = UINT32_MAX;
  };

  // Finds a route. One that starts under a block first takes the nearest way out.
  Search find(const Router& router, const BlockedMesh& ground, const Request& request,
              Route& route);
  // Whether the last route that was found goes round a block.
  bool went_round() const { return went_round_; }

 private:
  Search plan_route(const Router& router, const Request& request);
  std::optional<GroundPoint> shifted_goal(const Request& request, const GroundPoint& start);
  Search repair_usual_route();
  bool is_obstructed(std::size_t leg) const;
  float usual_leg_m(std::size_t leg) const;
  Search append_search(const GroundPoint& from, const GroundPoint& to, float limit_m);
  Search find_shortest(const GroundPoint& from, const GroundPoint& to, float limit_m);
  Search find_cheapest(const GroundPoint& from, const GroundPoint& to, float limit_m);

  const BlockedMesh* ground_ = nullptr;
  Route* route_ = nullptr;
  std::uint32_t work_max_ = 0;
  bool went_round_ = false;

  Router::Scratch scratch_;
  Route usual_;
  std::vector<Block> near_;
  // Whether each leg of the usual route is obstructed, indexed by the leg's end corner.
  std::vector<bool> obstructed_;
  PortalSearch portals_;
  NearSearch exact_;
  Corridor corridor_;
  CostSearch cost_search_;
  CostedCorridor costed_;
  Route stretch_;
  Route alternative_;
};

}  // namespace townsfolk::nav
