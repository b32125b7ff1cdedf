#include "server/world/minds/read_minds.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>

#include "cognition/behaviour/vocabulary.h"
#include "server/world/minds/read_appraisal.h"
#include "server/world/minds/read_characters.h"

namespace townsfolk::world {
namespace {

constexpr std::string_view kDefaultMinds =
#include "mind_defaults.inc"
#include "server/world/keys/mind_keys.h"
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

// A world without minds has no stimuli, errands or expressions for these words to name.
void warn_of_mind_actions(const Loading& loading) {
  for (const TemplateLibrary::GivenName& use : loading.templates.names_given_to("minds")) {
    if (behaviour::find_word(use.word)->role == behaviour::WordInfo::Role::kQuestion) continue;
    loading.read.diagnostics().warning(
        use.file, use.at,
        fmt::format("{} does nothing in a world without 'minds'; give a role a mind",
                    quote(use.word)));
  }
}

BuiltInStimuli find_built_in(const std::vector<StimulusRule>& stimuli, const YamlReader& read,
                             Position at) {
  const auto find = [&](std::string_view name) {
    const std::optional<StimulusId> id = find_named(stimuli, name);
    if (!id)
      read.error(at,
                 fmt::format("the default rules lack the stimulus {}; declare it under 'stimuli'",
                             quote(name)));
    return id.value_or(0);
  };
  return {find("greeting"), find("talk"), find("gift"), find("panic"), find("foe")};
}

// Rules may name each other in any order, so their names are declared before any is read.
void declare_names(const MindReader& in, const YamlNode& layer) {
  declare_entries(layer.find("stimuli"), in.read, in.rules.stimuli);
  declare_entries(layer.find("errands"), in.read, in.rules.errands);
  declare_entries(layer.find("lessons"), in.read, in.rules.lessons);
}

// A layer is the default rules or the world's. `common` is the character that every role starts
// from.
void read_layer(const MindReader& in, const YamlNode& layer, Character& common) {
  read_senses(in, layer.find("senses"), common);
  in.set_ticks(in.rules.glance_ticks, layer.find("glance"), 0.25, 10);
  read_motives(in, layer.find("motives"), common);
  read_memory(in, layer.find("memory"), common);
  read_clouds(in, layer.find("clouds"));
  read_conversation(in, layer.find("conversation"));
  if (const YamlNode* node = layer.find("emotions");
      in.read.is_map_of(node, "'emotions'", kEmotionsKeys)) {
    for (std::size_t index = 0; index < in.rules.emotions.size(); ++index) {
      const YamlNode* rule = node->find(emotion::kEmotionNames[index]);
      if (rule != nullptr) read_emotion(in, *rule, in.rules.emotions[index]);
    }
  }
  if (const YamlNode* node = layer.find("contagion");
      in.read.is_map_of(node, "'contagion'", kContagionKeys)) {
    // A share of 1 would let two NPCs keep each other afraid for ever.
    in.set(in.rules.contagion, node->find("share"), 0, 0.95);
    in.set(in.rules.contagious_above, node->find("above"), 0.05, 1);
  }
  if (const YamlNode* node = layer.find("shows"); in.read.is_map_of(node, "'shows'", kShowsKeys)) {
    in.set_traits(in.rules.show_traits, node->find("traits"), -4, 4);
  }
  for (const YamlNode& entry : in.named_entries(layer.find("stimuli"))) {
    if (const auto id = find_named(in.rules.stimuli, entry.key)) read_stimulus(in, entry, *id);
  }
  for (const YamlNode& entry : in.named_entries(layer.find("errands"))) {
    if (const auto id = find_named(in.rules.errands, entry.key))
      read_errand(in, entry, in.rules.errands[*id]);
  }
  for (const YamlNode& entry : in.named_entries(layer.find("lessons"))) {
    if (const auto id = find_named(in.rules.lessons, entry.key))
      read_lesson(in, entry, in.rules.lessons[*id]);
  }
}

void read_roles(const MindReader& in, const YamlNode& minds, const Character& common) {
  const std::vector<std::string>& roles = in.loading.world.roles;
  const std::vector<std::string_view> known(roles.begin(), roles.end());
  in.rules.characters.resize(roles.size());
  for (const YamlNode& entry : in.named_entries(in.read.required(minds, "roles", "{guard: {}}"))) {
    Character character = common;
    if (!entry.is_null()) read_character(in, entry, character);
    if (const auto role = std::ranges::find(roles, entry.key); role != roles.end()) {
      in.rules.characters[role - roles.begin()] = std::move(character);
    } else {
      in.read.error(
          entry.key_at,
          fmt::format("none of the people has the role {}; {}", quote(entry.key),
                      known.empty() ? "add one under 'people'" : suggest(entry.key, known)));
    }
  }
}

void check_names_in_trees(const MindReader& in) {
  struct Choices {
    std::string_view what;
    std::vector<std::string_view> names;
  };
  const auto listed = [](const auto& names) { return std::vector(names.begin(), names.end()); };
  const Choices motives{"motive", listed(emotion::kMotiveNames)};
  const Choices stimuli{"stimulus", names_of(in.rules.stimuli)};
  const Choices lessons{"lesson", names_of(in.rules.lessons)};
  Choices either{"stimulus or lesson", stimuli.names};
  either.names.insert(either.names.end(), lessons.names.begin(), lessons.names.end());
  const std::map<std::string_view, Choices> by_word = {
      {"trait", {"trait", listed(emotion::kTraitNames)}},
      {"feeling", {"emotion", listed(emotion::kEmotionNames)}},
      {"errand", {"errand", names_of(in.rules.errands)}},
      {"motive", motives},
      {"motivated", motives},
      {"satisfy", motives},
      {"noticed", stimuli},
      {"cause", stimuli},
      {"treat", stimuli},
      {"learn", lessons},
      {"remembers", either}};
  for (const TemplateLibrary::GivenName& use : in.loading.templates.names_given_to("minds")) {
    if (use.word == "express") {
      in.expression_id(use.name, {});
      continue;
    }
    const auto& [what, names] = by_word.at(use.word);
    if (std::ranges::find(names, use.name) != names.end()) continue;
    in.read.diagnostics().error(
        use.file, use.at,
        fmt::format("there is no {} {}; {}", what, quote(use.name),
                    names.empty() ? "declare it under 'minds'" : suggest(use.name, names)));
  }
}

}  // namespace

std::string_view built_in_minds() { return kDefaultMinds; }

void read_minds(Loading& loading) {
  const YamlNode* minds = loading.root.find("minds");
  if (minds == nullptr) warn_of_mind_actions(loading);
  if (!loading.read.is_map_of(minds, "'minds'", kMindsKeys)) {
    return;
  }
  const std::optional<YamlNode> defaults =
      parse_yaml(loading.options.default_minds.value_or(std::string(kDefaultMinds)),
                 "built-in minds", loading.read.diagnostics());
  if (!defaults) return;
  auto rules = std::make_shared<MindRules>();
  const MindReader in{loading, loading.read, *rules};
  Character common;
  common.faculties.set();
  for (const YamlNode* layer : {&*defaults, minds}) declare_names(in, *layer);
  for (const YamlNode* layer : {&*defaults, minds}) read_layer(in, *layer, common);
  rules->built_in = find_built_in(rules->stimuli, loading.read, minds->at);
  read_roles(in, *minds, common);
  check_names_in_trees(in);
  rules->waiting_activity = loading.templates.bind(*loading.templates.find("idle"), nullptr);
  loading.world.emotions.insert(loading.world.emotions.end(), emotion::kEmotionNames.begin(),
                                emotion::kEmotionNames.end());
  loading.world.minds = std::move(rules);
}

}  // namespace townsfolk::world
