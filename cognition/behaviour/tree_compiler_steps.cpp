#include <fmt/format.h>

#include <algorithm>

#include "cognition/behaviour/quick_steps.h"
#include "cognition/behaviour/tree_compiler.h"

namespace townsfolk::behaviour {
namespace {

constexpr std::size_t kFlagBytes = 1;
constexpr std::size_t kIndexBytes = sizeof(std::uint16_t);
constexpr std::size_t kCounterBytes = sizeof(std::int64_t);
constexpr Type kNumberType{Type::Base::kDouble};
constexpr Type kTextType{Type::Base::kText};

struct Leaf {
  Op op;
  std::size_t scratch_bytes;
};

Leaf leaf_for(const Expression& call) {
  if (call.kind != Expression::Kind::kWord) return {Op::kCall, 0};
  if (call.word >= Word::kFirstModuleWord &&
      vocabulary()[static_cast<std::size_t>(call.word)].role == WordInfo::Role::kLasting) {
    return {Op::kGo, kFlagBytes};
  }
  switch (call.word) {
    case Word::kGo:
      return {Op::kGo, kFlagBytes};
    case Word::kWait:
    case Word::kWaitTicks:
      return {Op::kWait, kCounterBytes};
    case Word::kRest:
      return {Op::kRest, 0};
    case Word::kClaimSlot:
      return {Op::kClaimSlot, 0};
    case Word::kReceive:
      return {Op::kReceive, kFlagBytes};
    default:
      return {Op::kCall, 0};
  }
}

// The editor passes every argument of a task, whether or not the subtree has a use for it.
bool is_positional(std::string_view name) {
  for (std::size_t i = 0; i < kArgumentsMax; ++i) {
    if (name == positional_name(i)) return true;
  }
  return false;
}

}  // namespace

Detail TreeCompiler::detail_of(const Node& node) {
  Detail detail{.has_hooks = node.has_hooks(), .options = node.options, .hooks = hooks_of(node)};
  for (const Node& condition : node.custom) detail.custom.push_back(strand(condition));
  for (const Node& child : node.children) detail.children.push_back(strand(child));
  return detail;
}

Hooks TreeCompiler::hooks_of(const Node& node) {
  Hooks hooks;
  for (const Precondition& each : node.preconditions) {
    const Hooks::Before before{builder_->command(each.statement, scope(node.at)),
                               each.joins_with_or};
    if (each.on_enter) hooks.on_enter.push_back(before);
    if (each.on_update) hooks.on_update.push_back(before);
  }
  for (const Effector& each : node.effectors) {
    const Command command = builder_->command(each.statement, scope(node.at));
    if (each.on_failure) hooks.on_exit[kFailureExit].push_back(command);
    if (each.on_success) hooks.on_exit[kSuccessExit].push_back(command);
  }
  for (const Listener& each : node.listeners) {
    const std::optional<TreeId> handler = link(each.tree, each.at);
    if (!handler) continue;
    tree_.uses_spare_frames = true;
    builder_->use_as_spare(*handler);
    hooks.events.push_back(
        {builder_->intern(each.event), *handler, each.transfers, each.stops_propagation});
  }
  return hooks;
}

StepId TreeCompiler::emit_step(const Node& node, Exits exits) {
  using enum NodeKind;
  const auto with_operand = [&](Op op, Type type, std::size_t scratch_bytes) {
    Detail detail = detail_of(node);
    detail.operand = builder_->value_of_type(node.operand, type, fmt::format("'{}'", keyword(node)),
                                             scope(node.at));
    return add({op}, std::move(detail), scratch_bytes, exits);
  };
  switch (node.kind) {
    case kStatement:
      return emit_statement(node, exits);
    case kAction:
      return emit_action(node, exits);
    case kSubtree:
      return emit_subtree(node, node.operand, exits);
    case kStates:
      return emit_states(node, exits);
    case kState:
      return emit_state(node, exits);
    case kWaitUntil:
      return add({Op::kWaitUntil}, detail_of(node), kFlagBytes, exits);
    case kPriority:
      return add({Op::kPriority}, detail_of(node), kIndexBytes, exits);
    case kParallel:
      return add({Op::kParallel}, detail_of(node), node.children.size(), exits);
    case kAlways:
      return add({Op::kAlways}, detail_of(node), 0, exits);
    case kEnd:
      return with_operand(Op::kEnd, {}, 0);
    case kLog:
      return with_operand(Op::kLog, kTextType, 0);
    case kKeep:
      return with_operand(Op::kKeep, kNumberType, kCounterBytes);
    case kLoop:
      return emit_counted(Op::kLoop, node, exits);
    case kRepeat:
      return emit_counted(Op::kRepeat, node, exits);
    case kLimit:
      return emit_counted(Op::kLimit, node, exits);
    case kFailUntil:
    case kSucceedUntil:
      return emit_counted(Op::kCountUntil, node, exits);
    default:
      return emit_random(node, exits);
  }
}

StepId TreeCompiler::emit_statement(const Node& node, Exits exits) {
  Detail detail = detail_of(node);
  detail.commands.push_back(builder_->command(node.statement, scope(node.at)));
  std::optional<Step> quick;
  if (!node.has_hooks()) quick = quick_step(detail.commands[0], tree_.constants);
  return add(quick.value_or(Step{Op::kCommand}), std::move(detail), 0, exits);
}

StepId TreeCompiler::emit_action(const Node& node, Exits exits) {
  Expression call = builder_->action(node.operand, scope(node.at));
  const Leaf leaf = leaf_for(call);
  const bool runs_tree = call.kind == Expression::Kind::kWord && call.word == Word::kRun;
  if (node.options.result && (runs_tree || leaf.op != Op::kCall)) {
    // An action that takes time runs to its end before its result is replaced.
    const Node bare{.kind = node.kind, .at = node.at, .operand = node.operand};
    if (!node.has_hooks() && node.options.result != Status::kRunning) {
      const StepId next = exits[node.options.result == Status::kSuccess ? 1 : 0];
      return emit_action(bare, {next, next});
    }
    Detail always = detail_of(node);
    always.children = {make_strand([&] { return emit_action(bare, kStrandExits); })};
    return add({Op::kAlways}, std::move(always), 0, exits);
  }
  if (runs_tree) {
    const Operand bound = apply_bindings(node.operand, builder_->sources().methods);
    return bound.items.empty() ? kFailureExit : emit_subtree(node, bound.items[0], exits);
  }
  Detail detail = detail_of(node);
  detail.options.in_ticks = call.word == Word::kWaitTicks;
  Step step{leaf.op};
  if (call.kind == Expression::Kind::kWord && call.word == Word::kPlay && !node.has_hooks() &&
      node.options.result.value_or(Status::kSuccess) == Status::kSuccess &&
      call.items[0].kind == Expression::Kind::kConstant) {
    step = {.op = Op::kPlayConstant, .text = call.items[0].constant.text()};
  }
  detail.operand = std::move(call);
  return add(step, std::move(detail), leaf.scratch_bytes, exits);
}

std::optional<TreeId> TreeCompiler::link(const std::string& name, Where at) {
  const auto& links = sources_.back().definition->links;
  if (const auto found = links.find(name); found != links.end()) return found->second;
  builder_->unknown(scope(at), "subtree", name, links);
  return std::nullopt;
}

StepId TreeCompiler::emit_subtree(const Node& node, const Operand& name, Exits exits) {
  auto candidates = sources_.back().definition->links;
  if (name.kind == Operand::Kind::kText) {
    const std::optional<TreeId> callee = link(name.text, node.at);
    if (!callee) return kFailureExit;
    const bool recurses = std::ranges::find(sources_, *callee, &Source::id) != sources_.end();
    if (!recurses) return emit_inline_tree(node, *callee, exits);
    candidates = {{name.text, *callee}};
  }
  Detail detail = detail_of(node);
  detail.operand = builder_->value_of_type(name, kTextType, "'run'", scope(node.at));
  for (const auto& [text, tree] : candidates) {
    detail.links.emplace(builder_->intern(text), tree);
    builder_->use_as_spare(tree);
  }
  for (const Operand& argument : node.arguments) {
    detail.arguments.push_back(builder_->value(argument, scope(node.at)));
    detail.arguments.back().field = builder_->intern(argument.field);
  }
  tree_.uses_spare_frames = true;
  return add({Op::kSpareTree}, std::move(detail), kFlagBytes, exits);
}

StepId TreeCompiler::emit_inline_tree(const Node& node, TreeId callee, Exits exits) {
  Detail detail = detail_of(node);
  Source source = open_source(callee);
  Variables parameters;
  for (const Variable& parameter : source.definition->parameters) {
    parameters.insert(*source.variables.find(parameter.name));
  }
  for (const Operand& argument : node.arguments) {
    const auto found = parameters.find(argument.field);
    if (found != parameters.end()) {
      const VariableLayout& slot = found->second;
      detail.commands.push_back(
          {.target = {.kind = Expression::Kind::kVariable, .type = slot.type, .slot = slot},
           .left = builder_->value_of_type(argument, slot.type, fmt::format("'{}'", argument.field),
                                           scope(node.at))});
    } else if (!is_positional(argument.field) && !source.definition->unread) {
      builder_->unknown(scope(node.at), "parameter", argument.field, parameters);
    }
  }
  const Node& root = source.definition->root;
  sources_.push_back(std::move(source));
  detail.children = {strand(root)};
  sources_.pop_back();
  return add({Op::kInlineTree}, std::move(detail), 0, exits);
}

StepId TreeCompiler::emit_states(const Node& node, Exits exits) {
  std::map<std::string, std::uint16_t> states;
  for (const Node& state : node.children) {
    if (!states.emplace(state.name, static_cast<std::uint16_t>(states.size())).second) {
      builder_->mistake(scope(state.at), "another state has this name or id; change one");
    }
  }
  const auto* outer = std::exchange(states_, &states);
  Detail detail = detail_of(node);
  states_ = outer;
  if (states.contains(node.name)) {
    detail.first_state = states.at(node.name);
  } else {
    builder_->unknown(scope(node.at), "state to start in", node.name, states);
  }
  return add({Op::kStates}, std::move(detail), kIndexBytes, exits);
}

StepId TreeCompiler::emit_state(const Node& node, Exits exits) {
  Detail detail = detail_of(node);
  for (const Transition& transition : node.transitions) {
    const auto target = states_->find(transition.target);
    if (target == states_->end()) {
      builder_->unknown(scope(transition.at), "state", transition.target, *states_);
      continue;
    }
    Edge edge{transition.when, builder_->command(transition.test, scope(node.at)), target->second};
    for (const Statement& effect : transition.effects) {
      edge.effects.push_back(builder_->command(effect, scope(node.at)));
    }
    detail.edges.push_back(std::move(edge));
  }
  return add({Op::kState}, std::move(detail), 0, exits);
}

StepId TreeCompiler::emit_counted(Op op, const Node& node, Exits exits) {
  Detail detail = detail_of(node);
  if (!node.has_no_count()) {
    detail.operand = builder_->value_of_type(node.operand, kNumberType, "a count", scope(node.at));
  }
  if (op == Op::kCountUntil) {
    detail.options.result = node.kind == NodeKind::kFailUntil ? Status::kSuccess : Status::kFailure;
  }
  const bool remembers = op == Op::kLimit || op == Op::kCountUntil;
  if (remembers) detail.memory = reserve(kCounterBytes);
  const std::size_t scratch_bytes = remembers || detail.operand.absent() ? 0 : kCounterBytes;
  return add({op}, std::move(detail), scratch_bytes, exits);
}

// A weighted choice, or a shuffled sequence or selector.
StepId TreeCompiler::emit_random(const Node& node, Exits exits) {
  if (node.children.size() > kChildrenMax) {
    builder_->mistake(
        scope(node.at),
        fmt::format("a random node has at most {} children; nest them", kChildrenMax));
  }
  Detail detail = detail_of(node);
  detail.operand = builder_->value_of_type(node.operand, kNumberType, "'draw'", scope(node.at));
  if (node.kind != NodeKind::kChoose) {
    detail.keeps_going_on = node.kind == NodeKind::kSequence ? kSuccessExit : kFailureExit;
    return add({Op::kShuffled}, std::move(detail), 1 + node.children.size(), exits);
  }
  for (const Node& child : node.children) {
    const Operand weight = child.weight.absent() ? Operand::of_integer(1) : child.weight;
    detail.arguments.push_back(
        builder_->value_of_type(weight, kNumberType, "'weight'", scope(child.at)));
  }
  return add({Op::kChoose}, std::move(detail), kIndexBytes, exits);
}

}  // namespace townsfolk::behaviour
