#include "server/sim/schedule/row_chooser.h"

#include <algorithm>
#include <array>

namespace townsfolk::sim {

std::optional<RowChooser::Firing> RowChooser::choose(Slot npc, const world::Schedule& rows,
                                                     std::int64_t turn, Room room) const {
  constexpr std::uint64_t kUse = purpose("one_of");
  const schedule::Lateness lateness = town_.roster.lateness(npc);
  std::uint64_t use = 0;
  for (const schedule::Timetable::Candidate& candidate : rows.timetable.candidates(turn)) {
    const Firing first{static_cast<std::uint16_t>(candidate.row),
                       rows.timetable.start_of(turn, candidate, lateness)};
    const world::Row& row = rows.rows[first.row];
    const schedule::Moment at = row.arrive_by ? rows.timetable.written_time(turn) : first.start;
    use += world::kAlternativesMax + 1;
    if (!conditions_.holds(row.when, npc, at, use)) continue;
    if (row.alternatives == 1 && !row.skips_if_full &&
        row.alternative_when == behaviour::kNoCondition) {
      return first;
    }
    const Random random(town_.world.seed, town_.roster.shared_id_of(npc), kUse,
                        static_cast<std::uint64_t>(rows.timetable.written_time(turn).ms));
    const auto alternatives = std::span(rows.rows).subspan(first.row, row.alternatives);
    if (const auto drawn = draw_alternative({npc, at, use, room}, alternatives, random)) {
      return Firing{static_cast<std::uint16_t>(first.row + *drawn), first.start};
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> RowChooser::draw_alternative(Question question,
                                                        std::span<const world::Row> alternatives,
                                                        Random random) const {
  const Slot npc = question.npc;
  std::array<double, world::kAlternativesMax> room_for_weights{};
  const std::span<double> weights = std::span(room_for_weights).first(alternatives.size());
  for (std::size_t i = 0; i < alternatives.size(); ++i) {
    const world::Row& row = alternatives[i];
    const bool holds =
        conditions_.holds(row.alternative_when, npc, question.at, question.use + 1 + i);
    weights[i] = holds ? row.weight : 0;
  }
  while (std::ranges::count(weights, 0) < std::ssize(weights)) {
    const std::size_t drawn = random.weighted(weights);
    const world::Row& row = alternatives[drawn];
    if (!row.skips_if_full || question.room == Room::kAssumed ||
        reservations_.has_room_for(npc, row, town_.position(npc))) {
      return drawn;
    }
    weights[drawn] = 0;
  }
  return std::nullopt;
}

}  // namespace townsfolk::sim
