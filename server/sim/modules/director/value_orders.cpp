#include "server/sim/modules/director/value_orders.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <cfloat>

#include "server/sim/behaviour/behaviour_trees.h"
#include "server/sim/module/order_checks.h"
#include "server/sim/module/order_handlers.h"
#include "server/world/trees/template_library.h"
#include "townsfolk/v1/order.pb.h"
#include "townsfolk/v1/request.pb.h"

namespace townsfolk::sim {
namespace {

using Variable = TownValues::Variable;
using NamedValues = google::protobuf::RepeatedPtrField<v1::AttributeValue>;

constexpr std::size_t kValuesPerOrderMax = 64;
// An answer must fit in one message.
constexpr std::size_t kAnsweredValuesBytesMax = 48'000;

// The attributes, or the values of the town.
struct Variables {
  absl::StatusOr<const Variable*> find(const std::string& name) const {
    const auto found = layouts.find(name);
    if (found != layouts.end() && !world::is_hidden_town_value(name)) return &*found;
    std::vector<std::string_view> known;
    for (const Variable* variable : listed()) known.emplace_back(variable->first);
    return unknown_name(noun, name, std::move(known));
  }

  // The town's copy of an attribute is listed only once it has been written.
  std::vector<const Variable*> listed() const {
    std::vector<const Variable*> variables;
    for (const Variable& variable : layouts) {
      const auto& [name, slot] = variable;
      const bool is_unused = &layouts == &code.town_values && !code.is_declared_town_value(slot) &&
                             std::equal(values + slot.offset, values + slot.offset + slot.bytes(),
                                        &code.initial_attributes[slot.offset]);
      if (!is_unused && !world::is_hidden_town_value(name)) variables.push_back(&variable);
    }
    return variables;
  }

  std::string_view noun;
  const behaviour::Code& code;
  const behaviour::Layouts& layouts;
  const std::byte* values;
};

Variables attributes_of(const Services& services, Slot entity) {
  const behaviour::Code& code = services.town.world.program.code();
  return {"attribute", code, code.attributes, services.attributes.of(entity)};
}

Variables values_of(const Town& town) {
  const behaviour::Code& code = town.world.program.code();
  return {"town value", code, code.town_values, town.values.town()};
}

absl::StatusOr<behaviour::Value> checked_number(const std::string& field, behaviour::Type type,
                                                double number) {
  const double most = type.base == behaviour::Type::Base::kFloat ? FLT_MAX : DBL_MAX;
  if (auto range = check_number(field, number, -most, most); !range.ok()) return range;
  const behaviour::Value value = behaviour::Value::of_real(number);
  if (!type.is_integer() || behaviour::convert(value, type.base).number() == number) return value;
  return absl::InvalidArgumentError(
      fmt::format("{} cannot hold {}; give a whole number that fits its type", field, number));
}

absl::StatusOr<behaviour::Value> checked_value(const behaviour::Program& program,
                                               const std::string& field, behaviour::Type type,
                                               const v1::AttributeValue& given) {
  using Base = behaviour::Type::Base;
  const auto holds = [&](Base base) {
    return !type.list && (type.base == base || type.base == Base::kAny);
  };
  const bool holds_number = type.is_integer() || type.is_real() || holds(Base::kAny);
  if (given.has_flag() && holds(Base::kBool)) return behaviour::Value::of_bool(given.flag());
  if (given.has_number() && holds_number) return checked_number(field, type, given.number());
  if (given.has_text() && holds(Base::kText)) {
    if (const auto text = program.find_text(given.text())) return behaviour::Value::of_text(*text);
    return absl::NotFoundError(fmt::format(
        "the world does not know the text {}; list it under director.texts in the world file",
        world::quote(given.text())));
  }
  const std::string_view remedy = holds_number         ? "give a number"
                                  : holds(Base::kBool) ? "give a flag"
                                  : holds(Base::kText)
                                      ? "give a text"
                                      : "only trees can set a list, struct or object";
  return absl::InvalidArgumentError(fmt::format("{} cannot hold that; {}", field, remedy));
}

using Assignments = std::vector<std::pair<const Variable*, behaviour::Value>>;

absl::StatusOr<Assignments> checked_assignments(const behaviour::Program& program,
                                                const Variables& variables, std::string_view field,
                                                const NamedValues& values) {
  if (auto size = check_count(field, values.size(), kValuesPerOrderMax); !size.ok()) return size;
  Assignments assignments;
  for (const v1::AttributeValue& given : values) {
    const absl::StatusOr<const Variable*> variable = variables.find(given.name());
    if (!variable.ok()) return variable.status();
    const absl::StatusOr<behaviour::Value> value =
        checked_value(program, fmt::format("the {} {}", variables.noun, world::quote(given.name())),
                      (*variable)->second.type, given);
    if (!value.ok()) return value.status();
    assignments.emplace_back(*variable, *value);
  }
  return assignments;
}

absl::Status set_attributes(const Services& services, const v1::SetAttributes& order) {
  const absl::StatusOr<Slot> entity = living_entity(services.town, order.npc_id());
  if (!entity.ok()) return entity.status();
  const absl::StatusOr<Assignments> assignments =
      checked_assignments(services.town.world.program, attributes_of(services, *entity),
                          "attributes", order.attributes());
  if (!assignments.ok()) return assignments.status();
  for (const auto& [variable, value] : *assignments) {
    write_slot(variable->second, services.attributes.of(*entity) + variable->second.offset, value);
  }
  services.attributes.notice_changes(*entity);
  services.town.entities.control(*entity).wake_tree(*entity);
  return absl::OkStatus();
}

absl::Status set_town_values(Town& town, const proto::Order& order) {
  const absl::StatusOr<Assignments> assignments = checked_assignments(
      town.world.program, values_of(town), "values", order.message->set_town_values().values());
  if (!assignments.ok()) return assignments.status();
  for (const auto& [variable, value] : *assignments) {
    town.values.set(*variable, value, TownValues::cause_of_set(order.is_repeated));
  }
  return absl::OkStatus();
}

absl::Status set_weather(Town& town, const proto::Order& order) {
  const Variable* forced = town.date.forced_weather_variable();
  if (forced == nullptr) {
    return absl::FailedPreconditionError(
        "this world has no weather; add 'weather' under 'calendar' in the world file");
  }
  const std::string& name = order.message->set_weather().weather();
  absl::Status known = index_in(town.world.calendar.weathers, "weather", name).status();
  if (!name.empty() && !known.ok()) return known;
  town.values.set(*forced, behaviour::Value::of_text(town.world.program.find_text(name).value()),
                  TownValues::cause_of_set(order.is_repeated));
  return absl::OkStatus();
}

// Gives false if it has left some out, because they would not fit in an answer.
bool write_values(const behaviour::Program& program, std::span<const Variable* const> variables,
                  const std::byte* values, std::size_t bytes_max, NamedValues& out) {
  using Kind = behaviour::Value::Kind;
  std::size_t bytes = 0;
  for (const Variable* variable : variables) {
    behaviour::ValueArena arena;
    const behaviour::Value value =
        read_slot(variable->second, values + variable->second.offset, arena);
    v1::AttributeValue written;
    written.set_name(variable->first);
    if (value.kind == Kind::kBool) {
      written.set_flag(value.integer != 0);
    } else if (value.is_number()) {
      written.set_number(value.number());
    } else {
      *(value.kind == Kind::kText ? written.mutable_text() : written.mutable_json()) =
          value_text(program, value);
    }
    bytes += written.ByteSizeLong() + sizeof(std::uint32_t);
    if (bytes > bytes_max) return false;
    *out.Add() = std::move(written);
  }
  return true;
}

proto::Outcome get_values(const behaviour::Program& program, const Variables& variables,
                          const google::protobuf::RepeatedPtrField<std::string>& names) {
  absl::Status status = check_count("names", names.size(), kValuesPerOrderMax);
  std::vector<const Variable*> wanted =
      names.empty() ? variables.listed() : std::vector<const Variable*>();
  for (int i = 0; i < names.size() && status.ok(); ++i) {
    const absl::StatusOr<const Variable*> variable = variables.find(names[i]);
    status = variable.status();
    if (status.ok()) wanted.push_back(*variable);
  }
  auto done = std::make_shared<v1::Done>();
  if (status.ok() && !write_values(program, wanted, variables.values, kAnsweredValuesBytesMax,
                                   *done->mutable_values())) {
    status = absl::InvalidArgumentError(fmt::format(
        "these values take more than {} bytes; ask for fewer names", kAnsweredValuesBytesMax));
  }
  return outcome_of(status, std::move(done));
}

void explain_values(const Services& services, proto::NpcId id, v1::Explanation& out) {
  constexpr std::size_t kExplainedBytesMax = 8'000;
  const Town& town = services.town;
  const std::optional<Slot> entity = town.entities.slot_of(id);
  if (!entity) return;
  const Variables attributes = attributes_of(services, *entity);
  write_values(town.world.program, attributes.listed(), attributes.values, kExplainedBytesMax,
               *out.mutable_attributes());
  write_values(town.world.program, values_of(town).listed(), town.values.town(), kExplainedBytesMax,
               *out.mutable_town_values());
  for (const std::string& name : town.date.names(town.date.now())) {
    for (const absl::string_view part : absl::StrSplit(name, ',', absl::SkipEmpty())) {
      out.add_calendar(std::string(part));
    }
  }
}

}  // namespace

void add_value_orders(const Services& services) {
  Town& town = services.town;
  services.orders.add("set_attributes", [services](const proto::Order& order) {
    return outcome_of(set_attributes(services, order.message->set_attributes()));
  });
  services.orders.add("get_attributes", [services](const proto::Order& order) {
    const v1::GetAttributes& wanted = order.message->get_attributes();
    const absl::StatusOr<Slot> entity = living_entity(services.town, wanted.npc_id());
    if (!entity.ok()) return outcome_of(entity.status());
    return get_values(services.town.world.program, attributes_of(services, *entity),
                      wanted.names());
  });
  services.orders.add("set_town_values", [&town](const proto::Order& order) {
    return outcome_of(set_town_values(town, order));
  });
  services.orders.add("get_town_values", [&town](const proto::Order& order) {
    return get_values(town.world.program, values_of(town),
                      order.message->get_town_values().names());
  });
  services.orders.add("set_weather", [&town](const proto::Order& order) {
    return outcome_of(set_weather(town, order));
  });
  town.hooks.explain.connect(std::bind_front(explain_values, services));
}

}  // namespace townsfolk::sim
