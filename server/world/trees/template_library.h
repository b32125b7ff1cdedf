#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cognition/behaviour/program.h"
#include "server/world/yaml/yaml_reader.h"

namespace townsfolk::world {

// A world's templates: the built-in ones, and those that its file adds or replaces.
class TemplateLibrary {
 public:
  // Reads the keys `templates`, `methods` and `attributes` of `world`, the file's top map. Tree
  // files are relative to `folder`. Mistakes go to the reader's diagnostics.
  TemplateLibrary(const YamlNode& world, const std::filesystem::path& folder,
                  const YamlReader& reader);
  ~TemplateLibrary();

  // A template's TreeId is its index here. A template with errors is still listed.
  std::span<const std::string> names() const;
  std::optional<behaviour::TreeId> find(std::string_view name) const;

  // Checks a row's `with:` map, which may be null, against the template's parameters.
  behaviour::Invocation bind(behaviour::TreeId tree, const YamlNode* with);

  // A name that a tree gives to a word of the mind, such as "fear" to `feeling`.
  struct MindName {
    std::string word;
    std::string name;
    std::string file;
    Position at;
  };
  std::vector<MindName> mind_names() const;

  // Adds a text that no template holds, so that the game can pass it to trees.
  void add_text(std::string_view text);
  // Adds an animation that no template holds, so that the game can play it.
  void add_animation(std::string_view name);

  // Call once, after the last `bind`. `places` are the names and tags that `go` may name.
  behaviour::Program finish(std::span<const std::string_view> places);

 private:
  class Loader;
  std::unique_ptr<Loader> loader_;
};

}  // namespace townsfolk::world
