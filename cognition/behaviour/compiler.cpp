#include "cognition/behaviour/compiler.h"

#include <algorithm>
#include <charconv>

#include "cognition/behaviour/builder.h"

namespace townsfolk::behaviour {
namespace {

// Gives false if the binding names an argument that the call lacks.
bool substitute_arguments(Operand& operand, std::span<const Operand> arguments) {
  std::size_t number = 0;
  const char* end = operand.text.data() + operand.text.size();
  if (operand.kind != Operand::Kind::kVariable ||
      std::from_chars(operand.text.data(), end, number).ptr != end) {
    return std::ranges::all_of(
        operand.items, [&](Operand& item) { return substitute_arguments(item, arguments); });
  }
  if (number == 0 || number > arguments.size()) return false;
  std::string field = std::move(operand.field);
  operand = arguments[number - 1];
  operand.field = std::move(field);
  return true;
}

}  // namespace

Operand apply_bindings(const Operand& call, const Bindings& methods) {
  const auto found = call.kind == Operand::Kind::kCall ? methods.find(call.text) : methods.end();
  if (found == methods.end() || found->second.kind == Binding::Kind::kCue) return call;
  Operand meaning = found->second.meaning;
  if (found->second.kind == Binding::Kind::kWord) return Operand::of_call(meaning.text, call.items);
  return substitute_arguments(meaning, call.items) ? meaning : Operand{};
}

Compiler::Compiler(Sources sources) : builder_(std::make_unique<Builder>(std::move(sources))) {}
Compiler::~Compiler() = default;

const Sources& Compiler::sources() const { return builder_->sources(); }

Invocation Compiler::invoke(TreeId tree, std::span<const Operand> arguments, std::string_view file,
                            Where at) {
  if (arguments.empty() || sources().trees[tree].unread) return {.tree = tree};
  const Code& code = builder_->code();
  std::map<std::string, VariableLayout> parameters;
  for (const auto& [name, slot] : code.trees[tree].parameters) parameters[code.texts[name]] = slot;
  Invocation invocation{tree, code.trees[tree].initial_frame};
  for (const Operand& argument : arguments) {
    const auto found = parameters.find(argument.field);
    if (found == parameters.end()) {
      builder_->unknown({file, at}, "parameter", argument.field, parameters);
    } else if (found->second.offset + found->second.bytes() <= invocation.frame.size()) {
      builder_->initialise({file, at}, argument.field, found->second, argument, invocation.frame);
    }
  }
  return invocation;
}

ConditionId Compiler::add_condition(const Operand& operand, ConditionUse use, std::string_view file,
                                    Where at) {
  std::vector<Condition>& conditions = builder_->code().conditions;
  conditions.push_back(compile_condition(*builder_, operand, use, {file, at}));
  conditions.back().written_at = std::string(file) + ":" + std::to_string(at.line);
  return conditions.size() - 1;
}

std::vector<std::byte> Compiler::attribute_bytes(const std::string& name, const Operand& literal,
                                                 std::string_view file, Where at) {
  VariableLayout slot = code().attributes.at(name);
  slot.offset = 0;
  std::vector<std::byte> bytes(slot.bytes());
  builder_->initialise({file, at}, name, slot, literal, bytes);
  return bytes;
}

const Code& Compiler::code() const { return builder_->code(); }

Symbol Compiler::intern(std::string_view text) { return builder_->intern(text); }
void Compiler::add_animation(std::string_view name) { builder_->add_animation(name); }

std::span<const Finding> Compiler::findings() const { return builder_->findings(); }

Program Compiler::finish() { return builder_->finish(); }

}  // namespace townsfolk::behaviour
