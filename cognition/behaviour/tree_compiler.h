#pragma once

#include <map>
#include <string>
#include <vector>

#include "cognition/behaviour/builder.h"

namespace townsfolk::behaviour {

// Lays one tree out as strands. Nodes are emitted last first, so that each knows where to jump.
class TreeCompiler {
 public:
  explicit TreeCompiler(Builder& builder) : builder_(&builder) {}

  Tree compile(TreeId id);

 private:
  using Variables = std::map<std::string, VariableLayout, std::less<>>;
  // After failure, and after success.
  using Exits = std::array<StepId, 2>;
  static constexpr Exits kStrandExits = {kFailureExit, kSuccessExit};

  // A tree whose nodes are being emitted: the one being compiled, or a subtree inside it.
  struct Source {
    TreeId id;
    const Definition* definition;
    Variables variables;
  };
  // A strand whose steps are being emitted. They share its scratch bytes.
  struct OpenStrand {
    std::vector<StepId> steps;
    std::vector<StrandId> inner;
    std::size_t scratch_bytes = 0;
  };

  // tree_compiler.cpp: strands, and the nodes that are only jumps.
  Source open_source(TreeId id);
  Scope scope(Where at) const;
  std::uint32_t reserve(std::size_t bytes);
  template <typename Emit>
  StrandId make_strand(Emit emit_steps);
  StrandId strand(const Node& node);
  StepId emit(const Node& node, Exits exits);
  StepId emit_jumps(const Node& node, Exits exits);
  StepId emit_endless(const Node& node);
  StepId emit_chain(const Node& node, Exits exits);
  StepId emit_hooked_jumps(const Node& node, Exits exits);
  StepId add(Step step, Detail detail, std::size_t scratch_bytes, Exits exits);
  bool within_limits(const Node& node);

  // tree_compiler_steps.cpp: the nodes that are steps.
  Detail detail_of(const Node& node);
  Hooks hooks_of(const Node& node);
  StepId emit_step(const Node& node, Exits exits);
  StepId emit_statement(const Node& node, Exits exits);
  StepId emit_action(const Node& node, Exits exits);
  StepId emit_subtree(const Node& node, const Operand& name, Exits exits);
  StepId emit_inline_tree(const Node& node, TreeId callee, Exits exits);
  StepId emit_states(const Node& node, Exits exits);
  StepId emit_state(const Node& node, Exits exits);
  StepId emit_counted(Op op, const Node& node, Exits exits);
  StepId emit_random(const Node& node, Exits exits);
  std::optional<TreeId> link(const std::string& name, Where at);

  Builder* builder_;
  Tree tree_;
  std::vector<Source> sources_;
  std::vector<OpenStrand> open_;
  const std::map<std::string, std::uint16_t>* states_ = nullptr;
  std::uint32_t node_ = NodeInfo::kNoParent;
  std::size_t node_count_ = 0;
  std::size_t depth_ = 0;
  bool too_large_ = false;
};

template <typename Emit>
StrandId TreeCompiler::make_strand(Emit emit_steps) {
  open_.emplace_back();
  const StepId entry = emit_steps();
  OpenStrand made = std::move(open_.back());
  open_.pop_back();
  const std::uint32_t position = reserve(sizeof(StepId) + made.scratch_bytes);
  for (const StepId step : made.steps) tree_.details[step].scratch = position + sizeof(StepId);
  const auto id = static_cast<StrandId>(tree_.strands.size());
  tree_.strands.push_back({entry, static_cast<std::uint16_t>(position)});
  tree_.inner_strands.push_back(std::move(made.inner));
  if (!open_.empty()) open_.back().inner.push_back(id);
  return id;
}

}  // namespace townsfolk::behaviour
