#include "server/sim/modules/goals/goal_attributes.h"

#include <algorithm>
#include <cmath>

namespace townsfolk::sim {

learning::Amounts GoalAttributes::of(Slot npc) const {
  learning::Amounts amounts{};
  behaviour::ValueArena arena;
  for (std::size_t i = 0; i < rules_.attributes.size(); ++i) {
    const auto& [name, least, most, weight] = rules_.attributes[i];
    const double value =
        town_.world.program.read_attribute(trees_.attributes_of(npc), name, arena).number();
    // A tree or the director may have written anything.
    amounts[i] = std::isnan(value)
                     ? least
                     : learning::to_amount(
                           std::clamp(value, learning::to_value(least), learning::to_value(most)));
  }
  return amounts;
}

void GoalAttributes::write(Slot npc, std::size_t attribute, learning::Amount amount) {
  town_.world.program.write_attribute(trees_.attributes_of(npc), rules_.attributes[attribute].name,
                                      behaviour::Value::of_real(learning::to_value(amount)));
  trees_.notice_changes(npc);
}

void GoalAttributes::apply(Slot npc, const learning::Amounts& effects) {
  learning::Amounts amounts = of(npc);
  rules_.apply(effects, amounts);
  for (std::size_t i = 0; i < rules_.attributes.size(); ++i) {
    if (effects[i] != 0) write(npc, i, amounts[i]);
  }
  trees_.rouse(npc);
}

learning::Amounts GoalAttributes::start_of(Slot npc) const {
  return town_.world.goals->draw_start(town_.world.seed, town_.roster.group_of(npc).entry,
                                       town_.roster.id_of(npc));
}

}  // namespace townsfolk::sim
