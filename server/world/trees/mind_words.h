#pragma once

#include <vector>

#include "cognition/behaviour/vocabulary.h"

namespace townsfolk::world {

// Declares the words by which a tree reaches its NPC's senses, motives, emotions and memory.
std::vector<behaviour::WordInfo> mind_words();

}  // namespace townsfolk::world
