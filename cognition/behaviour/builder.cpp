#include "cognition/behaviour/builder.h"

#include <fmt/format.h>

#include <algorithm>

namespace townsfolk::behaviour {

Builder::Builder(Sources sources) : sources_(std::move(sources)) {
  // In the order of Keyword.
  for (const std::string_view text : {"", "BT_SUCCESS", "BT_FAILURE", "BT_RUNNING", "spot", "post",
                                      "waypoint", "home", "place", "player", "random"}) {
    intern(text);
  }
  for (std::size_t i = 0; i < kArgumentsMax; ++i) {
    code_->positional_names[i] = intern(positional_name(i));
  }
  for (const Variable& attribute : sources_.attributes) declare_attribute(attribute, sources_.file);
  for (const Definition& tree : sources_.trees) {
    for (const Variable& attribute : tree.attributes) declare_attribute(attribute, tree.file);
  }
  declare_town_values();
  code_->sleep = sources_.sleep;
  for (std::size_t id = 0; id < sources_.trees.size(); ++id) {
    code_->trees.push_back(compile_tree(*this, static_cast<TreeId>(id)));
    code_->trees.back().writes_shared = std::exchange(writes_shared_, false);
  }
}

void Builder::declare_town_values() {
  code_->town_values = code_->attributes;
  code_->initial_town_values = code_->initial_attributes;
  for (const Variable& value : sources_.town_values) {
    code_->town_values[value.name] = declare(value, sources_.file, code_->initial_town_values);
  }
}

Symbol Builder::intern(std::string_view text) {
  if (const auto found = code_->symbols.find(text); found != code_->symbols.end()) {
    return found->second;
  }
  if (code_->texts.size() == kTextsMax) {
    mistake({.file = sources_.file},
            fmt::format("the world holds more than {} different texts; use fewer", kTextsMax));
    return kNoText;
  }
  code_->texts.emplace_back(text);
  return code_->symbols.emplace(text, static_cast<Symbol>(code_->texts.size() - 1)).first->second;
}

void Builder::report(const Scope& scope, Finding finding) {
  finding.file = scope.file;
  finding.at = scope.at;
  if (reported_
          .emplace(finding.file, scope.at.source, scope.at.line, scope.at.column, finding.message,
                   finding.name)
          .second) {
    findings_.push_back(std::move(finding));
  }
}

void Builder::mistake(const Scope& scope, std::string message) {
  report(scope, {.message = std::move(message)});
}

VariableLayout Builder::declare(const Variable& variable, std::string_view file,
                                std::vector<std::byte>& bytes) {
  const Scope scope{file, variable.at};
  VariableLayout slot =
      make_slot(variable.type, value(variable.initial, scope).constant, bytes.size());
  if (bytes.size() + slot.bytes() > kStateBytesMax) {
    mistake(scope, fmt::format("variables take more than {} bytes; a list takes {}, so use fewer",
                               kStateBytesMax, kSlotBytesMax));
    slot.offset = 0;
    return slot;
  }
  bytes.resize(bytes.size() + slot.bytes());
  initialise(scope, variable.name, slot, variable.initial, bytes);
  return slot;
}

void Builder::initialise(const Scope& scope, std::string_view name, const VariableLayout& slot,
                         const Operand& literal, std::vector<std::byte>& bytes) {
  const Expression initial = value_of_type(literal, slot.type, fmt::format("'{}'", name), scope);
  if (!initial.absent() && initial.kind != Expression::Kind::kConstant) {
    mistake(scope, fmt::format("'{}' must start as a constant; use 'set' to compute it", name));
  } else if (!write_slot(slot, bytes.data() + slot.offset, initial.constant)) {
    mistake(scope, fmt::format("'{}' has room for {} values; give it fewer", name, slot.cells - 1));
  }
}

void Builder::declare_attribute(const Variable& attribute, std::string_view file) {
  const auto found = code_->attributes.find(attribute.name);
  if (found == code_->attributes.end()) {
    code_->attributes.emplace(attribute.name, declare(attribute, file, code_->initial_attributes));
    return;
  }
  check_type({.kind = Expression::Kind::kVariable, .type = attribute.type}, found->second.type,
             fmt::format("the attribute '{}', declared elsewhere,", attribute.name),
             {file, attribute.at});
}

void Builder::list_animations() {
  if (plays_variable_) played_.merge(held_);
  played_.insert(kNoText);
  code_->animation_of.resize(code_->texts.size());
  for (const Symbol text : played_) {
    code_->animation_of[text] = static_cast<std::uint16_t>(code_->animations.size());
    code_->animations.push_back(code_->texts[text]);
  }
}

Program Builder::finish() {
  bool spare_writes = false;
  for (const TreeId tree : spare_trees_) {
    spare_writes |= code_->trees[tree].writes_shared;
    code_->spare_frame_bytes =
        std::max(code_->spare_frame_bytes, code_->trees[tree].initial_frame.size());
  }
  for (Tree& tree : code_->trees) tree.writes_shared |= spare_writes && tree.uses_spare_frames;
  list_animations();
  return Program(std::move(code_));
}

}  // namespace townsfolk::behaviour
