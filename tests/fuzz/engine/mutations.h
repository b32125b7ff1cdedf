#pragma once

#include <string>

#include "base/random.h"

// Changes that leave an input's syntax whole, which libFuzzer's own seldom do.
namespace townsfolk::fuzz {

// Changes a word, a number or a line.
void mutate_text(std::string& text, Random& random);
// Writes a number at the edge of its type over some of the bytes.
void plant_edge_number(std::string& bytes, Random& random);

}  // namespace townsfolk::fuzz
