#include "server/world/trees/yaml_writer.h"

#include <fmt/core.h>

#include <cmath>

#include "server/world/trees/yaml_text.h"
#include "server/world/trees/yaml_tree.h"
#include "server/world/trees/yaml_values.h"

namespace townsfolk::world {
namespace {

using behaviour::Node;
using behaviour::NodeKind;
using behaviour::Operand;
using behaviour::Parameter;
using YamlKind = YamlNode::Kind;

YamlNode plain(std::string_view text) {
  return {.kind = YamlKind::kScalar, .text = std::string(text)};
}

void add(YamlNode& map, std::string_view key, YamlNode value) {
  map.kind = YamlKind::kMap;
  value.key = key;
  map.items.push_back(std::move(value));
}

void add(YamlNode& map, std::string_view key, std::string_view text) { add(map, key, plain(text)); }

template <typename Item, typename Write>
YamlNode list_of(const std::vector<Item>& items, Write write) {
  YamlNode list{.kind = YamlKind::kList};
  for (const Item& item : items) list.items.push_back(write(item));
  return list;
}

template <typename Item, typename Write>
void add_list(YamlNode& map, std::string_view key, const std::vector<Item>& items, Write write) {
  if (!items.empty()) add(map, key, list_of(items, write));
}

YamlNode literal_yaml(const Operand& value) {
  if (value.kind == Operand::Kind::kNull) return {};
  if (value.kind == Operand::Kind::kList) return list_of(value.items, literal_yaml);
  if (value.kind == Operand::Kind::kText) {
    return {.kind = YamlKind::kScalar, .text = value.text, .quoted = true};
  }
  if (value.kind != Operand::Kind::kStruct) return plain(to_text(value));
  YamlNode map{.kind = YamlKind::kMap};
  for (const Operand& item : value.items) add(map, item.field, literal_yaml(item));
  return map;
}

std::string duration_text(const Operand& ms) {
  if (!ms.is_number()) return to_text(ms);
  if (ms.number() <= 0) return "0";
  // The runtime rounds up to whole milliseconds too.
  const double whole = std::ceil(ms.number());
  return std::fmod(whole, 1000) == 0 ? fmt::format("{:.0f}s", whole / 1000)
                                     : fmt::format("{:.0f}ms", whole);
}

// Returns the argument in the short form that follows a word's key, if it has one.
std::optional<std::string> short_argument(const Parameter& parameter, const Operand& given) {
  if (parameter.kind == Parameter::Kind::kNumber) return to_text(given);
  if (parameter.kind == Parameter::Kind::kDuration && given.is_number())
    return duration_text(given);
  if (reads_as_expression(to_text(given))) return to_text(given);
  const bool takes_text =
      parameter.kind == Parameter::Kind::kText || parameter.kind == Parameter::Kind::kFacing;
  if (takes_text && given.kind == Operand::Kind::kText && !reads_as_expression(given.text)) {
    return given.text;
  }
  return std::nullopt;
}

void add_call(YamlNode& map, const Operand& call) {
  const behaviour::WordInfo* word = behaviour::find_word(call.text);
  YamlNode arguments{.kind = YamlKind::kList};
  bool is_short = word != nullptr && word->word != behaviour::Word::kRun && !call.items.empty() &&
                  call.items.size() <= word->parameters.size();
  for (std::size_t i = 0; is_short && i < call.items.size(); ++i) {
    const std::optional<std::string> text = short_argument(word->parameters[i], call.items[i]);
    is_short = text.has_value();
    arguments.items.push_back(plain(text.value_or("")));
  }
  if (is_short) {
    add(map, word->name, arguments.items.size() == 1 ? arguments.items[0] : arguments);
  } else {
    add(map, "call", to_text(call));
  }
}

YamlNode precondition_yaml(const behaviour::Precondition& each) {
  YamlNode map;
  add(map, each.statement.is_test ? "if" : "do", to_text(each.statement));
  if (each.on_update) add(map, "phase", each.on_enter ? "both" : "update");
  if (each.joins_with_or) add(map, "or", "true");
  return map;
}

YamlNode effector_yaml(const behaviour::Effector& each) {
  YamlNode map;
  add(map, "do", to_text(each.statement));
  if (each.on_success != each.on_failure)
    add(map, "phase", each.on_success ? "success" : "failure");
  return map;
}

YamlNode listener_yaml(const behaviour::Listener& each) {
  YamlNode map;
  add(map, "event", each.event);
  add(map, "run", each.tree);
  if (each.transfers) add(map, "then", "stay");
  if (each.stops_propagation) add(map, "propagate", "false");
  return map;
}

YamlNode transition_yaml(const behaviour::Transition& each) {
  constexpr std::array<std::string_view, 5> kWhenNames = {"always", "", "success", "failure",
                                                          "done"};
  YamlNode map;
  add(map, "to", each.target);
  if (each.when == behaviour::Transition::When::kTest) {
    add(map, "if", to_text(each.test));
  } else {
    add(map, "when", kWhenNames[static_cast<std::size_t>(each.when)]);
  }
  add_list(map, "do", each.effects, [](const auto& effect) { return plain(to_text(effect)); });
  return map;
}

YamlNode node_yaml(const Node& node);

YamlNode condition_yaml(const Node& node) {
  const bool is_bare =
      node.kind == NodeKind::kStatement && node.statement.is_test && !node.has_hooks();
  return is_bare ? plain(to_text(node.statement)) : node_yaml(node);
}

YamlNode branches_yaml(const Node& node) {
  YamlNode list{.kind = YamlKind::kList};
  for (std::size_t i = 0; i < node.children.size(); i += 2) {
    YamlNode& branch = list.items.emplace_back();
    add(branch, "when", condition_yaml(node.children[i]));
    add(branch, "then", node_yaml(node.children[i + 1]));
  }
  return list;
}

// The keys that stand beside the node's own, and are read before its children.
void add_options(YamlNode& map, const Node& node) {
  using enum NodeKind;
  const behaviour::NodeOptions& options = node.options;
  const bool counts = node.kind >= kLoop && node.kind != kKeep;
  const bool draws = node.kind == kChoose || options.shuffled;
  const bool endless = node.kind == kLoop && node.has_no_count();
  if ((counts || draws) && !node.operand.absent() && !endless) {
    add(map, counts ? "count" : "draw", to_text(node.operand));
  }
  if (node.kind == kKeep && options.in_ticks) add(map, "ticks", to_text(node.operand));
  if (node.kind == kKeep && !options.in_ticks) add(map, "for", duration_text(node.operand));
  if (node.kind == kLog) add(map, "message", node.operand.text);
  if (node.kind == kLoop && options.result) add(map, "until", to_text(*options.result));
  if (node.kind == kStates) add(map, "start", node.name);
  if (node.kind != kNot && options.every_tick != (node.kind == kKeep)) {
    add(map, "every_tick", options.every_tick ? "true" : "false");
  }
  if (options.shuffled) add(map, "shuffle", "true");
  if (options.is_final) add(map, "final", "true");
  if (options.restarts) add(map, "restart", "true");
  if (options.fails_on_all) add(map, "fail_on", "all");
  if (options.succeeds_on_one) add(map, "succeed_on", "one");
  if (!options.aborts_siblings) add(map, "abort", "false");
  if (!node.custom.empty() && node.kind != kWaitUntil) {
    add(map, node.kind == kLimit ? "refill_if" : "stop_if", condition_yaml(node.custom[0]));
  }
}

std::string end_text(const Operand& status) {
  if (status.kind != Operand::Kind::kText) return to_text(status);
  return status.text == "BT_SUCCESS" ? "success" : "failure";
}

void add_body(YamlNode& map, const Node& node) {
  using enum NodeKind;
  const std::string_view key = keyword(node);
  YamlNode named{.kind = YamlKind::kMap};
  switch (node.kind) {
    case kSucceed:
    case kFail:
      add(map, key, YamlNode{});
      break;
    case kStatement:
      add(map, key, to_text(node.statement));
      break;
    case kPriority:
      add(map, key, branches_yaml(node));
      break;
    case kAction:
      add_call(map, node.operand);
      if (node.options.result) add(map, "result", to_text(*node.options.result));
      break;
    case kWaitUntil:
      add(map, key, condition_yaml(node.custom[0]));
      if (!node.children.empty()) add(map, "then", node_yaml(node.children[0]));
      break;
    case kEnd:
      add(map, key, end_text(node.operand));
      if (node.options.outermost) add(map, "outermost", "true");
      break;
    case kSubtree:
      add(map, key,
          node.operand.kind == Operand::Kind::kText ? node.operand.text : to_text(node.operand));
      for (const Operand& argument : node.arguments)
        add(named, argument.field, literal_yaml(argument));
      if (!node.arguments.empty()) add(map, "with", std::move(named));
      break;
    case kIfElse:
      add(map, key, condition_yaml(node.children[0]));
      add(map, "then", node_yaml(node.children[1]));
      add(map, "else", node_yaml(node.children[2]));
      break;
    case kStates:
      for (const Node& state : node.children) add(named, state.name, node_yaml(state));
      add(map, key, std::move(named));
      break;
    case kState:
      if (!node.children.empty()) add(map, "do", node_yaml(node.children[0]));
      add_list(map, "next", node.transitions, transition_yaml);
      break;
    case kSequence:
    case kSelector:
    case kChoose:
    case kParallel:
      add(map, key, list_of(node.children, node_yaml));
      break;
    default:
      add(map, key, node_yaml(node.children[0]));
  }
}

YamlNode node_yaml(const Node& node) {
  YamlNode map{.kind = YamlKind::kMap};
  if (!node.weight.absent()) add(map, "weight", to_text(node.weight));
  add_list(map, "before", node.preconditions, precondition_yaml);
  add_options(map, node);
  add_body(map, node);
  add_list(map, "after", node.effectors, effector_yaml);
  add_list(map, "events", node.listeners, listener_yaml);
  return map.items.size() == 1 && map.items[0].is_null() ? plain(map.items[0].key) : map;
}

void add_declarations(YamlNode& top, std::string_view key,
                      const std::vector<behaviour::Variable>& variables) {
  YamlNode map;
  for (const behaviour::Variable& variable : variables) {
    YamlNode typed;
    add(typed, "type", type_name(variable.type));
    if (!variable.initial.absent()) add(typed, "value", literal_yaml(variable.initial));
    add(map, variable.name, variable.is_duration ? plain(duration_text(variable.initial)) : typed);
  }
  if (!variables.empty()) add(top, key, std::move(map));
}

}  // namespace

std::string write_yaml_tree(const behaviour::Definition& tree) {
  YamlNode top;
  add(top, "format", std::to_string(kTreeFormat));
  if (!tree.name.empty()) add(top, "name", tree.name);
  add_declarations(top, "parameters", tree.parameters);
  add_declarations(top, "variables", tree.variables);
  add_declarations(top, "attributes", tree.attributes);
  add(top, "tree", node_yaml(tree.root));
  return to_yaml_text(top);
}

}  // namespace townsfolk::world
