// How the townsfolk take up their errands after a reload.
#include <algorithm>

#include "server/sim/activity/activities.h"

namespace townsfolk::sim {

void Activities::inherit(const Activities& previous, const ReloadMap& reload_map) {
  const Roster& roster = town_.roster;
  std::vector<NpcId> npcs = roster.living();
  const auto newcomers = std::stable_partition(
      npcs.begin(), npcs.end(), [&](NpcId npc) { return roster.former_slot(npc).has_value(); });
  // Those who are at their places claim first, so that nobody takes a seat from under them.
  std::stable_partition(npcs.begin(), newcomers,
                        [&](NpcId npc) { return previous.arrived_[*roster.former_slot(npc)]; });
  const std::span<const NpcId> stayers(npcs.begin(), newcomers);
  for (const NpcId npc : stayers) {
    const PlaceId held = previous.seats_.seat_of(*roster.former_slot(npc));
    seats_.claim_at(npc, agenda_.row(npc).go, reload_map.place(held));
  }
  find_room(stayers, Travel::kOnFoot);
  find_room({newcomers, npcs.end()}, Travel::kAtOnce);
}

const behaviour::Invocation* Activities::running_activity(NpcId npc) const {
  if (steps_[npc] == Step::kActive) return &agenda_.row(npc).activity;
  if (steps_[npc] != Step::kWatching) return nullptr;
  return &town_.world.kind_of(town_.stations.place(npc)).event->invite;
}

// It has just begun an activity at the place where it had one before.
bool Activities::resume_activity(NpcId npc, const Activities& previous,
                                 const behaviour::TreeTransfer& transfer) {
  const Town& old_town = previous.town_;
  const NpcId former = *town_.roster.former_slot(npc);
  if (!transfer.is_same(*previous.running_activity(former), *running_activity(npc)) ||
      !trees_.inherit_tree(npc, previous.trees_, former, transfer)) {
    return false;
  }
  const proto::Doing& doing = old_town.replicator.doing(former);
  town_.replicator.set_activity(npc, town_.replicator.doing(npc).activity, doing.activity_start);
  if (town_.replicator.indoors(npc)) return true;
  const std::span<const std::string> animations = town_.world.program.animations();
  const auto animation =
      std::ranges::find(animations, old_town.world.program.animations()[doing.animation]);
  if (animation != animations.end()) {
    town_.replicator.set_animation(npc, animation - animations.begin());
  }
  const glm::vec3 post = old_town.stations.post(former).point.position;
  town_.stations.inherit(npc, town_.nearest_ground(post), old_town.stations, former);
  town_.crowd.face(npc, old_town.crowd.facing(former));
  if (std::optional<nav::Goal> goal = old_town.crowd.goal(former)) {
    goal->point = town_.nearest_ground(goal->point.position);
    town_.crowd.go(npc, *goal);
  }
  return true;
}

std::uint32_t Activities::resume(const Activities& previous, const ReloadMap& reload_map) {
  const Town& old_town = previous.town_;
  const behaviour::TreeTransfer transfer(old_town.world.program, old_town.world.templates,
                                         town_.world.program, town_.world.templates);
  const auto is_where_it_was = [&](NpcId npc, NpcId former) {
    const PlaceId place = old_town.stations.place(former);
    return reload_map.stands(place) && reload_map.place(place) == town_.stations.place(npc);
  };
  std::uint32_t resumed = 0;
  for (const NpcId npc : town_.roster.living()) {
    const std::optional<NpcId> former = town_.roster.former_slot(npc);
    if (!former || old_town.drifted || !previous.is_at_row(*former)) continue;
    if (!is_where_it_was(npc, *former)) continue;
    // Its tree may have led it out of the place.
    if (is_travelling(npc) &&
        transfer.is_same(previous.agenda_.row(*former).activity, agenda_.row(npc).activity)) {
      town_.crowd.stop(npc);
      start_row(npc, 0);
    }
    if (is_at_row(npc) && resume_activity(npc, previous, transfer)) ++resumed;
  }

  const auto may_come = [this](NpcId npc) { return may_be_invited(npc); };
  for (const Shows::Invitation& invited : shows_.inherit(previous.shows_, reload_map, may_come)) {
    const NpcId npc = invited.npc;
    const NpcId former = *town_.roster.former_slot(npc);
    attend(invited);
    const glm::vec3 old_slot = old_town.stations.post(former).point.position;
    if (previous.steps_[former] != Step::kWatching || old_slot != invited.slot.position) continue;
    town_.crowd.stop(npc);
    end_walk({npc, true});
    if (!old_town.drifted && resume_activity(npc, previous, transfer)) ++resumed;
  }
  return resumed;
}

}  // namespace townsfolk::sim
