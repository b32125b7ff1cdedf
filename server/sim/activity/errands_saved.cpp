// Activities, out to bytes and back.
#include <algorithm>

#include "server/sim/activity/activities.h"
#include "server/sim/town/serialize.h"

namespace townsfolk::sim {
namespace {

void serialize_borrower(Borrower& borrower, StateStream& stream) {
  stream.field_within(borrower, Borrower::kConversation, Borrower::kDirector, "a borrower");
}

void serialize_detour(const Town& town, Detour& detour, StateStream& stream) {
  serialize_borrower(detour.borrower, stream);
  serialize_place_or_none(town.world, detour.place, stream);
  if (stream.value(detour.goal.has_value())) {
    serialize_goal(town.mesh, stream.reading() ? detour.goal.emplace() : *detour.goal, stream);
  }
  if (stream.value(detour.activity.has_value())) {
    serialize_invocation(town.world,
                         stream.reading() ? detour.activity.emplace() : *detour.activity, stream);
  }
  stream.fields(detour.status);
}

}  // namespace

void Activities::serialize_shared(StateStream& stream) {
  stream.fields(retry_wanted_, to_help_);
  stream.require(to_help_.empty() || *to_help_.rbegin() < steps_.size(), "a stranded NPC");
  detour_news_.resize(stream.item_count(detour_news_.size()));
  for (DetourNews& news : detour_news_) {
    stream.field_within(news.kind, DetourNews::Kind::kArrived, DetourNews::Kind::kLost,
                        "news of a detour");
    serialize_borrower(news.borrower, stream);
    serialize_any_slot(town_, news.npc, stream);
  }
  if (!stream.reading()) return;
  std::ranges::fill(steps_, Step::kBetween);
  detours_.clear();
}

void Activities::serialize(NpcId npc, StateStream& stream) {
  stream.field_within(steps_[npc], Step::kTravelling, Step::kOnDetour, "a step of an errand");
  const bool arrived = stream.value<bool>(arrived_[npc]);
  if (stream.reading()) arrived_[npc] = arrived;
  if (is_borrowed(npc)) serialize_detour(town_, detours_[npc], stream);
  stream.require(!is_spectator(npc) || town_.world.kind_of(town_.stations.place(npc)).event,
                 "the stage of a spectator");
}

void Activities::settle_in(NpcId npc, PlaceId seat, bool same_row) {
  const world::Row& row = agenda_.row(npc);
  const std::optional<District>& district = town_.district;
  if (seat == world::kNoPlace || !district ||
      district->layout.at(town_.world.places[seat].ground.position) == district->id) {
    seats_.claim_at(npc, row.go, seat);
  } else {
    seats_.keep_at(npc, row.go, seat);
  }
  const bool seated = seats_.seat_of(npc) != world::kNoPlace;
  if (is_borrowed(npc)) {
    if (!seated) find_room({&npc, 1}, Travel::kOnFoot);
  } else if (!seated || !same_row) {
    drop(npc, row);
    find_room({&npc, 1}, Travel::kOnFoot);
  } else if (is_performing(npc)) {
    shows_.set_performing(npc, seat, true);
  }
}

void Activities::discard(NpcId npc) {
  steps_[npc] = Step::kBetween;
  detours_.erase(npc);
  trees_.discard(npc);
  agenda_.remove(npc);
}

}  // namespace townsfolk::sim
