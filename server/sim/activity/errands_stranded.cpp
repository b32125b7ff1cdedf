// Those for whom no way leads to the place of their row.
#include "server/sim/activity/activities.h"

namespace townsfolk::sim {

bool Activities::may_reach(NpcId npc, PlaceId place) const {
  return town_.crowd.may_reach(town_.position(npc), town_.world.places[place].ground);
}

void Activities::strand(NpcId npc) {
  const PlaceId place = town_.stations.place(npc);
  steps_[npc] = Step::kStranded;
  seats_.release(npc);
  record(TraceEvent::Kind::kUnreachable, npc, agenda_.row(npc));
  town_.decide(npc, Decision::Kind::kFoundNoWay, place);
  strandings_.push_back({npc, place});
  // Where the place only seemed reachable, it would be chosen again for ever.
  if (!may_reach(npc, place)) to_help_.insert(npc);
}

void Activities::help_stranded() {
  constexpr int kHelpedPerTickMax = 128;
  strandings_.clear();
  if (to_help_.empty() && std::exchange(retry_wanted_, false)) {
    for (NpcId npc = 0; npc < steps_.size(); ++npc) {
      if (is_stranded(npc)) to_help_.insert(to_help_.end(), npc);
    }
  }
  for (int helped = 0; helped < kHelpedPerTickMax && !to_help_.empty(); ++helped) {
    const NpcId npc = to_help_.extract(to_help_.begin()).value();
    if (!is_stranded(npc)) continue;
    const auto is_open_to_it = [&](PlaceId place) { return may_reach(npc, place); };
    // Its own place may be open again, and full.
    if (seats_.claim_if(npc, agenda_.row(npc).go, town_.position(npc), is_open_to_it) ||
        is_open_to_it(town_.stations.place(npc))) {
      drop(npc, agenda_.row(npc));
      find_room({&npc, 1}, Travel::kOnFoot);
    }
  }
}

}  // namespace townsfolk::sim
