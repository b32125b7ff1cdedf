#include "server/world/minds/mind_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "server/world/keys/mind_keys.h"

namespace townsfolk::world {

void MindReader::set(float& value, const YamlNode* node, double least, double most) const {
  value = static_cast<float>(read.number(node, least, most).value_or(value));
}

void MindReader::set_ticks(std::uint32_t& ticks, const YamlNode* node, double least_s,
                           double most_s) const {
  if (const auto seconds = read.duration_s(node, least_s, most_s)) {
    ticks = static_cast<std::uint32_t>(std::lround(*seconds * proto::kTicksPerSecond));
  }
}

void MindReader::set_traits(emotion::TraitWeights& traits, const YamlNode* node, double least,
                            double most) const {
  if (!read.is_map_of(node, "a set of traits", kTraitKeys)) return;
  for (std::size_t trait = 0; trait < traits.size(); ++trait) {
    set(traits[trait], node->find(emotion::kTraitNames[trait]), least, most);
  }
}

void MindReader::set_activity(std::optional<behaviour::Invocation>& activity,
                              const YamlNode& map) const {
  std::optional<behaviour::TreeId> tree = loading.template_named(map.find("do"));
  if (!tree && activity && map.find("with") != nullptr) tree = activity->tree;
  if (tree) activity = loading.templates.bind(*tree, map.find("with"));
}

std::optional<std::uint8_t> MindReader::one_of(const YamlNode* node, std::string_view what,
                                               Names names) const {
  const std::optional<std::string> name = read.name(node);
  if (!name) return std::nullopt;
  const auto found = std::ranges::find(names, *name);
  if (found != names.end()) return static_cast<std::uint8_t>(found - names.begin());
  read.error(node->at,
             fmt::format("there is no {} {}; {}", what, quote(*name),
                         names.empty() ? "declare it under 'minds'" : suggest(*name, names)));
  return std::nullopt;
}

void MindReader::set_choice(std::optional<std::uint8_t>& choice, const YamlNode* node,
                            std::string_view what, Names names) const {
  if (node != nullptr) choice = node->is_null() ? std::nullopt : one_of(node, what, names);
}

std::span<const YamlNode> MindReader::named_entries(const YamlNode* node) const {
  if (node == nullptr || node->is_null()) return {};
  if (node->is_map()) return node->items;
  read.error(node->at,
             fmt::format("{} is a map from names to their rules; write `NAME: {{...}}` for each",
                         quote(node->key)));
  return {};
}

proto::NameId MindReader::expression_id(const std::string& name, Position at) const {
  constexpr std::size_t kExpressionsMax = 1000;
  std::vector<std::string>& known = loading.world.expressions;
  const auto found = std::ranges::find(known, name);
  if (found != known.end()) return found - known.begin();
  if (known.size() == kExpressionsMax) {
    read.error(at, fmt::format("a town has at most {} expressions; reuse one", kExpressionsMax));
    return 0;
  }
  known.push_back(name);
  return known.size() - 1;
}

}  // namespace townsfolk::world
