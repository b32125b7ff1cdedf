// Shows and their slots, out to bytes and back.
#include <algorithm>

#include "server/sim/activity/shows.h"
#include "server/sim/town/serialize.h"

namespace townsfolk::sim {

void Shows::serialize_show(PlaceId stage, Show& show, StateStream& stream) {
  stream.fields(show.opened, show.performer, show.guest, show.observer, show.candidates,
                show.answered, show.has_new_candidates);
  const std::size_t count = stream.item_count(show.slots.size());
  stream.require(count <= town_.world.kind_of(stage).slots, "the number of slots");
  show.slots.resize(count);
  for (Slot& slot : show.slots) {
    stream.fields(slot.number, slot.holder);
    serialize_ground(town_.mesh, slot.ground, stream);
  }
}

void Shows::serialize_shared(StateStream& stream) {
  stream.fields(performers_, guests_, stages_to_review_);
  serialize_entries(shows_, stream, [&](PlaceId& stage, Show& show) {
    serialize_place(town_.world, stage, stream);
    serialize_show(stage, show, stream);
  });
  serialize_entries(held_, stream, [&](NpcId& npc, HeldSlot& held) {
    serialize_slot(town_, npc, stream);
    serialize_place(town_.world, held.stage, stream);
    stream.fields(held.number);
  });
  serialize_entries(claimed_, stream,
                    [&](std::pair<PlaceId, std::uint16_t>& slot, Claimed& claimed) {
                      stream.fields(slot);
                      serialize_slot(town_, claimed.npc, stream);
                      serialize_ground(town_.mesh, claimed.old_post, stream);
                    });
  if (!stream.reading()) return;
  for (const auto& [stage, show] : shows_) {
    if (show.observer) looking_.insert(stage);
  }
  check_what_was_read(stream);
}

void Shows::check_what_was_read(const StateStream& stream) const {
  const auto is_stage = [&](PlaceId place) {
    return place < town_.world.places.size() && town_.world.kind_of(place).event;
  };
  const auto lives = [&](NpcId npc) { return town_.roster.is_living(npc); };
  const auto holds = [&](NpcId npc, PlaceId stage, std::uint16_t number) {
    const auto held = held_.find(npc);
    return held != held_.end() && held->second.stage == stage && held->second.number == number;
  };
  for (const auto& [stage, npc] : performers_) {
    stream.require(is_stage(stage) && lives(npc), "a performer");
  }
  for (const auto& [stage, avatar] : guests_) stream.require(is_stage(stage), "a performer");
  for (const auto& [slot, claimed] : claimed_) {
    stream.require(holds(claimed.npc, slot.first, slot.second), "a claimed slot");
  }
  constexpr auto kStage = Nearby::Owner::Kind::kStage;
  stream.require(nearby_.count(kStage) == looking_.size(), "the number of shows with room");
  for (const auto& [stage, show] : shows_) {
    stream.require(
        is_stage(stage) && std::ranges::all_of(show.candidates, lives) &&
            (show.performer == proto::kNoNpc || show.performer < town_.roster.slot_count()) &&
            (!show.observer || nearby_.belongs_to(*show.observer, {kStage, stage})),
        "a show");
    for (const Slot& slot : show.slots) {
      stream.require(!slot.holder || holds(*slot.holder, stage, slot.number), "a spectator");
    }
  }
  for (const auto& [npc, held] : held_) {
    const auto show = shows_.find(held.stage);
    stream.require(show == shows_.end() || stream.drift().ground ||
                       std::ranges::count(show->second.slots, held.number, &Slot::number) == 1,
                   "a held slot");
  }
}

}  // namespace townsfolk::sim
