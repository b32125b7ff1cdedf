#pragma once

#include <string>

namespace townsfolk::world {

// The text for yaml-cpp to parse. In double quotes it refuses JSON's surrogate pairs, and misreads
// `\_` and `\N`, so those are spelt another way. Every scalar stays at its offset.
std::string with_supported_escapes(const std::string& text);

}  // namespace townsfolk::world
