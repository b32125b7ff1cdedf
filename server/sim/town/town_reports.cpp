#include "server/sim/town/town_reports.h"

#include <cmath>

#include "server/sim/town/town.h"
#include "server/sim/town/value_text.h"
#include "server/world/trees/template_library.h"

namespace townsfolk::sim {
namespace {

void note_date_change(Town& town, const schedule::Date& before) {
  const schedule::CalendarRules& rules = town.world.calendar;
  const schedule::Date& now = town.date.now();
  if (now.season != before.season) {
    town.note(kNoSlot, "season_started", {{"season", rules.seasons[now.season.value()].name}});
  }
  if (now.weather != before.weather) {
    town.note(kNoSlot, "weather_changed",
              {{"weather", now.weather ? rules.weathers[*now.weather] : ""}});
  }
  for (std::size_t i = 0; i < rules.occasions.size(); ++i) {
    if (now.occasions[i] == before.occasions[i]) continue;
    town.note(kNoSlot, now.occasions[i] ? "occasion_started" : "occasion_ended",
              {{"occasion", rules.occasions[i].name}});
  }
}

void show_date(Town& town, proto::PropertyId first) {
  for (std::size_t i = 0; i < world::kCalendarProperties.size(); ++i) {
    const auto id = static_cast<proto::PropertyId>(first + i);
    town.entities.derive_property(id, [&town, i](Slot) -> proto::PropertyValue {
      return town.date.names(town.date.now()).at(i);
    });
    town.date.changed_from.connect([&town, i, id](const schedule::Date& before) {
      if (town.date.names(before).at(i) == town.date.names(town.date.now()).at(i)) return;
      town.entities.mark_property_changed(Properties::kWorld, id);
    });
  }
}

void show_town_value(Town& town, const world::ShownValue& shown) {
  town.entities.derive_property(shown.property, [&town, &shown](Slot) {
    return property_value_of(town.world.program, town.values.get(shown.slot));
  });
  town.values.value_changed.connect([&town, &shown](const TownValues::Variable& variable) {
    if (variable.second.offset != shown.slot.offset) return;
    town.entities.mark_property_changed(Properties::kWorld, shown.property);
  });
}

void add_date_and_value_metrics(const Town& town, std::vector<Metric>& metrics) {
  const schedule::CalendarRules& rules = town.world.calendar;
  const schedule::Date& now = town.date.now();
  const auto add = [&](std::string_view name, std::string_view help, double value,
                       Metric::Label label) {
    metrics.push_back({name, help, Metric::Kind::kGauge, value, label});
  };
  for (std::size_t i = 0; i < rules.seasons.size(); ++i) {
    add("season", "1 for the current season.", now.season == i, {"season", rules.seasons[i].name});
  }
  for (std::size_t i = 0; i < rules.weathers.size(); ++i) {
    add("weather", "1 for the current weather.", now.weather == i, {"weather", rules.weathers[i]});
  }
  for (std::size_t i = 0; i < rules.occasions.size(); ++i) {
    add("occasion", "1 for each current occasion.", now.occasions[i],
        {"occasion", rules.occasions[i].name});
  }
  const behaviour::Code& code = town.world.program.code();
  for (const auto& [name, slot] : code.town_values) {
    if (!code.is_declared_town_value(slot) || !slot.type.is_scalar()) continue;
    const behaviour::Value value = town.values.get(slot);
    if (!value.is_number() || world::is_hidden_town_value(name)) continue;
    add("town_value", "A number of the town, or 1 for true.", value.number(), {"name", name});
  }
}

}  // namespace

void report_date_and_values(Town& town) {
  if (const auto first = town.world.first_calendar_property) show_date(town, *first);
  for (const world::ShownValue& shown : town.world.shown_town_values) show_town_value(town, shown);
  town.date.changed_from.connect(std::bind_front(note_date_change, std::ref(town)));
  town.hooks.entered.connect([&town](std::span<const Slot> /*npcs*/, Entry entry) {
    if (entry == Entry::kNewTown) note_date_change(town, {});
  });
  town.values.value_changed.connect([&town](const TownValues::Variable& variable) {
    if (&variable == town.date.forced_weather_variable()) return town.date.update(town.now());
    if (!town.recording || world::is_hidden_town_value(variable.first)) return;
    behaviour::ValueArena arena;
    const behaviour::Value value = town.values.get(variable.second, arena);
    Note::Field field{"value", value.number()};
    if (value.kind == behaviour::Value::Kind::kBool || !value.is_number()) {
      field.value = value_text(town.world.program, value);
    }
    town.note(kNoSlot, "town_value_changed", {{"town_value", variable.first}, std::move(field)});
  });
  town.hooks.metrics.connect(std::bind_front(add_date_and_value_metrics, std::cref(town)));
}

void show_body_radii(Town& town) {
  if (!town.world.body_radius_property) return;
  town.entities.derive_property(*town.world.body_radius_property,
                                [&town](Slot entity) -> proto::PropertyValue {
                                  if (town.entities.is_creature(entity)) return {};
                                  const float radius_m = town.roster.group_of(entity).radius_m;
                                  if (radius_m == nav::kBodyRadiusM) return {};
                                  return std::round(double{radius_m} * 100) / 100;
                                });
}

}  // namespace townsfolk::sim
