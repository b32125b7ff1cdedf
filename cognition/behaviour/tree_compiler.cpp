#include "cognition/behaviour/tree_compiler.h"

#include <fmt/format.h>

#include <ranges>

namespace townsfolk::behaviour {
namespace {

bool is_only_jumps(const Node& node) {
  using enum NodeKind;
  switch (node.kind) {
    case kSucceed:
    case kFail:
    case kIfElse:
    case kNot:
      return true;
    case kSequence:
    case kSelector:
      return !node.options.shuffled;
    case kAlways:
      return !node.options.every_tick || node.options.result == Status::kRunning;
    case kLoop:
      return node.has_no_count() && !node.options.result;
    default:
      return false;
  }
}

}  // namespace

Tree compile_tree(Builder& builder, TreeId id) { return TreeCompiler(builder).compile(id); }

Tree TreeCompiler::compile(TreeId id) {
  tree_.steps.resize(kSuccessExit + 1);
  tree_.details.resize(kSuccessExit + 1);
  for (const Status status : {Status::kFailure, Status::kSuccess}) {
    tree_.steps.push_back({Op::kEnd});
    tree_.details.push_back(
        {.node = static_cast<std::uint32_t>(builder_->code().nodes.size()),
         .operand = {.kind = Expression::Kind::kConstant, .constant = Value::of_status(status)}});
  }
  sources_.push_back(open_source(id));
  const Definition& definition = *sources_[0].definition;
  for (const Variable& parameter : definition.parameters) {
    tree_.parameters[builder_->intern(parameter.name)] = sources_[0].variables.at(parameter.name);
  }
  tree_.root = strand(definition.root);
  if (tree_.initial_frame.size() > kStateBytesMax) {
    builder_->mistake(
        scope(definition.root.at),
        fmt::format("this tree needs more than {} bytes for each NPC; make it smaller",
                    kStateBytesMax));
  }
  return std::move(tree_);
}

TreeCompiler::Source TreeCompiler::open_source(TreeId id) {
  Source source{id, &builder_->sources().trees[id]};
  const Definition& definition = *source.definition;
  for (const auto* declared : {&definition.parameters, &definition.variables}) {
    for (const Variable& variable : *declared) {
      const VariableLayout slot = builder_->declare(variable, definition.file, tree_.initial_frame);
      tree_.variables.push_back(slot);
      if (!source.variables.emplace(variable.name, slot).second) {
        builder_->mistake({definition.file, variable.at},
                          fmt::format("'{}' is declared twice; rename one", variable.name));
      }
    }
  }
  return source;
}

Scope TreeCompiler::scope(Where at) const {
  return {sources_.back().definition->file, at, &sources_.back().variables};
}

std::uint32_t TreeCompiler::reserve(std::size_t bytes) {
  const std::size_t offset = tree_.initial_frame.size();
  tree_.initial_frame.resize(offset + bytes);
  return static_cast<std::uint32_t>(offset);
}

StrandId TreeCompiler::strand(const Node& node) {
  return make_strand([&] { return emit(node, kStrandExits); });
}

bool TreeCompiler::within_limits(const Node& node) {
  if (too_large_) return false;
  std::string excess;
  if (++node_count_ > kTreeNodesMax) {
    excess = fmt::format("with its subtrees, the tree has more than {} nodes", kTreeNodesMax);
  } else if (depth_ >= kTreeDepthMax) {
    excess = fmt::format("with its subtrees, the tree is more than {} nodes deep", kTreeDepthMax);
  } else if (builder_->code().nodes.size() >= kProgramNodesMax) {
    excess = fmt::format("the world's trees have more than {} nodes in all", kProgramNodesMax);
  }
  too_large_ = !excess.empty();
  if (too_large_) builder_->mistake(scope(node.at), excess + "; use fewer");
  return !too_large_;
}

StepId TreeCompiler::emit(const Node& node, Exits exits) {
  if (!within_limits(node)) return kFailureExit;
  std::vector<NodeInfo>& nodes = builder_->code().nodes;
  const std::uint32_t parent = std::exchange(node_, static_cast<std::uint32_t>(nodes.size()));
  nodes.push_back({parent, node.id, label(node), sources_.back().definition->file, node.at.line,
                   node.at.column, builder_->is_sleep(*sources_.back().definition)});
  ++depth_;
  StepId entry = kFailureExit;
  if (!is_only_jumps(node)) {
    entry = emit_step(node, exits);
  } else {
    entry = node.has_hooks() ? emit_hooked_jumps(node, exits) : emit_jumps(node, exits);
  }
  --depth_;
  node_ = parent;
  return entry;
}

StepId TreeCompiler::emit_hooked_jumps(const Node& node, Exits exits) {
  Detail detail{.has_hooks = true, .hooks = hooks_of(node)};
  detail.children = {make_strand([&] { return emit_jumps(node, kStrandExits); })};
  return add({Op::kNested}, std::move(detail), 0, exits);
}

StepId TreeCompiler::emit_jumps(const Node& node, Exits exits) {
  switch (node.kind) {
    case NodeKind::kSucceed:
      return exits[kSuccessExit];
    case NodeKind::kFail:
      return exits[kFailureExit];
    case NodeKind::kNot:
      return emit(node.children[0], {exits[kSuccessExit], exits[kFailureExit]});
    case NodeKind::kLoop:
      return emit_endless(node);
    case NodeKind::kAlways: {
      if (node.options.result == Status::kRunning) return emit_endless(node);
      const StepId next = exits[node.options.result == Status::kSuccess ? 1 : 0];
      return emit(node.children[0], {next, next});
    }
    case NodeKind::kIfElse: {
      const StepId otherwise = emit(node.children[2], exits);
      const StepId then = emit(node.children[1], exits);
      return emit(node.children[0], {otherwise, then});
    }
    default:
      return emit_chain(node, exits);
  }
}

StepId TreeCompiler::emit_endless(const Node& node) {
  const StepId yield = add({Op::kYield}, {}, 0, kStrandExits);
  const StepId entry = emit(node.children[0], {yield, yield});
  tree_.steps[yield].next = {entry, entry};
  return entry;
}

// A sequence or a selector.
StepId TreeCompiler::emit_chain(const Node& node, Exits exits) {
  const StepId goes_on = node.kind == NodeKind::kSequence ? kSuccessExit : kFailureExit;
  std::vector<StrandId> custom;
  custom.reserve(node.custom.size());
  for (const Node& condition : node.custom) custom.push_back(strand(condition));
  Exits next = exits;
  for (const Node& child : std::views::reverse(node.children)) {
    next[goes_on] = emit(child, next);
    if (custom.empty() || too_large_) continue;
    next[goes_on] = add({Op::kTest}, {.custom = custom}, 0, {next[goes_on], exits[kFailureExit]});
  }
  return next[goes_on];
}

StepId TreeCompiler::add(Step step, Detail detail, std::size_t scratch_bytes, Exits exits) {
  const auto id = static_cast<StepId>(tree_.steps.size());
  step.next = exits;
  detail.node = node_;
  tree_.steps.push_back(step);
  tree_.details.push_back(std::move(detail));
  open_.back().steps.push_back(id);
  open_.back().scratch_bytes = std::max(open_.back().scratch_bytes, scratch_bytes);
  return id;
}

}  // namespace townsfolk::behaviour
