#include "server/sim/activity/closings.h"

#include <algorithm>

namespace townsfolk::sim {
namespace {

constexpr double kLeavingGameS = 4 * 60;

}  // namespace

Closings::Closings(Town& town, OpeningTimes& times, const Agenda& agenda,
                   Reservations& reservations, Activities& activities)
    : town_(town), agenda_(agenda), reservations_(reservations), activities_(activities) {
  if (times.empty()) return;
  times.changed.connect([this](std::span<const PlaceId> places, bool is_open) {
    if (is_open || !has_started_) return;
    const auto has_closed = [&](PlaceId place) {
      return reservations_.is_closed(place) && std::ranges::binary_search(places, place);
    };
    for (const Holder holder : reservations_.holders_at(has_closed)) {
      give_notice(holder, reservations_.room_of(holder));
    }
    // One who comes later, to a place that is closed already, waits until it opens.
    for (const Holder holder : reservations_.waiting_holders()) {
      const PlaceId place = town_.stations.place(holder.npc);
      if (activities_.top(holder.npc) == holder.activity && has_closed(place))
        give_notice(holder, place);
    }
  });
  town.hooks.entered.connect([this](std::span<const Slot> npcs, Entry entry) {
    has_started_ = true;
    if (entry != Entry::kReload && entry != Entry::kHandOver) return;
    for (const Slot npc : npcs) {
      for (const Holder holder : activities_.holders_of(npc)) {
        if (activities_.stacks().has_arrived(npc, holder.activity) ||
            !reservations_.is_uncounted(holder))
          give_notice(holder, reservations_.room_of(holder));
      }
    }
  });
  town.hooks.leaving.connect([this](Slot npc) {
    absl::erase_if(due_, [npc](const auto& entry) { return entry.second.first == npc; });
  });
  town.sections.add("closings").exact([this](StateStream& stream) {
    stream.fields(due_);
    for (const auto& [tick, notice] : due_)
      stream.require(town_.roster.is_living(notice.first), "an NPC");
  });
}

bool Closings::must_leave(Holder holder, PlaceId place) const {
  if (place == world::kNoPlace || !reservations_.is_closed(place)) return false;
  return holder.activity != ActivityId::kSchedule ||
         !town_.world.kind_of(place).is_kept_by(agenda_.row(holder.npc).activity.tree);
}

void Closings::give_notice(Holder holder, PlaceId place) {
  if (!must_leave(holder, place)) return;
  const float share =
      Random(town_.world.seed, town_.roster.shared_id_of(holder.npc), purpose("closing")).unit();
  due_.emplace(town_.tick + std::llround(share * kLeavingGameS / town_.game_s_per_tick),
               std::pair(holder.npc, place));
}

void Closings::send_away(Holder holder, PlaceId closed) {
  const bool waits =
      reservations_.is_waiting(holder) && activities_.top(holder.npc) == holder.activity;
  const PlaceId place = waits ? town_.stations.place(holder.npc) : reservations_.room_of(holder);
  if (place != closed || !must_leave(holder, place)) return;
  town_.decide(holder.npc, Decision::Kind::kPlaceClosed, place);
  activities_.send_away(holder);
}

void Closings::advance() {
  if (has_started_ && reservations_.has_freed_room()) activities_.serve_queues();
  while (!due_.empty() && due_.begin()->first <= town_.tick) {
    const auto [npc, place] = due_.extract(due_.begin()).value().second;
    for (const Holder holder : activities_.holders_of(npc)) send_away(holder, place);
  }
}

}  // namespace townsfolk::sim
