// Which schedule each NPC of version 1 kept, and which row it was in.
#include <algorithm>

#include "server/sim/format_1/parts.h"

namespace townsfolk::sim::format_1 {
namespace {

// In place of the number of one of the world's schedules.
constexpr std::uint32_t kScheduleOfEntry = UINT32_MAX;
constexpr std::uint32_t kRowsFollow = UINT32_MAX - 1;

world::Row read_row(Decoder& in) {
  constexpr std::int32_t kDayS = 86'400;
  world::Row row;
  row.time.time_s = in.within<std::int32_t>(0, kDayS - 1, "the time of a row");
  row.time.days = in.within<std::uint8_t>(1, 0x7f, "the days of a row");
  row.time.spread_s = in.within<std::int32_t>(-kDayS, kDayS, "the spread of a row");
  const auto go = in.read<std::uint32_t>();
  Decoder::require(go == kNone || go < in.world.destinations.size(), "a destination");
  row.go = go == kNone ? world::kHome : go;
  row.arrive_by = in.flag();
  row.sleeps = in.flag();
  row.interruptible = in.flag();
  row.activity = in.invocation();
  return row;
}

void write_row(SnapshotWriter& writer, const world::Row& row, saved::Schedule::Row& out) {
  out.set_time_s(row.time.time_s);
  out.set_days(row.time.days);
  out.set_spread_s(row.time.spread_s);
  out.set_go(writer.destination(row.go));
  writer.write(row.activity, *out.mutable_activity());
  out.set_arrive_by(row.arrive_by);
  out.set_sleeps(row.sleeps);
  out.set_interruptible(row.interruptible);
}

// Version 1 kept a time past midnight on the day that was written, so Friday's 24:00 began Friday.
schedule::Weekdays written_days(const schedule::RowTime& time) {
  const int shifted = time.days << schedule::floor_remainder(-time.days_later, 7);
  return static_cast<schedule::Weekdays>((shifted | shifted >> 7) & 0x7f);
}

schedule::Timetable stored_timetable(const world::World& world, std::span<const world::Row> rows) {
  std::vector<schedule::RowTime> times;
  for (const world::Row& row : rows) {
    times.push_back({row.time.time_s, written_days(row.time), row.time.spread_s});
  }
  return {times, world.clock.weekday_of_day_one};
}

world::Schedule read_whole_schedule(Decoder& in) {
  constexpr std::size_t kRowsMax = 4096;
  world::Schedule whole{.name = in.text()};
  whole.rows.resize(in.within<std::uint32_t>(1, kRowsMax, "the number of rows"));
  for (world::Row& row : whole.rows) row = read_row(in);
  whole.timetable = stored_timetable(in.world, whole.rows);
  return whole;
}

// Where a row has moved to the next day, turns have other numbers now. The NPC then takes the
// latest turn of the row that it was in, and moves on to the current row at its first tick.
std::int64_t read_turn(Decoder& in, const world::Schedule& kept, std::int64_t current_turn) {
  // Nudges of the clock can take an NPC some way from the current turn, but not years.
  const std::int64_t leeway = 100 * kept.timetable.turns_per_week();
  const auto stored =
      in.within<std::int64_t>(current_turn - leeway, current_turn + leeway, "the turn of a row");
  const auto has_moved = [](const world::Row& row) {
    return written_days(row.time) != row.time.days;
  };
  if (std::ranges::none_of(kept.rows, has_moved)) return stored;
  const std::uint32_t row = stored_timetable(in.world, kept.rows).row_of(stored);
  while (kept.timetable.row_of(current_turn) != row) --current_turn;
  return current_turn;
}

}  // namespace

void read_schedule(Decoder& in, schedule::Moment now, StoredNpc& npc) {
  const auto number = in.read<std::uint32_t>();
  const world::Schedule whole = number == kRowsFollow ? read_whole_schedule(in) : world::Schedule();
  Decoder::require(number >= kRowsFollow || number < in.world.schedules.size(), "a schedule");
  const world::Schedule& kept =
      number == kRowsFollow
          ? whole
          : in.world.schedules[number == kScheduleOfEntry ? npc.group->schedule : number];
  if (number != kScheduleOfEntry) {
    npc.schedule.set_own(true);
    npc.schedule.set_name(in.writer.name(kept.name));
  }
  for (const world::Row& row : whole.rows) write_row(in.writer, row, *npc.schedule.add_rows());

  const schedule::Lateness lateness = in.world.lateness(npc.id);
  const std::int64_t turn = read_turn(in, kept, kept.timetable.turn_at(now, lateness));
  npc.schedule.set_row_start_ms(kept.timetable.start_of(turn, lateness).ms);
  npc.schedule.set_now_ms(now.ms);
  npc.row_activity = kept.row(turn).activity;
}

}  // namespace townsfolk::sim::format_1
