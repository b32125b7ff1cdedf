// Saves visits, loads them into a town that may have changed, and describes them.
#include <fmt/core.h>

#include "server/sim/modules/social/visits.h"

namespace townsfolk::sim {

void Visits::save(const Visit& visit, saved::Tasks::Task& task, SnapshotWriter& writer,
                  const ActivityStacks& kinds) {
  saved::Visit& out = *task.mutable_visit();
  out.set_stage(static_cast<std::uint32_t>(visit.stage));
  out.set_walk(static_cast<std::uint32_t>(visit.walk));
  out.set_go(writer.destination(visit.go));
  if (visit.run) out.set_run(writer.tree(*visit.run));
  out.set_place(writer.place(visit.place));
  for (const PlaceId place : visit.tried) out.add_tried(writer.place(place));
  out.set_is_for_row(visit.is_for_row);
  if (visit.result) out.set_result(*visit.result);
  out.set_ticket(visit.ticket);
  out.set_spot(visit.spot);
  out.set_since_tick(visit.since);
  if (visit.away_since) out.set_away_since_tick(*visit.away_since);
  out.set_call(writer.name(kinds.kind(visit.call).name));
}

std::optional<Visits::Visit> Visits::load(Holder holder, const saved::Tasks::Task& task,
                                          const SnapshotReader& reader) {
  const saved::Visit& in = task.visit();
  const std::optional<world::DestinationId> go = reader.destination(in.go());
  const std::optional<ActivityId> call = activities_.stacks().find_kind(reader.name(in.call()));
  Visit visit{.go = go.value_or(world::kHome),
              .run = in.run() != 0 ? reader.tree(in.run()) : std::nullopt,
              .is_for_row = in.is_for_row(),
              .stage = static_cast<Stage>(reader.within(in.stage(), 0, 6, "the stage of a visit")),
              .walk = static_cast<WalkState>(reader.within(in.walk(), 0, 3, "a walk")),
              .place = reader.place(in.place()),
              .ticket = reader.within(in.ticket(), 0, UINT64_MAX / 2, "a turn in a queue"),
              .spot = in.spot(),
              .since = reader.tick(in.since_tick()),
              .call = call.value_or(ActivityId::kSchedule)};
  if (!go || (in.run() != 0 && !visit.run)) return std::nullopt;
  reader.require(!visit.is_for_row || holder.activity == ActivityId::kSchedule, "a visit");
  reader.require(visit.stage != Stage::kUsing || activities_.stacks().kind(visit.call).is_call,
                 "a call");
  for (const std::uint32_t name : in.tried()) {
    if (reader.place(name) != world::kNoPlace) visit.tried.push_back(reader.place(name));
  }
  if (in.has_result()) visit.result = in.result();
  if (in.has_away_since_tick()) visit.away_since = reader.tick(in.away_since_tick());
  const bool needs_queue = visit.stage == Stage::kInLine || visit.stage == Stage::kSteppingAside;
  if (visit.place == world::kNoPlace || (needs_queue && !town_.world.kind_of(visit.place).queue)) {
    visit.stage = visit.result && !visit.is_for_row ? Stage::kDone : Stage::kChoosing;
  }
  if (visit.stage == Stage::kInLine) {
    reader.require(!find_at(holder.npc, Stage::kInLine), "a turn in a queue");
    lines_.restore({person_of(town_, holder.npc), visit.ticket}, visit.place);
  }
  return visit;
}

bool Visits::goes_on_after_load(Holder holder, Visit& visit) {
  // The place, and so its line, may have moved.
  visit.walk = WalkState::kNotSent;
  if (!visit.is_for_row) return activities_.waits_for_handler(holder);
  return reservations_.is_uncounted(holder) && !activities_.has_arrived(holder.npc) &&
         agenda_.row(holder.npc).go == visit.go;
}

void Visits::describe(Slot npc, std::string& status) const {
  const Visit* visit = tasks_.find_top(npc);
  if (visit == nullptr || visit->place == world::kNoPlace) return;
  const std::string& place = town_.world.places[visit->place].name;
  if (visit->stage == Stage::kInLine) {
    const bool is_unkept =
        town_.world.kind_of(visit->place).service && !service_.has_keeper(visit->place);
    status = fmt::format("number {} in the queue at {}{}",
                         lines_.index_of(person_of(town_, npc), visit->place) + 1, place,
                         is_unkept ? ", which has no keeper" : "");
  } else if (visit->stage == Stage::kResting) {
    status = fmt::format(
        "waiting by {} {}", place,
        reservations_.is_closed(visit->place) ? "until it opens" : "to try its queue again");
  } else if (visit->stage == Stage::kGoing && !visit->is_for_row) {
    status += ", on the way to visit " + place;
  }
}

}  // namespace townsfolk::sim
