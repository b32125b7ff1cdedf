#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cognition/behaviour/compiler.h"
#include "cognition/schedule/calendar_rules.h"
#include "server/world/trees/scene_rule.h"
#include "server/world/yaml/yaml_reader.h"

namespace townsfolk::world {

inline constexpr std::size_t kTownValuesMax = 500;
inline constexpr std::size_t kConditionsMax = 10'000;
// The town value that holds the weather which the game has forced, or an empty text. No expression
// can name it.
inline constexpr std::string_view kForcedWeather = "weather()";
// The same for what the game has forced on a gate.
inline std::string forced_gate_value(const std::string& gate) { return "gate(" + gate + ")"; }
inline bool is_hidden_town_value(std::string_view name) {
  return name == kForcedWeather || name.starts_with("gate(");
}

// A world's templates: the built-in ones, and those that its file adds or replaces. It also
// compiles the world's conditions, which share the templates' attributes and texts.
class TemplateLibrary {
 public:
  // Reads the keys `templates`, `scenes`, `methods`, `attributes` and `town` of `world`, the file's
  // top map. Mistakes go to the reader's diagnostics.
  TemplateLibrary(const YamlNode& world, const schedule::CalendarRules& calendar,
                  const YamlReader& reader);
  ~TemplateLibrary();

  // A template's TreeId is its index here. A template with errors is still listed.
  std::span<const std::string> names() const;
  std::optional<behaviour::TreeId> find(std::string_view name) const;

  // Checks a row's `with:` map, which may be null, against the template's parameters.
  behaviour::Invocation bind(behaviour::TreeId tree, const YamlNode* with);

  // Gives kNoCondition for a null pointer.
  behaviour::ConditionId condition(const YamlNode* node, behaviour::ConditionUse use);
  // Gives the bytes that an attribute has when it holds that value. The attribute must exist.
  std::vector<std::byte> attribute_bytes(const std::string& name, const YamlNode& value);

  // What was declared, and what has been compiled so far. Do not call them after finish().
  const behaviour::Sources& sources() const;
  const behaviour::Code& code() const;

  std::span<const SceneRule> scenes() const;

  // A name that a tree gives to a module's word, such as "fear" to `feeling`.
  struct GivenName {
    std::string word;
    std::string name;
    std::string file;
    Position at;
    // The texts of the further arguments. One that is computed is empty.
    std::vector<std::string> further;
  };
  std::vector<GivenName> names_given_to(std::string_view module) const;

  // Adds a text that no template holds, so that the game can pass it to trees.
  void add_text(std::string_view text);
  // Adds an animation that no template holds, so that the game can play it.
  void add_animation(std::string_view name);

  // Call once, after the last `bind`. `places` are the names and tags that `go` may name.
  behaviour::Program finish(
      std::span<const std::string_view> places,
      const std::function<bool(const std::string&)>& is_person = [](const std::string&) {
        return false;
      });

 private:
  class Loader;
  std::unique_ptr<Loader> loader_;
};

}  // namespace townsfolk::world
