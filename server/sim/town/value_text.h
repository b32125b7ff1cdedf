#pragma once

#include <span>
#include <string>

#include "cognition/behaviour/program.h"
#include "proto/properties.h"

namespace townsfolk::sim {

// Gives a text as it is, and any other value as JSON.
std::string value_text(const behaviour::Program& program, const behaviour::Value& value);

// Takes a number, a text or a truth value.
proto::PropertyValue property_value_of(const behaviour::Program& program,
                                       const behaviour::Value& value);

// The cue's name and then, if it has arguments, a space and those as a JSON array.
std::string cue_text(const behaviour::Program& program, behaviour::Symbol cue,
                     std::span<const behaviour::Value> arguments);

}  // namespace townsfolk::sim
