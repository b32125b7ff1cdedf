#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "server/world/file/loading.h"
#include "server/world/minds/mind_rules.h"

namespace townsfolk::world {

// Reads the default rules and then the world's, each over what is there already. So a value that is
// left out, or wrong, leaves its variable as it was.
class MindReader {
 public:
  MindReader(Loading& loading, MindRules& rules)
      : loading_(loading), read_(loading.read), rules_(rules) {}

  // Rules may name each other in any order, so the names come first.
  void declare_names(const YamlNode& layer);
  void read_layer(const YamlNode& layer);
  void read_roles(const YamlNode& minds);
  void check_names_in_trees();

 private:
  using Names = std::span<const std::string_view>;

  // mind_reader.cpp
  void set(float& value, const YamlNode* node, double least, double most) const;
  void set_ticks(std::uint32_t& ticks, const YamlNode* node, double least_s, double most_s) const;
  void set_traits(emotion::TraitWeights& traits, const YamlNode* node, double least,
                  double most) const;
  void set_activity(std::optional<behaviour::Invocation>& activity, const YamlNode& map) const;
  // An empty value clears it.
  void set_choice(std::optional<std::uint8_t>& choice, const YamlNode* node, std::string_view what,
                  Names names) const;
  std::optional<std::uint8_t> one_of(const YamlNode* node, std::string_view what,
                                     Names names) const;
  std::span<const YamlNode> named_entries(const YamlNode* node) const;
  proto::NameId expression_id(const std::string& name, Position at) const;

  // read_characters.cpp
  void read_senses(const YamlNode* node, Character& character) const;
  void read_motives(const YamlNode* node, Character& character) const;
  void read_memory(const YamlNode* node);
  void read_character(const YamlNode& node, Character& character) const;
  void read_clouds(const YamlNode* node);
  void read_cloud(const YamlNode* node, variation::Cloud& cloud, double least, double most) const;
  void read_conversation(const YamlNode* node);

  // read_appraisal.cpp
  void read_condition(const YamlNode* node, emotion::Condition& condition) const;
  void read_emotion(const YamlNode& node, EmotionRule& rule) const;
  void read_stimulus(const YamlNode& node, StimulusId id);
  void read_occasion(const YamlNode& node, StimulusId id);
  void read_errand(const YamlNode& node, Errand& errand) const;
  void read_lesson(const YamlNode& node, Lesson& lesson) const;

  Loading& loading_;
  const YamlReader& read_;
  MindRules& rules_;
  // What each role starts from.
  Character common_;
};

}  // namespace townsfolk::world
