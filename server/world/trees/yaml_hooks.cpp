#include "server/world/trees/yaml_hooks.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/world/trees/tree_keys.h"
#include "server/world/trees/yaml_values.h"

namespace townsfolk::world {
namespace {

behaviour::Precondition read_precondition(const YamlNode& entry, const YamlReader& reader) {
  const ValueReader values(reader);
  if (!entry.is_map()) return {.statement = values.test(entry)};
  reader.is_map_of(&entry, "a precondition", kPreconditionKeys);
  const std::size_t phase =
      read_choice(entry.find("phase"), kPreconditionPhases, reader).value_or(0);
  behaviour::Precondition made{.on_enter = phase != 1,
                               .on_update = phase != 0,
                               .joins_with_or = reader.flag(entry.find("or")).value_or(false)};
  const YamlNode* test = entry.find("if");
  const YamlNode* effect = entry.find("do");
  if ((test == nullptr) == (effect == nullptr)) {
    reader.error(entry.at, "a precondition takes either 'if' or 'do'; give it one of them");
  } else {
    made.statement = test != nullptr ? values.test(*test) : values.effect(*effect);
  }
  return made;
}

behaviour::Effector read_effector(const YamlNode& entry, const YamlReader& reader) {
  const ValueReader values(reader);
  if (!entry.is_map()) return {.statement = values.effect(entry)};
  reader.is_map_of(&entry, "an effector", kEffectorKeys);
  const std::size_t phase = read_choice(entry.find("phase"), kEffectorPhases, reader).value_or(2);
  behaviour::Effector made{.on_success = phase != 1, .on_failure = phase != 0};
  if (const YamlNode* effect = reader.required(entry, "do", "$count = 0")) {
    made.statement = values.effect(*effect);
  }
  return made;
}

std::optional<behaviour::Listener> read_listener(const YamlNode& entry, const YamlReader& reader) {
  if (!reader.is_map_of(&entry, "a listener", kListenerKeys)) return {};
  const auto event = reader.name(reader.required(entry, "event", "alarm"));
  const auto tree = reader.name(reader.required(entry, "run", "flee"));
  if (!event || !tree) return {};
  return behaviour::Listener{
      .event = *event,
      .tree = *tree,
      .transfers = read_choice(entry.find("then"), kListenerEnds, reader) == 1U,
      .stops_propagation = !reader.flag(entry.find("propagate")).value_or(true),
      .at = to_where(entry.at)};
}

}  // namespace

std::optional<std::size_t> read_choice(const YamlNode* value, Words choices,
                                       const YamlReader& reader) {
  const std::optional<std::string> text = reader.text(value);
  if (!text) return std::nullopt;
  const auto found = std::ranges::find(choices, *text);
  if (found != choices.end()) return found - choices.begin();
  reader.error(value->at, fmt::format("{} cannot be {}; {}", quote(value->key), quote(*text),
                                      suggest(*text, choices)));
  return std::nullopt;
}

void read_hooks(const YamlNode& map, const YamlReader& reader, behaviour::Node& node) {
  for (const YamlNode& entry : YamlReader::one_or_more(map.find("before"))) {
    node.preconditions.push_back(read_precondition(entry, reader));
  }
  for (const YamlNode& entry : YamlReader::one_or_more(map.find("after"))) {
    node.effectors.push_back(read_effector(entry, reader));
  }
  for (const YamlNode& entry : YamlReader::one_or_more(map.find("events"))) {
    if (auto listener = read_listener(entry, reader)) node.listeners.push_back(*listener);
  }
}

std::vector<behaviour::Transition> read_transitions(const YamlNode* list,
                                                    const YamlReader& reader) {
  using When = behaviour::Transition::When;
  const ValueReader values(reader);
  std::vector<behaviour::Transition> made;
  for (const YamlNode& entry : YamlReader::one_or_more(list)) {
    if (entry.is_scalar()) {
      made.push_back({.when = When::kDone, .target = entry.text, .at = to_where(entry.at)});
      continue;
    }
    if (!reader.is_map_of(&entry, "a transition", kTransitionKeys)) continue;
    const auto target = reader.name(reader.required(entry, "to", "resting"));
    if (!target) continue;
    constexpr std::array kWhens = {When::kDone, When::kSuccess, When::kFailure, When::kAlways};
    const auto when = read_choice(entry.find("when"), kTransitionMoments, reader);
    behaviour::Transition& transition = made.emplace_back(behaviour::Transition{
        .when = kWhens[when.value_or(0)], .target = *target, .at = to_where(entry.at)});
    if (const YamlNode* test = entry.find("if")) {
      if (when) reader.error(entry.at, "a transition takes 'if' or 'when'; remove one of them");
      transition.when = When::kTest;
      transition.test = values.test(*test);
    }
    for (const YamlNode& effect : YamlReader::one_or_more(entry.find("do"))) {
      transition.effects.push_back(values.effect(effect));
    }
  }
  return made;
}

}  // namespace townsfolk::world
