#pragma once

#include "server/world/minds/mind_reader.h"

// Reads the rules of senses, motives, memory and conversation, and what a role changes of them.
namespace townsfolk::world {

void read_senses(const MindReader& in, const YamlNode* node, Character& character);
void read_motives(const MindReader& in, const YamlNode* node, Character& character);
// `common` is the character that every role starts from.
void read_memory(const MindReader& in, const YamlNode* node, Character& common);
void read_character(const MindReader& in, const YamlNode& node, Character& character);
void read_clouds(const MindReader& in, const YamlNode* node);
void read_conversation(const MindReader& in, const YamlNode* node);

}  // namespace townsfolk::world
