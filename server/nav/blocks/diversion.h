#pragma once

#include <cstdint>
#include <vector>

#include "server/nav/blocks/blocked_mesh.h"
#include "server/nav/blocks/portal_search.h"
#include "server/nav/route/near_search.h"
#include "server/nav/route/router.h"

namespace townsfolk::nav {

// Finds routes among blocks. It takes the router's route, and mends the stretches that a block
// bars; only where that would mean a long way round does it search the whole way afresh. Each
// thread needs its own. What it has done before has no effect on results.
class Diversion {
 public:
  // Its points are the whole mesh's, and so are the route's.
  struct Wish {
    GroundPoint from;
    GroundPoint to;
    // A goal under a block moves to open ground at most this far off, and then this much further.
    float shift_max_m = 0;
    float clearance_m = 0;
    std::uint32_t work_max = UINT32_MAX;
  };

  // A route from under a block leaves it by the nearest way first.
  Search find(const Router& router, const BlockedMesh& ground, const Wish& wish, Route& route);
  // Whether the last route that was found goes round a block.
  bool went_round() const { return went_round_; }

 private:
  Search plan_route(const Router& router, const Wish& wish);
  std::optional<GroundPoint> shifted_goal(const Wish& wish, const GroundPoint& start);
  Search mend_usual_route();
  bool is_barred(std::size_t leg) const;
  float usual_leg_m(std::size_t leg) const;
  Search append_search(const GroundPoint& from, const GroundPoint& to, float limit_m);

  const BlockedMesh* ground_ = nullptr;
  Route* route_ = nullptr;
  std::uint32_t work_max_ = 0;
  bool went_round_ = false;

  Router::Scratch scratch_;
  Route usual_;
  std::vector<Block> near_;
  std::vector<bool> barred_;  // By the corner of the usual route that a leg leads to.
  PortalSearch portals_;
  NearSearch exact_;
  Corridor corridor_;
  Route stretch_;
  Route rival_;
};

}  // namespace townsfolk::nav
