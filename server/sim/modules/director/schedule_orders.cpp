#include "server/sim/modules/director/schedule_orders.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "server/sim/activity/activities.h"
#include "server/sim/module/order_checks.h"
#include "server/sim/module/order_handlers.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim {
namespace {

using SharedSchedule = std::shared_ptr<const world::Schedule>;

constexpr std::size_t kGivenRowsMax = 64;
// `explain` shows this name, and saves hold it.
constexpr const char* kGivenRowsName = "from the game";

absl::StatusOr<world::Row> checked_row(const WorldIndex& index, const v1::SetSchedule::Row& given) {
  const world::World& world = index.world;
  const auto time =
      check_name("at", given.at()).ok() ? schedule::parse_time_of_day(given.at()) : std::nullopt;
  if (!time) {
    return absl::InvalidArgumentError(fmt::format("{} is not a time of day; write one like {}",
                                                  world::quote(given.at()),
                                                  schedule::kTimeOfDayExamples));
  }
  const std::optional<world::DestinationId> go = index.row_destination(given.go());
  if (!go) return unknown_place(index, given.go());
  const absl::StatusOr<std::size_t> tree = index_in(world.templates, "template", given.activity());
  if (!tree.ok()) return tree.status();
  return world::Row{.time = {time->seconds(world.clock.sun)},
                    .go = *go,
                    .activity = {static_cast<behaviour::TreeId>(*tree)},
                    .sleeps = given.activity() == "sleep",
                    .interruptible = !given.has_interruptible() || given.interruptible()};
}

absl::StatusOr<SharedSchedule> named_schedule(const world::World& world, const std::string& name) {
  std::vector<std::string_view> known;
  for (const world::Schedule& schedule : world.schedules) {
    // The pointer owns nothing, because the world owns the schedule.
    if (schedule.name == name) return SharedSchedule(SharedSchedule(), &schedule);
    known.push_back(schedule.name);
  }
  return unknown_name("schedule", name, std::move(known));
}

absl::StatusOr<SharedSchedule> schedule_of_rows(const WorldIndex& index,
                                                const v1::SetSchedule& order) {
  if (auto size = check_count("rows", order.rows_size(), kGivenRowsMax); !size.ok()) return size;
  const world::World& world = index.world;
  auto made = std::make_shared<world::Schedule>(world::Schedule{.name = kGivenRowsName});
  std::vector<schedule::RowTime> times;
  for (const v1::SetSchedule::Row& given : order.rows()) {
    absl::StatusOr<world::Row> row = checked_row(index, given);
    if (!row.ok()) return row.status();
    if (std::ranges::find(times, row->time.time_s, &schedule::RowTime::time_s) != times.end()) {
      return absl::InvalidArgumentError(fmt::format(
          "two rows are both at {}; move one", schedule::format_time_of_day(row->time.time_s)));
    }
    times.push_back(row->time);
    made->rows.push_back(*std::move(row));
  }
  made->timetable = {times, world.clock.weekday_of_day_one};
  return SharedSchedule(std::move(made));
}

// False for a schedule that another module has made, such as the plan for a goal.
bool has_given_schedule(const world::World& world, const Agenda& agenda, Slot npc) {
  const world::Schedule& schedule = agenda.schedule_of(npc);
  const auto is_it = [&](const world::Schedule& each) { return &each == &schedule; };
  return agenda.has_own_schedule(npc) &&
         (schedule.name == kGivenRowsName || std::ranges::any_of(world.schedules, is_it));
}

absl::Status set_schedule(const Town& town, const Agenda& agenda, Activities& activities,
                          const v1::SetSchedule& order) {
  const absl::StatusOr<Slot> npc = living_npc(town, order.npc_id());
  if (!npc.ok()) return npc.status();
  if (order.name().empty() && order.rows().empty()) {
    if (has_given_schedule(town.world, agenda, *npc)) activities.change_schedule(*npc, nullptr);
    return absl::OkStatus();
  }
  if (!order.name().empty() && !order.rows().empty()) {
    return absl::InvalidArgumentError("a schedule is a name or rows; give only one of them");
  }
  absl::StatusOr<SharedSchedule> given = order.rows().empty()
                                             ? named_schedule(town.world, order.name())
                                             : schedule_of_rows(town.index, order);
  if (!given.ok()) return given.status();
  if (const world::Row* row = town.roster.group_of(*npc).find_row_without_place(**given)) {
    const std::string where =
        row->go == world::kHome
            ? "home"
            : "to its own " + world::quote(town.world.name_of_destination(row->go));
    return absl::InvalidArgumentError(fmt::format(
        "a row sends NPC {} {}, and it has none; name a place instead", order.npc_id(), where));
  }
  activities.change_schedule(*npc, *std::move(given));
  return absl::OkStatus();
}

}  // namespace

void add_schedule_order(const Services& services) {
  services.orders.add("set_schedule", [services](const proto::Order& order) {
    return outcome_of(set_schedule(services.town, services.agenda, services.activities,
                                   order.message->set_schedule()));
  });
}

}  // namespace townsfolk::sim
