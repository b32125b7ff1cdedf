#pragma once

#include "server/world/minds/mind_reader.h"

// Reads the rules of what happens, what NPCs feel about it, and what they do.
namespace townsfolk::world {

void read_emotion(const MindReader& in, const YamlNode& node, EmotionRule& rule);
void read_stimulus(const MindReader& in, const YamlNode& node, StimulusId id);
void read_errand(const MindReader& in, const YamlNode& node, Errand& errand);
void read_lesson(const MindReader& in, const YamlNode& node, Lesson& lesson);

}  // namespace townsfolk::world
