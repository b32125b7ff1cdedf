#include "server/world/minds/read_minds.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>

#include "cognition/behaviour/vocabulary.h"
#include "server/world/minds/mind_reader.h"

namespace townsfolk::world {
namespace {

constexpr std::string_view kDefaultMinds =
#include "mind_defaults.inc"
    ;

template <typename Entry>
void declare_entries(const YamlNode* map, const YamlReader& read, std::vector<Entry>& entries) {
  if (map == nullptr || !map->is_map()) return;
  for (const YamlNode& entry : map->items) {
    const YamlNode key{.kind = YamlNode::Kind::kScalar, .at = entry.key_at, .text = entry.key};
    if (!read.name(&key) || find_named(entries, entry.key)) continue;
    if (entries.size() == kMindNamesMax) {
      read.error(entry.key_at,
                 fmt::format("a town has at most {} {}; use fewer", kMindNamesMax, map->key));
      return;
    }
    entries.push_back({.name = entry.key});
  }
}

// For a world without minds, which has no stimuli, errands or expressions for these words to name.
void warn_of_mind_actions(const Loading& loading) {
  for (const TemplateLibrary::MindName& use : loading.templates.mind_names()) {
    if (behaviour::find_word(use.word)->role == behaviour::WordInfo::Role::kQuestion) continue;
    loading.read.diagnostics().warning(
        use.file, use.at,
        fmt::format("{} does nothing in a world without 'minds'; give a role a mind",
                    quote(use.word)));
  }
}

}  // namespace

void MindReader::declare_names(const YamlNode& layer) {
  declare_entries(layer.find("stimuli"), read_, rules_.stimuli);
  declare_entries(layer.find("errands"), read_, rules_.errands);
  declare_entries(layer.find("lessons"), read_, rules_.lessons);
}

void MindReader::read_layer(const YamlNode& layer) {
  read_senses(layer.find("senses"), common_);
  set_ticks(rules_.glance_ticks, layer.find("glance"), 0.25, 10);
  read_motives(layer.find("motives"), common_);
  read_memory(layer.find("memory"));
  read_clouds(layer.find("clouds"));
  read_conversation(layer.find("conversation"));
  if (const YamlNode* node = layer.find("emotions");
      read_.is_map_of(node, "'emotions'", emotion::kEmotionNames)) {
    for (std::size_t index = 0; index < rules_.emotions.size(); ++index) {
      const YamlNode* rule = node->find(emotion::kEmotionNames[index]);
      if (rule != nullptr) read_emotion(*rule, rules_.emotions[index]);
    }
  }
  if (const YamlNode* node = layer.find("contagion");
      read_.is_map_of(node, "'contagion'", {"share", "above"})) {
    // A share of 1 would let two NPCs keep each other afraid for ever.
    set(rules_.contagion, node->find("share"), 0, 0.95);
    set(rules_.contagious_above, node->find("above"), 0.05, 1);
  }
  if (const YamlNode* node = layer.find("shows"); read_.is_map_of(node, "'shows'", {"traits"})) {
    set_traits(rules_.show_traits, node->find("traits"), -4, 4);
  }
  for (const YamlNode& entry : named_entries(layer.find("stimuli"))) {
    if (const auto id = find_named(rules_.stimuli, entry.key)) read_stimulus(entry, *id);
  }
  for (const YamlNode& entry : named_entries(layer.find("errands"))) {
    if (const auto id = find_named(rules_.errands, entry.key))
      read_errand(entry, rules_.errands[*id]);
  }
  for (const YamlNode& entry : named_entries(layer.find("lessons"))) {
    if (const auto id = find_named(rules_.lessons, entry.key))
      read_lesson(entry, rules_.lessons[*id]);
  }
}

void MindReader::read_roles(const YamlNode& minds) {
  const std::vector<std::string>& roles = loading_.world.roles;
  const std::vector<std::string_view> known(roles.begin(), roles.end());
  rules_.characters.resize(roles.size());
  common_.faculties.set();
  for (const YamlNode& entry : named_entries(read_.required(minds, "roles", "{guard: {}}"))) {
    Character character = common_;
    if (!entry.is_null()) read_character(entry, character);
    if (const auto role = std::ranges::find(roles, entry.key); role != roles.end()) {
      rules_.characters[role - roles.begin()] = std::move(character);
    } else {
      read_.error(
          entry.key_at,
          fmt::format("none of the people has the role {}; {}", quote(entry.key),
                      known.empty() ? "add one under 'people'" : suggest(entry.key, known)));
    }
  }
}

void MindReader::check_names_in_trees() {
  struct Choices {
    std::string_view what;
    std::vector<std::string_view> names;
  };
  const auto listed = [](const auto& names) { return std::vector(names.begin(), names.end()); };
  const Choices motives{"motive", listed(emotion::kMotiveNames)};
  const Choices stimuli{"stimulus", names_of(rules_.stimuli)};
  const Choices lessons{"lesson", names_of(rules_.lessons)};
  Choices either{"stimulus or lesson", stimuli.names};
  either.names.insert(either.names.end(), lessons.names.begin(), lessons.names.end());
  const std::map<std::string_view, Choices> by_word = {
      {"trait", {"trait", listed(emotion::kTraitNames)}},
      {"feeling", {"emotion", listed(emotion::kEmotionNames)}},
      {"errand", {"errand", names_of(rules_.errands)}},
      {"motive", motives},
      {"motivated", motives},
      {"satisfy", motives},
      {"noticed", stimuli},
      {"cause", stimuli},
      {"treat", stimuli},
      {"learn", lessons},
      {"remembers", either}};
  for (const TemplateLibrary::MindName& use : loading_.templates.mind_names()) {
    if (use.word == "express") {
      expression_id(use.name, {});
      continue;
    }
    const auto& [what, names] = by_word.at(use.word);
    if (std::ranges::find(names, use.name) != names.end()) continue;
    read_.diagnostics().error(
        use.file, use.at,
        fmt::format("there is no {} {}; {}", what, quote(use.name),
                    names.empty() ? "declare it under 'minds'" : suggest(use.name, names)));
  }
}

void read_minds(Loading& loading) {
  const YamlNode* minds = loading.root.find("minds");
  if (minds == nullptr) warn_of_mind_actions(loading);
  if (!loading.read.is_map_of(
          minds, "'minds'",
          {"roles", "senses", "glance", "motives", "emotions", "contagion", "shows", "stimuli",
           "errands", "lessons", "clouds", "conversation", "memory"})) {
    return;
  }
  const YamlNode defaults =
      parse_yaml(std::string(kDefaultMinds), "built-in minds", loading.read.diagnostics()).value();
  auto rules = std::make_shared<MindRules>();
  MindReader reader(loading, *rules);
  for (const YamlNode* layer : {&defaults, minds}) reader.declare_names(*layer);
  for (const YamlNode* layer : {&defaults, minds}) reader.read_layer(*layer);
  reader.read_roles(*minds);
  reader.check_names_in_trees();
  rules->waiting_activity = loading.templates.bind(*loading.templates.find("idle"), nullptr);
  loading.world.emotions.insert(loading.world.emotions.end(), emotion::kEmotionNames.begin(),
                                emotion::kEmotionNames.end());
  loading.world.minds = std::move(rules);
}

}  // namespace townsfolk::world
