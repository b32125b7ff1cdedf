#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "server/world/file/loading.h"
#include "server/world/rules/mind_rules.h"

namespace townsfolk::world {

// Reads the kinds of value that the rules of minds are made of. The world's rules are read over the
// default ones, so a value that is left out, or wrong, leaves its variable as it was.
struct MindReader {
  using Names = std::span<const std::string_view>;

  void set(float& value, const YamlNode* node, double least, double most) const;
  void set_ticks(std::uint32_t& ticks, const YamlNode* node, double least_s, double most_s) const;
  void set_traits(emotion::TraitWeights& traits, const YamlNode* node, double least,
                  double most) const;
  // Reads the keys `do` and `with` of the map.
  void set_activity(std::optional<behaviour::Invocation>& activity, const YamlNode& map) const;
  // An empty value clears the choice.
  void set_choice(std::optional<std::uint8_t>& choice, const YamlNode* node, std::string_view what,
                  Names names) const;
  // Gives the index of the node's name among `names`. `what` reads like "errand".
  std::optional<std::uint8_t> one_of(const YamlNode* node, std::string_view what,
                                     Names names) const;
  // Gives the entries of a map from names to rules.
  std::span<const YamlNode> named_entries(const YamlNode* node) const;
  // Adds the expression to the world's, if it is new.
  proto::NameId expression_id(const std::string& name, Position at) const;

  Loading& loading;
  const YamlReader& read;
  MindRules& rules;
};

}  // namespace townsfolk::world
