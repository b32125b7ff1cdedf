#include "server/world/trees/behaviac_properties.h"

#include <fmt/core.h>

#include <algorithm>

#include "server/world/yaml/yaml_reader.h"

namespace townsfolk::world {
namespace {

using behaviour::Operand;
using behaviour::Operator;
using behaviour::Statement;

constexpr std::size_t kAssignChoice = 11;

// The choices are in the order of Operator, followed by kAssignChoice.
std::size_t operator_choice(const Properties& properties) {
  return properties.choice(
      "Operator", {"Invalid", "Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual",
                   "Add", "Sub", "Mul", "Div", "Assign"});
}

// The editor exports effectors that were added and never filled in.
bool is_filled_in(const Properties& attachment) { return !attachment.text("Opl").empty(); }

behaviour::Transition read_transition(const Properties& attachment) {
  using When = behaviour::Transition::When;
  behaviour::Transition made{.when = When::kDone,
                             .target = state_name(attachment.text("TargetFSMNodeId")),
                             .at = attachment.where()};
  if (attachment.class_name() == "Transition") {
    made.when = When::kTest;
    made.test = attachment.comparison("Opr2");
  } else if (attachment.class_name() == "AlwaysTransition") {
    constexpr std::array kWhens = {When::kAlways, When::kSuccess, When::kFailure, When::kDone};
    made.when = kWhens[attachment.choice("TransitionPhase",
                                         {"ETP_Always", "ETP_Success", "ETP_Failure", "ETP_Exit"})];
  }
  for (const pugi::xml_node nested : attachment.element().children("attachment")) {
    const Properties effector = attachment.of(nested);
    if (is_filled_in(effector) && !effector.statement().is_test) {
      made.effects.push_back(effector.statement());
    }
  }
  return made;
}

void read_attachment(const Properties& attachment, behaviour::Node& node) {
  const std::string_view name = attachment.class_name();
  if (name == "Precondition") {
    const std::size_t phase = attachment.choice("Phase", {"Enter", "Update", "Both"});
    if (!is_filled_in(attachment)) return;
    node.preconditions.push_back({attachment.statement(), phase != 1, phase != 0,
                                  attachment.choice("BinaryOperator", {"And", "Or"}) == 1});
  } else if (name == "Effector") {
    const std::size_t phase = attachment.choice("Phase", {"Success", "Failure", "Both"});
    if (!is_filled_in(attachment)) return;
    Statement statement = attachment.statement();
    if (statement.is_test) attachment.error("an effector cannot compare; make it assign or call");
    node.effectors.push_back({std::move(statement), phase != 1, phase != 0});
  } else if (name == "Event") {
    node.listeners.push_back({attachment.operand("Task").text,
                              std::string(attachment.text("ReferenceFilename")),
                              attachment.choice("TriggerMode", {"Transfer", "Return"}) == 0,
                              attachment.flag("TriggeredOnce"), attachment.where()});
    const behaviour::Listener& added = node.listeners.back();
    if (added.event.size() > kNameBytesMax) attachment.error(bad_name_message(added.event));
    if (!is_name(added.tree))
      attachment.error("ReferenceFilename: " + bad_name_message(added.tree));
  } else if (name == "Transition" || name == "WaitTransition" || name == "AlwaysTransition") {
    node.transitions.push_back(read_transition(attachment));
  } else {
    attachment.error(
        fmt::format("there is no attachment {}; use Precondition, Effector, Event or "
                    "a transition",
                    quote(name)));
  }
}

}  // namespace

pugi::xml_node Properties::holder(const char* key) const {
  for (const pugi::xml_node property : element_.children("property")) {
    if (!property.attribute(key).empty()) return property;
  }
  return element_;
}

std::string_view Properties::text(const char* key) const {
  return holder(key).attribute(key).value();
}

std::size_t Properties::choice(const char* key,
                               std::initializer_list<std::string_view> values) const {
  const std::string_view value = text(key);
  const auto* found = std::ranges::find(values, value);
  if (found != values.end()) return found - values.begin();
  if (!value.empty()) {
    document_->error(holder(key),
                     fmt::format("'{}' cannot be {}; {}", key, quote(value),
                                 suggest(value, std::span(values.begin(), values.size()))));
  }
  return 0;
}

Operand Properties::optional_operand(const char* key) const {
  if (text(key).empty() || text(key) == "\"\"") return {};
  std::vector<Mention> mentions;
  absl::StatusOr<Operand> parsed = parse_behaviac_operand(text(key), mentions);
  if (!parsed.ok()) {
    document_->error(holder(key), std::string(parsed.status().message()));
    return {.kind = Operand::Kind::kUnreadable};
  }
  for (Mention& mention : mentions) {
    mentions_->push_back({std::move(mention), document_->where(holder(key))});
  }
  return *std::move(parsed);
}

Operand Properties::operand(const char* key) const {
  Operand found = optional_operand(key);
  if (!found.absent()) return found;
  error(fmt::format("{} has no '{}'; fill it in and export again", quote(class_name()), key));
  return {.kind = Operand::Kind::kUnreadable};
}

Statement Properties::comparison(const char* right_key) const {
  auto op = static_cast<Operator>(operator_choice(*this));
  if (!is_comparison(op)) {
    error("this needs an 'Operator' that compares, such as Equal or Less");
    op = Operator::kEqual;
  }
  return {.left = operand("Opl"),
          .op = op,
          .right = operand(right_key),
          .is_test = true,
          .at = where()};
}

Statement Properties::statement() const {
  const std::size_t choice = operator_choice(*this);
  if (choice == kAssignChoice)
    return {.target = operand("Opl"), .left = operand("Opr2"), .at = where()};
  const auto op = static_cast<Operator>(choice);
  if (op == Operator::kNone) {
    Operand call = operand("Opl");
    if (call.kind != Operand::Kind::kCall && call.kind != Operand::Kind::kUnreadable) {
      error("this does nothing; give it an 'Operator', or make its 'Opl' a method");
    }
    return {.left = std::move(call), .at = where()};
  }
  if (is_comparison(op)) return comparison("Opr2");
  return {operand("Opl"), operand("Opr1"), op, operand("Opr2"), false, where()};
}

void read_attachments(const Properties& properties, behaviour::Node& node) {
  for (const pugi::xml_node attachment : properties.element().children("attachment")) {
    read_attachment(properties.of(attachment), node);
  }
}

std::string state_name(std::string_view id) { return fmt::format("state{}", id); }

}  // namespace townsfolk::world
