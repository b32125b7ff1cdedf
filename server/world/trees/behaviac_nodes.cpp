#include "server/world/trees/behaviac_nodes.h"

#include <fmt/core.h>

#include <algorithm>

namespace townsfolk::world {
namespace {

using behaviour::Node;
using behaviour::NodeKind;
using behaviour::Operand;
using behaviour::Status;

constexpr std::size_t kAnyNumber = SIZE_MAX;

struct NodeClass {
  std::string_view name;
  NodeKind kind;
  std::size_t least_children = 0;
  std::size_t most_children = 0;
  const char* operand_key = nullptr;
  std::optional<Status> result;
};

const std::vector<NodeClass>& node_classes() {
  using enum NodeKind;
  static const std::vector<NodeClass> classes = {
      {"Action", kAction, 0, 0, "Method"},
      {"Condition", kStatement},
      {"Assignment", kStatement},
      {"Compute", kStatement},
      {"True", kSucceed},
      {"Noop", kSucceed},
      {"False", kFail},
      {"Wait", kAction, 0, 0, "Time"},
      {"WaitFrames", kAction, 0, 0, "Frames"},
      {"WaitforSignal", kWaitUntil, 0, 1},
      {"End", kEnd, 0, 0, "EndStatus"},
      {"ReferencedBehavior", kSubtree, 0, 0, "ReferenceBehavior"},
      {"Task", kSequence, 0, 1},
      {"Sequence", kSequence, 0, kAnyNumber},
      {"And", kSequence, 0, kAnyNumber},
      {"Selector", kSelector, 0, kAnyNumber},
      {"Or", kSelector, 0, kAnyNumber},
      {"IfElse", kIfElse, 3, 3},
      {"SequenceStochastic", kSequence, 0, kAnyNumber},
      {"SelectorStochastic", kSelector, 0, kAnyNumber},
      {"SelectorProbability", kChoose, 0, kAnyNumber},
      {"DecoratorWeight", kSequence, 1, 1},
      {"SelectorLoop", kPriority, 0, kAnyNumber},
      {"WithPrecondition", kSequence, 2, 2},
      {"Parallel", kParallel, 0, kAnyNumber},
      {"DecoratorNot", kNot, 1, 1},
      {"DecoratorAlwaysSuccess", kAlways, 1, 1, nullptr, Status::kSuccess},
      {"DecoratorAlwaysFailure", kAlways, 1, 1, nullptr, Status::kFailure},
      {"DecoratorAlwaysRunning", kAlways, 1, 1, nullptr, Status::kRunning},
      {"DecoratorLog", kLog, 1, 1},
      {"DecoratorLoop", kLoop, 1, 1, "Count"},
      {"DecoratorLoopUntil", kLoop, 1, 1, "Count"},
      {"DecoratorRepeat", kRepeat, 1, 1, "Count"},
      {"DecoratorCountLimit", kLimit, 1, 1, "Count"},
      {"DecoratorFailureUntil", kFailUntil, 1, 1, "Count"},
      {"DecoratorSuccessUntil", kSucceedUntil, 1, 1, "Count"},
      {"DecoratorTime", kKeep, 1, 1, "Time"},
      {"DecoratorFrames", kKeep, 1, 1, "Frames"},
      {"FSM", kStates, 1, kAnyNumber},
      {"State", kState},
      {"WaitState", kState, 0, 0, "Time"},
      {"WaitFramesState", kState, 0, 0, "Frames"},
  };
  return classes;
}

const NodeClass* class_of(const Properties& xml) {
  const std::string_view name = xml.class_name();
  if (name == "Method" || name == "DecoratorIterator" || xml.flag("IsHTN")) {
    xml.error(
        fmt::format("{} belongs to HTN planning, which Townsfolk does not run; build the "
                    "choice from selectors instead",
                    quote(name)));
    return nullptr;
  }
  const auto found = std::ranges::find(node_classes(), name, &NodeClass::name);
  if (found == node_classes().end()) {
    std::vector<std::string_view> known;
    for (const NodeClass& each : node_classes()) known.push_back(each.name);
    xml.error(fmt::format("there is no node {}; {}", quote(name), suggest(name, known)));
    return nullptr;
  }
  const auto count =
      static_cast<std::size_t>(std::ranges::distance(xml.element().children("node")));
  if (count >= found->least_children && count <= found->most_children) return &*found;
  const bool too_few = count < found->least_children;
  xml.error(fmt::format("{} has {} children and takes at {} {}; mend it and export again",
                        quote(name), count, too_few ? "least" : "most",
                        too_few ? found->least_children : found->most_children));
  return nullptr;
}

Node action_like(const Node& parent, Operand call, std::optional<Status> result) {
  return {.kind = NodeKind::kAction,
          .id = parent.id,
          .at = parent.at,
          .options = {.result = result},
          .operand = std::move(call)};
}

Operand wait_call(const NodeClass& form, Operand length) {
  const bool in_ticks = std::string_view(form.operand_key) == "Frames";
  return Operand::of_call(in_ticks ? "wait_ticks" : "wait", {std::move(length)});
}

void finish_action(const Properties& xml, const NodeClass& form, Node& node) {
  if (form.name != "Action") {
    node.operand = wait_call(form, std::move(node.operand));
    return;
  }
  const std::size_t option =
      xml.choice("ResultOption", {"BT_INVALID", "BT_SUCCESS", "BT_FAILURE", "BT_RUNNING"});
  if (option > 0) node.options.result = static_cast<Status>(option - 1);
  Operand functor = xml.optional_operand("ResultFunctor");
  if (option > 0 || functor.absent()) return;
  // behaviac's runtime calls the functor with its written arguments, not the method's result.
  node.kind = NodeKind::kSequence;
  node.children = {action_like(node, std::exchange(node.operand, {}), Status::kSuccess),
                   action_like(node, std::move(functor), std::nullopt)};
}

behaviour::Statement leaf_statement(const Properties& xml) {
  if (xml.class_name() == "Condition") return xml.comparison("Opr");
  if (xml.class_name() == "Compute") return xml.statement();
  return {.target = xml.operand("Opl"), .left = xml.operand("Opr"), .at = xml.where()};
}

void finish_parallel(const Properties& xml, behaviour::NodeOptions& options) {
  options.fails_on_all = xml.choice("FailurePolicy", {"FAIL_ON_ONE", "FAIL_ON_ALL"}) == 1;
  options.succeeds_on_one = xml.choice("SuccessPolicy", {"SUCCEED_ON_ALL", "SUCCEED_ON_ONE"}) == 1;
  options.restarts = xml.choice("ChildFinishPolicy", {"CHILDFINISH_LOOP", "CHILDFINISH_ONCE"}) == 0;
  options.aborts_siblings =
      xml.choice("ExitPolicy", {"EXIT_NONE", "EXIT_ABORT_RUNNINGSIBLINGS"}) == 1;
}

void finish_state(const Properties& xml, const NodeClass& form, Node& node) {
  node.options.is_final = xml.flag("IsEndState");
  if (form.operand_key != nullptr) {
    node.children = {action_like(node, wait_call(form, std::exchange(node.operand, {})), {})};
  } else if (Operand method = xml.optional_operand("Method"); !method.absent()) {
    node.children = {action_like(node, std::move(method),
                                 node.options.is_final ? Status::kSuccess : Status::kRunning)};
  }
}

// Any other node in a state machine is wrapped in a state, which takes over its attachments.
void make_states(const Properties& xml, Node& machine) {
  machine.name = state_name(xml.text("initialid"));
  for (Node& child : machine.children) {
    if (child.kind != NodeKind::kState) {
      Node state{.kind = NodeKind::kState, .id = child.id, .at = child.at};
      state.preconditions.swap(child.preconditions);
      state.effectors.swap(child.effectors);
      state.transitions.swap(child.transitions);
      state.children.push_back(std::move(child));
      child = std::move(state);
    }
    child.name = state_name(std::to_string(child.id));
  }
}

void make_guarded_pairs(const Properties& xml, Node& node) {
  node.options.restarts = xml.flag("ResetChildren");
  for (Node& branch : std::exchange(node.children, {})) {
    if (branch.children.size() == 2 && branch.kind == NodeKind::kSequence && !branch.has_hooks()) {
      std::ranges::move(branch.children, std::back_inserter(node.children));
    } else if (branch.kind != NodeKind::kFail) {
      xml.error("each child of 'SelectorLoop' must be a 'WithPrecondition' without attachments");
    }
  }
}

void finish_node(const Properties& xml, const NodeClass& form, Node& node) {
  using enum NodeKind;
  switch (form.kind) {
    case kAction:
      finish_action(xml, form, node);
      break;
    case kStatement:
      node.statement = leaf_statement(xml);
      break;
    case kEnd:
      node.options.outermost = xml.flag("EndOutside");
      break;
    case kParallel:
      finish_parallel(xml, node.options);
      break;
    case kPriority:
      make_guarded_pairs(xml, node);
      break;
    case kStates:
      make_states(xml, node);
      break;
    case kState:
      finish_state(xml, form, node);
      break;
    case kLog:
      node.operand = Operand::of_text(std::string(xml.text("Log")));
      break;
    case kKeep:
      node.options.in_ticks = form.name == "DecoratorFrames";
      break;
    case kWaitUntil:
      if (node.custom.empty())
        node.custom.push_back({.kind = kSucceed, .id = node.id, .at = node.at});
      break;
    case kSubtree:
      node.arguments = xml.optional_operand("Task").items;
      for (std::size_t i = 0; i < node.arguments.size(); ++i) {
        node.arguments[i].field = behaviour::positional_name(i);
      }
      break;
    case kLoop:
      if (xml.flag("DoneWithinFrame")) node.kind = kRepeat;
      if (form.name != "DecoratorLoopUntil") break;
      node.options.result = xml.flag("Until") ? Status::kSuccess : Status::kFailure;
      break;
    default:
      node.options.shuffled = form.name.ends_with("Stochastic");
      if (node.options.shuffled || form.kind == kChoose) {
        node.operand = xml.optional_operand("RandomGenerator");
      }
  }
}

bool takes_custom(NodeKind kind) {
  using enum NodeKind;
  return kind == kSequence || kind == kSelector || kind == kWaitUntil || kind == kLimit;
}

Node read_node(const Properties& xml, NodeKind parent, int depth) {
  Node node{
      .kind = NodeKind::kFail, .id = xml.element().attribute("id").as_int(), .at = xml.where()};
  if (depth > kXmlDepthMax) {
    xml.error(fmt::format("nodes nest more than {} deep; move some to a subtree", kXmlDepthMax));
    return node;
  }
  const NodeClass* form = class_of(xml);
  if (form == nullptr) return node;
  read_attachments(xml, node);
  if (parent != NodeKind::kStates &&
      (form->kind == NodeKind::kState || !node.transitions.empty())) {
    xml.error("states and transitions belong directly inside an 'FSM'; move this into one");
    return node;
  }
  node.kind = form->kind;
  node.options.result = form->result;
  node.options.every_tick = form->kind >= NodeKind::kAlways && form->kind != NodeKind::kLimit &&
                            !xml.flag("DecorateWhenChildEnds");
  if (form->operand_key != nullptr) node.operand = xml.operand(form->operand_key);
  const pugi::xml_node custom = xml.element().child("custom").child("node");
  if (!custom.empty() && takes_custom(node.kind)) {
    node.custom.push_back(read_node(xml.of(custom), NodeKind::kSequence, depth + 1));
  }
  for (const pugi::xml_node child : xml.element().children("node")) {
    node.children.push_back(read_node(xml.of(child), node.kind, depth + 1));
  }
  finish_node(xml, *form, node);
  const bool only_wraps = form->name == "Task" || form->name == "DecoratorWeight";
  if (only_wraps && node.children.size() == 1 && node.custom.empty() && !node.has_hooks() &&
      parent != NodeKind::kStates) {
    node = Node(std::move(node.children[0]));
  }
  if (parent == NodeKind::kChoose) node.weight = xml.operand("Weight");
  return node;
}

}  // namespace

Node read_behaviac_node(const XmlDocument& document, pugi::xml_node element,
                        std::vector<PlacedMention>& mentions) {
  return read_node(Properties(document, element, mentions), NodeKind::kSequence, 0);
}

}  // namespace townsfolk::world
