#pragma once

#include <string>

namespace townsfolk::world {

// Returns the text for yaml-cpp to parse. In double quotes it refuses JSON's surrogate pairs and
// misreads `\_` and `\N`, so those escapes are rewritten. Every scalar keeps its offset.
std::string with_supported_escapes(const std::string& text);

}  // namespace townsfolk::world
