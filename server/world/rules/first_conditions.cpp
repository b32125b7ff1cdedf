#include "server/world/rules/first_conditions.h"

#include "cognition/behaviour/code.h"

namespace townsfolk::world {

FirstConditions::FirstConditions(const World& world)
    : world_(world), attributes_(world.program.code().initial_attributes) {}

FirstConditions::FirstConditions(const World& world, NpcId npc) : FirstConditions(world) {
  for (const StartValue& start : world.starts[world.group_of(npc).entry]) {
    start.draw(world.seed, npc, attributes_.data());
  }
}

void FirstConditions::set_amounts(const learning::Amounts& amounts) {
  const learning::Rules& rules = world_.goals->rules;
  for (std::size_t i = 0; i < rules.attributes.size(); ++i) {
    world_.program.write_attribute(attributes_.data(), rules.attributes[i].name,
                                   behaviour::Value::of_real(learning::to_value(amounts[i])));
  }
}

bool FirstConditions::holds(behaviour::ConditionId id, schedule::Moment at) {
  at_ = at;
  const auto [value, fault] = runner_.evaluate(world_.program.code().conditions[id].expression,
                                               {.attributes = attributes_.data()});
  return fault == behaviour::Fault::kNone && to_status(value) == behaviour::Status::kSuccess;
}

behaviour::DayTimes FirstConditions::day_times() {
  const schedule::Sun sun = world_.clock.sun;
  return {at_.time_ms() / 1000.0, static_cast<double>(sun.rise_s), static_cast<double>(sun.set_s)};
}

behaviour::Value FirstConditions::date(behaviour::DatePart part) {
  return names_.part(world_.calendar.at(at_).date, part);
}

bool FirstConditions::is_on(behaviour::Symbol name) {
  return names_.is_on(world_.calendar.at(at_).date, name);
}

// The town's values begin with a copy of the attributes, so those bytes serve every named owner.
const std::byte* FirstConditions::attributes_of(const behaviour::Value& owner) {
  if (owner.kind != behaviour::Value::Kind::kText) return nullptr;
  return world_.program.code().initial_town_values.data();
}

}  // namespace townsfolk::world
