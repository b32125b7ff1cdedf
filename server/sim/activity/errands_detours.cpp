#include "server/sim/activity/activities.h"

namespace townsfolk::sim {

Borrower Activities::borrower_of(NpcId npc) const {
  return is_borrowed(npc) ? detours_.at(npc).borrower : Borrower::kNobody;
}

bool Activities::may_borrow(NpcId npc, Borrower borrower) const {
  if (borrower == Borrower::kDirector) return true;
  if (town_.replicator.indoors(npc)) return false;
  if (is_borrowed(npc)) return borrower_of(npc) < borrower;
  if (borrower == Borrower::kFeeling) return true;
  if (borrower == Borrower::kPlayer) {
    return !is_performing(npc) && !(is_at_row(npc) && agenda_.row(npc).sleeps);
  }
  return may_be_invited(npc);
}

void Activities::borrow(NpcId npc, Detour detour) {
  if (borrower_of(npc) != detour.borrower) lose_detour(npc);
  drop(npc, agenda_.row(npc));
  set_indoors(npc, false);
  const nav::GroundPoint from = town_.position(npc);
  if (detour.place == world::kNoPlace) {
    town_.stations.set(npc, town_.stations.place(npc), detour.goal ? detour.goal->point : from);
  } else {
    Random random = draw(npc);
    town_.stations.set(npc, detour.place,
                       town_.stations.spot_clear_of_stages(detour.place, from, random).point);
    if (!detour.goal) detour.goal = town_.stations.entrance(detour.place, from, 1);
  }
  const std::optional<nav::Goal> goal = detour.goal;
  detours_[npc] = std::move(detour);
  steps_[npc] = Step::kOnDetourWay;
  if (goal) {
    town_.crowd.go(npc, *goal);
  } else {
    town_.crowd.stop(npc);
    reach_detour(npc);
  }
}

void Activities::reach_detour(NpcId npc) {
  const Detour& detour = detours_.at(npc);
  steps_[npc] = Step::kOnDetour;
  if (detour.activity) start_activity(npc, *detour.activity, 0);
  detour_news_.push_back({DetourNews::Kind::kArrived, detour.borrower, npc});
}

void Activities::drop_detour(NpcId npc, Step step) {
  const Detour detour = std::move(detours_.extract(npc).mapped());
  if (step == Step::kOnDetour && detour.activity) end_activity(npc, detour.activity->tree);
  // Its borrower may have set an animation with no template.
  town_.replicator.set_animation(npc, 0);
}

void Activities::lose_detour(NpcId npc) {
  if (is_borrowed(npc)) detour_news_.push_back({DetourNews::Kind::kLost, borrower_of(npc), npc});
}

void Activities::give_back(NpcId npc, Borrower borrower) {
  if (!is_borrowed(npc) || borrower_of(npc) != borrower) return;
  drop(npc, agenda_.row(npc));
  find_room({&npc, 1}, Travel::kOnFoot);
}

}  // namespace townsfolk::sim
