#include "server/sim/modules/director/given_schedules.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "server/sim/activity/activities.h"
#include "townsfolk/v1/order.pb.h"

namespace townsfolk::sim {
namespace {

constexpr std::size_t kGivenRowsMax = 64;

absl::StatusOr<world::Row> checked_row(const world::World& world, PlaceNames& names,
                                       const v1::SetSchedule::Row& given) {
  const auto time =
      check_name("at", given.at()).ok() ? schedule::parse_time_of_day(given.at()) : std::nullopt;
  if (!time) {
    return absl::InvalidArgumentError(fmt::format("{} is not a time of day; write one like {}",
                                                  world::quote(given.at()),
                                                  schedule::kTimeOfDayExamples));
  }
  const auto go = given.go() == "home" ? world::kHome : names.destination(given.go());
  if (!go) return names.unknown(given.go());
  const absl::StatusOr<std::size_t> tree = index_in(world.templates, "template", given.activity());
  if (!tree.ok()) return tree.status();
  return world::Row{.time = {time->seconds(world.clock.sun)},
                    .go = *go,
                    .activity = {static_cast<behaviour::TreeId>(*tree)},
                    .sleeps = given.activity() == "sleep",
                    .interruptible = !given.has_interruptible() || given.interruptible()};
}

}  // namespace

void GivenSchedules::inherit(const GivenSchedules& previous) {
  for (const auto& [former, bytes] : previous.orders_) {
    v1::SetSchedule order;
    order.ParseFromString(bytes);
    const absl::Status status = handle(order);
    const std::optional<NpcId> npc = services_.town.roster.slot_of(order.npc_id());
    if (!status.ok() && npc) {
      services_.town.note(*npc, "schedule_dropped", {{"reason", std::string(status.message())}});
    }
  }
}

absl::StatusOr<GivenSchedules::Schedule> GivenSchedules::named_schedule(
    const std::string& name) const {
  std::vector<std::string_view> known;
  for (const world::Schedule& schedule : services_.town.world.schedules) {
    // The world owns it.
    if (schedule.name == name) return Schedule(Schedule(), &schedule);
    known.push_back(schedule.name);
  }
  return unknown_name("schedule", name, std::move(known));
}

absl::StatusOr<GivenSchedules::Schedule> GivenSchedules::schedule_of_rows(
    const v1::SetSchedule& order) const {
  if (auto size = check_count("rows", order.rows_size(), kGivenRowsMax); !size.ok()) return size;
  const world::World& world = services_.town.world;
  auto made = std::make_shared<world::Schedule>(world::Schedule{.name = "from the game"});
  std::vector<schedule::RowTime> times;
  for (const v1::SetSchedule::Row& given : order.rows()) {
    absl::StatusOr<world::Row> row = checked_row(world, names_, given);
    if (!row.ok()) return row.status();
    if (std::ranges::find(times, row->time.time_s, &schedule::RowTime::time_s) != times.end()) {
      return absl::InvalidArgumentError(fmt::format(
          "two rows are both at {}; move one", schedule::format_time_of_day(row->time.time_s)));
    }
    times.push_back(row->time);
    made->rows.push_back(*std::move(row));
  }
  made->timetable = {times, world.clock.weekday_of_day_one};
  return Schedule(std::move(made));
}

absl::Status GivenSchedules::handle(const v1::SetSchedule& order) {
  const absl::StatusOr<NpcId> npc = living_npc(services_.town, order.npc_id());
  if (!npc.ok()) return npc.status();
  if (order.name().empty() && order.rows().empty()) {
    if (orders_.erase(*npc) > 0) services_.activities.change_schedule(*npc, nullptr);
    return absl::OkStatus();
  }
  if (!order.name().empty() && !order.rows().empty()) {
    return absl::InvalidArgumentError("a schedule is a name or rows; give only one of them");
  }
  absl::StatusOr<Schedule> given =
      order.rows().empty() ? named_schedule(order.name()) : schedule_of_rows(order);
  if (!given.ok()) return given.status();
  const std::vector<world::Row>& rows = (*given)->rows;
  if (services_.town.roster.home(*npc) == world::kNoPlace &&
      std::ranges::find(rows, world::kHome, &world::Row::go) != rows.end()) {
    return absl::InvalidArgumentError(fmt::format(
        "a row sends NPC {} home, and it has none; name a place instead", order.npc_id()));
  }
  orders_[*npc] = order.SerializeAsString();
  services_.activities.change_schedule(*npc, *std::move(given));
  return absl::OkStatus();
}

// The agenda carries the schedules that are in force. These orders are for the next reload.
void GivenSchedules::serialize(StateStream& stream) {
  stream.fields(orders_);
  if (!stream.reading()) return;
  for (const auto& [npc, bytes] : orders_) check_order(npc, stream);
}

void GivenSchedules::carry_traveller(NpcId npc, StateStream& stream) {
  if (!stream.value(orders_.contains(npc))) return;
  stream.fields(orders_[npc]);
  if (stream.reading()) check_order(npc, stream);
}

void GivenSchedules::check_order(NpcId npc, const StateStream& stream) const {
  v1::SetSchedule order;
  stream.require(order.ParseFromString(orders_.at(npc)) &&
                     services_.town.roster.slot_of(order.npc_id()) == npc,
                 "a schedule that the game gave");
}

}  // namespace townsfolk::sim
