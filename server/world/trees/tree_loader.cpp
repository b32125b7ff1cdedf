#include "server/world/trees/tree_loader.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/file_scope.h"
#include "cognition/schedule/time_text.h"
#include "server/world/trees/behaviac_tree.h"
#include "server/world/trees/builtin_trees.h"
#include "server/world/trees/declarations.h"
#include "server/world/trees/subtree_uses.h"
#include "server/world/trees/yaml_tree.h"
#include "server/world/trees/yaml_values.h"

namespace townsfolk::world {
namespace {

namespace fs = std::filesystem;
using behaviour::Definition;
using behaviour::Finding;
using behaviour::TreeId;

Definition parse_yaml_tree(std::string text, const std::string& file, Diagnostics& found) {
  const std::optional<YamlNode> top = parse_yaml(std::move(text), file, found);
  if (!top) return {.file = file, .unread = true};
  return read_yaml_tree_file(*top, YamlReader(file, found));
}

std::string finding_message(const Finding& finding) {
  if (finding.kind == Finding::Kind::kMistake) return finding.message;
  if (finding.kind == Finding::Kind::kUnboundMethod) {
    return fmt::format(
        "nothing binds the method {}; under 'methods' in the world file, bind it to "
        "a built-in or declare it a cue",
        quote(finding.name));
  }
  const std::vector<std::string_view> known(finding.known.begin(), finding.known.end());
  if (finding.kind == Finding::Kind::kUnknownCalendarName) {
    const std::string name = finding.name.size() < 60 ? finding.name : "";
    return fmt::format(
        "there is no occasion, season, weather or weekday {1}; {2} (write ${0} for a variable, "
        "\"{0}\" for text, or {0}() for a method)",
        name, quote(finding.name), suggest(finding.name, known));
  }
  return fmt::format("there is no {} {}; {}", finding.message, quote(finding.name),
                     known.empty() ? "declare it first" : suggest(finding.name, known));
}

}  // namespace

TreeLoader::TreeLoader(Diagnostics& found) : found_(&found) {
  declare_built_in_words();
  add_builtins(builtin_trees());
  sources_.sleep = std::ranges::find(names_, "sleep") - names_.begin();
  for (int weekday = 0; weekday < schedule::kDaysPerWeek; ++weekday) {
    sources_.calendar_names.emplace(schedule::weekday_name(weekday), behaviour::DatePart::kWeekday);
  }
}

void TreeLoader::add_builtins(std::span<const BuiltinTree> trees) {
  for (const BuiltinTree& tree : trees) {
    const std::string file = fmt::format("built-in {}", tree.name);
    put(std::string(tree.name), {parse_yaml_tree(std::string(tree.yaml), file, *found_)});
  }
}

TreeLoader::Loaded TreeLoader::read_file(const fs::path& file) {
  std::optional<std::string> text = read_text_file(file, *found_);
  if (!text) return {{.file = file.string(), .unread = true}};
  const bool is_export = absl::AsciiStrToLower(file.extension().string()) == ".xml";
  Definition tree = is_export ? read_behaviac_tree(std::move(*text), file, *found_)
                              : parse_yaml_tree(std::move(*text), file.string(), *found_);
  Origin origin{find_export_root(file, tree.name), is_export};
  return {std::move(tree), std::move(origin)};
}

TreeId TreeLoader::append(Loaded loaded) {
  sources_.trees.push_back(std::move(loaded.tree));
  origins_.push_back(std::move(loaded.origin));
  return static_cast<TreeId>(origins_.size() - 1);
}

TreeId TreeLoader::put(const std::string& name, Loaded loaded) {
  const auto id = static_cast<TreeId>(std::ranges::find(names_, name) - names_.begin());
  if (id == names_.size()) {
    names_.push_back(name);
    return append(std::move(loaded));
  }
  sources_.trees[id] = std::move(loaded.tree);
  origins_[id] = std::move(loaded.origin);
  return id;
}

TreeId TreeLoader::add_template(const std::string& name, Definition tree, const fs::path& folder) {
  return put(name, {std::move(tree), {folder}});
}

TreeId TreeLoader::add_template_file(const std::string& name, const fs::path& file) {
  const TreeId id = put(name, read_file(file));
  files_.emplace(base::FileScope::identity(file), id);
  return id;
}

// A tree from the behaviac editor cannot know of templates, so it looks for a file first.
std::optional<TreeId> TreeLoader::find_subtree(const Origin& origin, const std::string& name) {
  std::optional<TreeId> named;
  if (const auto found = std::ranges::find(names_, name); found != names_.end()) {
    named = static_cast<TreeId>(found - names_.begin());
  }
  if (named && !origin.is_export) return named;
  for (const char* extension : {origin.is_export ? ".xml" : ".yaml", ".yaml", ".yml", ".xml"}) {
    const fs::path file = origin.root / (name + extension);
    if (!base::FileScope::is_file(file)) continue;
    const fs::path identity = base::FileScope::identity(file);
    if (const auto known = files_.find(identity); known != files_.end()) return known->second;
    if (origins_.size() >= kTreesMax) break;
    return files_[identity] = append(read_file(file));
  }
  return named;
}

void TreeLoader::link_tree(std::size_t id) {
  const SubtreeUses uses = find_subtree_uses(sources_.trees[id], sources_.methods);
  const Origin origin = origins_[id];
  const std::string file = sources_.trees[id].file;
  std::map<std::string, TreeId, std::less<>> links;
  for (const auto& [name, at] : uses.named) {
    std::optional<TreeId> tree = find_subtree(origin, name);
    if (!tree && origins_.size() >= kTreesMax) {
      found_->error(file, to_position(at),
                    fmt::format("the world uses more than {} trees; use fewer", kTreesMax));
      continue;
    }
    if (!tree) {
      const fs::path wanted = origin.root / (name + (origin.is_export ? ".xml" : ".yaml"));
      found_->error(
          file, to_position(at),
          fmt::format("the subtree {} is missing: no template has that name, and there is "
                      "no file {}; add it, or correct the name",
                      quote(name), quote(wanted.string())));
      tree = append({{.file = file, .unread = true}});
    }
    links[name] = *tree;
  }
  if (uses.computes_a_name) {
    std::set<std::string> candidates = uses.texts;
    candidates.insert(names_.begin(), names_.end());
    for (const std::string& name : candidates) {
      if (const std::optional<TreeId> tree = find_subtree(origin, name)) links[name] = *tree;
    }
  }
  sources_.trees[id].links = std::move(links);
}

behaviour::Sources TreeLoader::link() {
  // The list grows as subtrees are found.
  for (std::size_t id = 0; id < origins_.size(); ++id) link_tree(id);
  return std::move(sources_);
}

void report_findings(std::span<const Finding> findings, Setting setting, Diagnostics& found) {
  std::set<std::pair<std::string, std::string>> methods_listed;
  for (const Finding& finding : findings) {
    const bool unbound = finding.kind == Finding::Kind::kUnboundMethod;
    if (finding.kind == Finding::Kind::kPlace || finding.kind == Finding::Kind::kModuleName)
      continue;
    if (unbound && !methods_listed.emplace(finding.file, finding.name).second) continue;
    const bool world_may_supply = unbound || finding.kind == Finding::Kind::kUnknownVariable ||
                                  finding.kind == Finding::Kind::kUnknownCalendarName ||
                                  finding.kind == Finding::Kind::kWayToFace;
    if (setting == Setting::kAlone && world_may_supply) {
      found.warning(finding.file, to_position(finding.at), finding_message(finding));
    } else {
      found.error(finding.file, to_position(finding.at), finding_message(finding));
    }
  }
}

}  // namespace townsfolk::world
