#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cognition/behaviour/compiler.h"
#include "server/world/trees/builtin_trees.h"
#include "server/world/yaml/diagnostics.h"

namespace townsfolk::world {

inline constexpr std::size_t kTreesMax = 4000;

// Loads trees from YAML or from behaviac XML, with all the subtrees that they run.
class TreeLoader {
 public:
  // Starts with the built-in templates.
  explicit TreeLoader(Diagnostics& found);
  void add_builtins(std::span<const BuiltinTree> trees);

  // Methods must be bound before `link`.
  behaviour::Sources& sources() { return sources_; }
  // A template's TreeId is its index here.
  std::span<const std::string> template_names() const { return names_; }

  // Adds the template, or replaces the one of that name. Call it before `link`.
  behaviour::TreeId add_template(const std::string& name, behaviour::Definition tree,
                                 const std::filesystem::path& folder);
  // Does the same with a tree file.
  behaviour::TreeId add_template_file(const std::string& name, const std::filesystem::path& file);

  // Loads every subtree, and gives all the trees. The loader is empty afterwards.
  behaviour::Sources link();

 private:
  // Where a tree's subtrees are looked for.
  struct Origin {
    std::filesystem::path root;
    bool is_export = false;
  };
  struct Loaded {
    behaviour::Definition tree;
    Origin origin;
  };

  Loaded read_file(const std::filesystem::path& file);
  behaviour::TreeId put(const std::string& name, Loaded loaded);
  behaviour::TreeId append(Loaded loaded);
  std::optional<behaviour::TreeId> find_subtree(const Origin& origin, const std::string& name);
  void link_tree(std::size_t id);

  Diagnostics* found_;
  behaviour::Sources sources_;
  std::vector<Origin> origins_;
  std::vector<std::string> names_;
  std::map<std::filesystem::path, behaviour::TreeId> files_;
};

// A tree that is checked alone may use methods and attributes that a world would supply.
enum class Setting : std::uint8_t { kInWorld, kAlone };

// Reports what the compiler found, except the names that only a world can check.
void report_findings(std::span<const behaviour::Finding> findings, Setting setting,
                     Diagnostics& found);

}  // namespace townsfolk::world
