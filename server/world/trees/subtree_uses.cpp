#include "server/world/trees/subtree_uses.h"

namespace townsfolk::world {
namespace {

using behaviour::Operand;

void note_texts(const Operand& operand, SubtreeUses& uses) {
  if (operand.kind == Operand::Kind::kText && !operand.text.empty())
    uses.texts.insert(operand.text);
  for (const Operand& item : operand.items) note_texts(item, uses);
}

void note_subtree(const Operand& name, behaviour::Where at, SubtreeUses& uses) {
  if (name.kind == Operand::Kind::kText) {
    uses.named.emplace(name.text, at);
  } else {
    uses.computes_a_name = true;
  }
}

void note_uses(const behaviour::Node& node, const behaviour::Bindings& methods, SubtreeUses& uses) {
  if (node.kind == behaviour::NodeKind::kSubtree) note_subtree(node.operand, node.at, uses);
  const Operand call = apply_bindings(node.operand, methods);
  if (call.kind == Operand::Kind::kCall && call.text == "run" && !call.items.empty()) {
    note_subtree(call.items[0], node.at, uses);
  }
  note_texts(call, uses);
  note_texts(node.statement.left, uses);
  for (const Operand& argument : node.arguments) note_texts(argument, uses);
  for (const auto& each : node.preconditions) note_texts(each.statement.left, uses);
  for (const auto& each : node.effectors) note_texts(each.statement.left, uses);
  for (const auto& each : node.listeners) uses.named.emplace(each.tree, each.at);
  for (const behaviour::Node& child : node.custom) note_uses(child, methods, uses);
  for (const behaviour::Node& child : node.children) note_uses(child, methods, uses);
}

}  // namespace

SubtreeUses find_subtree_uses(const behaviour::Definition& tree,
                              const behaviour::Bindings& methods) {
  SubtreeUses uses;
  note_uses(tree.root, methods, uses);
  for (const auto* declared : {&tree.parameters, &tree.variables, &tree.attributes}) {
    for (const behaviour::Variable& variable : *declared) note_texts(variable.initial, uses);
  }
  return uses;
}

}  // namespace townsfolk::world
