#include "server/sim/schedule/row_chooser.h"

#include <algorithm>
#include <array>

namespace townsfolk::sim {

std::optional<RowChooser::Firing> RowChooser::choose(Slot npc, const world::Schedule& rows,
                                                     std::int64_t turn) const {
  constexpr std::uint64_t kUse = purpose("one_of");
  const schedule::Lateness lateness = town_.roster.lateness(npc);
  for (const schedule::Timetable::Candidate& candidate : rows.timetable.candidates(turn)) {
    const Firing first{static_cast<std::uint16_t>(candidate.row),
                       rows.timetable.start_of(turn, candidate, lateness)};
    const world::Row& row = rows.rows[first.row];
    if (!conditions_.holds(row.when, npc, first.start)) continue;
    if (row.alternatives == 1 && !row.skips_if_full &&
        row.alternative_when == behaviour::kNoCondition) {
      return first;
    }
    const Random random(town_.world.seed, town_.roster.id_of(npc), kUse,
                        static_cast<std::uint64_t>(rows.timetable.written_time(turn).ms));
    if (const auto drawn = draw_alternative(npc, rows, first, random)) {
      return Firing{*drawn, first.start};
    }
  }
  return std::nullopt;
}

std::optional<std::uint16_t> RowChooser::draw_alternative(Slot npc, const world::Schedule& rows,
                                                          Firing first, Random random) const {
  const auto alternatives =
      std::span(rows.rows).subspan(first.row, rows.rows[first.row].alternatives);
  std::array<double, world::kAlternativesMax> room_for_weights{};
  const std::span<double> weights = std::span(room_for_weights).first(alternatives.size());
  std::ranges::transform(alternatives, weights.begin(), [&](const world::Row& row) {
    return conditions_.holds(row.alternative_when, npc, first.start) ? row.weight : 0;
  });
  while (std::ranges::count(weights, 0) < std::ssize(weights)) {
    const std::size_t drawn = random.weighted(weights);
    const world::Row& row = alternatives[drawn];
    if (!row.skips_if_full ||
        reservations_.nearest_with_room(npc, row.go, town_.position(npc)) != world::kNoPlace) {
      return first.row + drawn;
    }
    weights[drawn] = 0;
  }
  return std::nullopt;
}

}  // namespace townsfolk::sim
