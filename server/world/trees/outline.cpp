#include "server/world/trees/outline.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

namespace townsfolk::world {
namespace {

// Users' text must not reach the terminal as control codes.
void append_outline_line(std::size_t depth, std::string text, std::string& out) {
  std::ranges::replace_if(text, absl::ascii_iscntrl, '?');
  out += fmt::format("{:{}}{}\n", "", depth * 2, text);
}

void append_outline(const behaviour::Node& node, std::string_view role, std::size_t depth,
                    std::string& out) {
  std::string text = std::string(role) + label(node);
  if (node.kind == behaviour::NodeKind::kAction && node.options.result) {
    text += fmt::format(", gives {}", to_text(*node.options.result));
  }
  if (!node.weight.absent()) text += ", weight " + to_text(node.weight);
  append_outline_line(depth, fmt::format("{}  (id {}, line {})", text, node.id, node.at.line), out);
  const auto attach = [&](std::string line) {
    append_outline_line(depth + 1, std::move(line), out);
  };
  for (const auto& each : node.preconditions) attach("before: " + to_text(each.statement));
  for (const auto& each : node.effectors) attach("after: " + to_text(each.statement));
  for (const auto& each : node.listeners)
    attach(fmt::format("on {}: run {}", each.event, each.tree));
  for (const auto& each : node.transitions) {
    attach("next: " + each.target + (each.test.is_test ? " if " + to_text(each.test) : ""));
  }
  for (const auto& each : node.custom) append_outline(each, "condition: ", depth + 1, out);
  for (const auto& each : node.children) append_outline(each, "", depth + 1, out);
}

}  // namespace

std::string outline(const behaviour::Definition& tree) {
  std::string out;
  for (const auto& [what, variables] :
       {std::pair{"parameter", &tree.parameters}, std::pair{"variable", &tree.variables},
        std::pair{"attribute", &tree.attributes}}) {
    for (const behaviour::Variable& each : *variables) {
      const std::string initial = each.initial.absent() ? "" : " = " + to_text(each.initial);
      append_outline_line(
          0, fmt::format("{} {}: {}{}", what, each.name, type_name(each.type), initial), out);
    }
  }
  append_outline(tree.root, "", 0, out);
  return out;
}

}  // namespace townsfolk::world
