#include "cognition/behaviour/program.h"

#include <algorithm>

#include "cognition/behaviour/code.h"

namespace townsfolk::behaviour {

Program::Program() : code_(std::make_shared<Code>()) {}

std::size_t Program::state_bytes(TreeId tree) const {
  const Tree& compiled = code_->trees[tree];
  const std::size_t spare = sizeof(SpareFrames) + kSpareFrames * code_->spare_frame_bytes;
  return compiled.initial_frame.size() + (compiled.uses_spare_frames ? spare : 0);
}

void Program::start(const Invocation& invocation, std::byte* state) const {
  const auto& frame =
      invocation.frame.empty() ? code_->trees[invocation.tree].initial_frame : invocation.frame;
  std::fill(std::ranges::copy(frame, state).out, state + state_bytes(invocation.tree),
            std::byte{0});
}

std::span<const std::byte> Program::initial_attributes() const { return code_->initial_attributes; }

std::span<const std::string> Program::texts() const { return code_->texts; }

std::optional<Symbol> Program::find_text(std::string_view text) const {
  const auto found = code_->symbols.find(text);
  if (found == code_->symbols.end()) return std::nullopt;
  return found->second;
}

std::span<const std::string> Program::animations() const { return code_->animations; }

std::uint16_t Program::animation_of(Symbol text) const { return code_->animation_of[text]; }

std::span<const NodeInfo> Program::nodes() const { return code_->nodes; }

Value Program::read_attribute(const std::byte* attributes, std::string_view name,
                              ValueArena& arena) const {
  const auto found = code_->attributes.find(name);
  if (found == code_->attributes.end()) return {};
  return read_slot(found->second, attributes + found->second.offset, arena);
}

bool Program::write_attribute(std::byte* attributes, std::string_view name,
                              const Value& value) const {
  const auto found = code_->attributes.find(name);
  return found != code_->attributes.end() &&
         write_slot(found->second, attributes + found->second.offset, value);
}

}  // namespace townsfolk::behaviour
