#include "server/sim/schedule/saved_schedule.h"

#include <algorithm>
#include <functional>

#include "server/sim/snapshot/core.pb.h"
#include "server/sim/snapshot/reader.h"
#include "server/sim/snapshot/writer.h"

namespace townsfolk::sim {
namespace {

using SharedSchedule = std::shared_ptr<const world::Schedule>;

absl::Status gone(std::string_view what, const std::string& name) {
  return absl::NotFoundError("the " + std::string(what) + " " + world::quote(name) +
                             " is gone, or has changed");
}

absl::StatusOr<SharedSchedule> load_rows(const saved::Schedule& in, const SnapshotReader& reader) {
  constexpr int kSavedRowsMax = 4096;
  constexpr std::int32_t kDayS = schedule::kSecondsPerDay;
  reader.require(in.rows_size() <= kSavedRowsMax, "the number of rows");
  auto own = std::make_shared<world::Schedule>();
  own->name = reader.name(in.name());
  std::vector<schedule::RowTime> times;
  for (const saved::Schedule::Row& row : in.rows()) {
    const std::optional<world::DestinationId> go = reader.destination(row.go());
    if (!go) return gone("place or tag", reader.name(row.go()));
    std::optional<behaviour::Invocation> activity = reader.read(row.activity());
    if (!activity) return gone("template", reader.name(row.activity().tree()));
    times.push_back({reader.within(row.time_s(), 0, kDayS - 1, "the time of a row"),
                     static_cast<schedule::Weekdays>(
                         reader.within(row.days(), 1, schedule::kEveryDay, "the days of a row")),
                     reader.within(row.spread_s(), -kDayS, kDayS, "the spread of a row")});
    own->rows.push_back({.time = times.back(),
                         .arrive_by = row.arrive_by(),
                         .go = *go,
                         .activity = *std::move(activity),
                         .sleeps = row.sleeps(),
                         .interruptible = row.interruptible()});
  }
  own->timetable = {times, reader.index().world.clock.weekday_of_day_one};
  return own;
}

absl::StatusOr<SharedSchedule> find_named(const saved::Schedule& in, const SnapshotReader& reader) {
  const std::vector<world::Schedule>& named = reader.index().world.schedules;
  const std::optional<std::uint32_t> index = reader.find_in(named, in.name());
  if (!index) return gone("schedule", reader.name(in.name()));
  // The world owns it.
  return SharedSchedule(SharedSchedule(), &named[*index]);
}

}  // namespace

void save_own_schedule(const world::Schedule& own, saved::Schedule& out, SnapshotWriter& writer) {
  out.set_own(true);
  out.set_name(writer.name(own.name));
  const std::vector<world::Schedule>& named = writer.index().world.schedules;
  if (!std::less()(&own, named.data()) && std::less()(&own, named.data() + named.size())) return;
  for (const world::Row& row : own.rows) {
    saved::Schedule::Row& written = *out.add_rows();
    written.set_time_s(row.time.time_s);
    written.set_days(row.time.days);
    written.set_spread_s(row.time.spread_s);
    written.set_go(writer.destination(row.go));
    writer.write(row.activity, *written.mutable_activity());
    written.set_arrive_by(row.arrive_by);
    written.set_sleeps(row.sleeps);
    written.set_interruptible(row.interruptible);
  }
}

absl::StatusOr<SharedSchedule> load_own_schedule(const saved::Schedule& in,
                                                 const SnapshotReader& reader,
                                                 const world::Group& group) {
  absl::StatusOr<SharedSchedule> own =
      in.rows().empty() ? find_named(in, reader) : load_rows(in, reader);
  if (const world::Row* row = own.ok() ? group.find_row_without_place(**own) : nullptr) {
    return absl::NotFoundError(
        "the schedule goes " + std::string(row->go == world::kHome ? "" : "to ") +
        reader.index().world.name_of_destination(row->go) + ", and the NPC no longer has one");
  }
  return own;
}

}  // namespace townsfolk::sim
