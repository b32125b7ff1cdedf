#include "server/world/life/read_life.h"

#include <fmt/core.h>

namespace townsfolk::world {

std::optional<std::size_t> read_one_of(const YamlReader& read, const YamlNode* node,
                                       std::string_view what,
                                       std::span<const std::string_view> words) {
  const std::optional<std::string> word = read.name(node);
  if (!word) return std::nullopt;
  if (const auto found = std::ranges::find(words, *word); found != words.end()) {
    return found - words.begin();
  }
  read.error(node->at,
             fmt::format("{} is not a {}; {}", quote(*word), what, suggest(*word, words)));
  return std::nullopt;
}

std::optional<HabitatId> read_habitat_name(const YamlReader& read, const YamlNode* node,
                                           const LifeRules& rules) {
  const std::optional<std::string> name = read.name(node);
  if (!name) return std::nullopt;
  const std::optional<HabitatId> habitat = index_named(rules.habitats, *name);
  if (!habitat) read.error(node->at, none_named("habitat", rules.habitats, *name));
  return habitat;
}

void read_life(Loading& loading) {
  const Diagnostics& found = loading.read.diagnostics();
  const std::size_t errors_before = found.error_count();
  const auto rules = std::make_shared<LifeRules>();
  read_habitats(loading, *rules);
  read_links(loading, *rules);
  read_species(loading, *rules);
  if (found.error_count() > errors_before || !loading.world.mesh || rules->habitats.empty()) return;
  review_species(*rules, loading.read);
  plan_trips(*rules);
  loading.world.life = rules;
}

}  // namespace townsfolk::world
