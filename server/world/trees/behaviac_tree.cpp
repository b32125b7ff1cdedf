#include "server/world/trees/behaviac_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "server/nav/level/file_scope.h"
#include "server/world/trees/behaviac_nodes.h"
#include "server/world/trees/expression_text.h"
#include "server/world/yaml.h"
#include "server/world/yaml_reader.h"

namespace townsfolk::world {
namespace {

namespace fs = std::filesystem;
using behaviour::Variable;

constexpr int kOldestExport = 3;
constexpr int kNewestExport = 5;

std::set<fs::path> meta_files(const fs::path& root) {
  std::set<fs::path> files;
  if (nav::FileScope::is_file(root / "behaviac.bb.xml")) files.insert(root / "behaviac.bb.xml");
  for (const fs::path& file : nav::FileScope::files_in(root / "meta")) {
    if (file.string().ends_with(".meta.xml")) files.insert(file);
  }
  return files;
}

// The properties that an export's meta files give each class of agent.
class AgentProperties {
 public:
  AgentProperties(const fs::path& root, Diagnostics& found) {
    for (const fs::path& file : meta_files(root)) {
      if (auto bytes = read_text_file(file, found)) {
        read(XmlDocument(std::move(*bytes), file.string(), found));
      }
    }
  }

  const Variable* find(std::string agent_class, const std::string& name) const {
    // Bounded, in case the classes derive from one another in a ring.
    for (std::size_t hops = 0; hops <= bases_.size(); ++hops) {
      const auto found = properties_.find({agent_class, name});
      if (found != properties_.end()) return &found->second;
      const auto base = bases_.find(agent_class);
      if (base == bases_.end()) break;
      agent_class = base->second;
    }
    return nullptr;
  }

 private:
  void read(const XmlDocument& meta) {
    for (const pugi::xml_node agent : meta.top().children("agent")) {
      const std::string type = agent.attribute("type").value();
      bases_[type] = agent.attribute("base").value();
      for (const pugi::xml_node property : agent.child("properties").children("property")) {
        absl::StatusOr<Variable> variable = parse_behaviac_variable(
            property.attribute("name").value(), property.attribute("type").value(),
            property.attribute("defaultvalue").value());
        if (variable.ok()) {
          properties_[{type, variable->name}] = *variable;
        } else {
          meta.error(property, std::string(variable.status().message()));
        }
      }
    }
  }

  std::map<std::string, std::string> bases_;
  std::map<std::pair<std::string, std::string>, Variable> properties_;
};

bool is_readable_export(const XmlDocument& document) {
  const pugi::xml_node top = document.top();
  const std::string_view tag = top.name();
  const int version = top.attribute("version").as_int();
  if (top.empty()) return false;
  if (tag == "Behavior") {
    document.error(top,
                   "this is the editor's source file, not its export; export the workspace "
                   "as XML, and use the file in the export folder");
  } else if (tag != "behavior") {
    document.error(top, fmt::format("this is not a tree: it starts with {}, and an exported tree "
                                    "starts with 'behavior'",
                                    quote(tag)));
  } else if (version < kOldestExport || version > kNewestExport) {
    document.error(top, fmt::format("this export has version {}, and versions {} to {} can be "
                                    "read; export it with behaviac 3.6",
                                    version, kOldestExport, kNewestExport));
  } else if (std::ranges::distance(top.children("node")) != 1) {
    document.error(top, "a tree needs exactly one root node; mend it and export again");
  } else {
    return true;
  }
  return false;
}

// Every par is a parameter, so that a schedule row can set any of them.
std::vector<Variable> read_pars(const XmlDocument& document) {
  std::vector<Variable> pars;
  for (const pugi::xml_node par : document.top().child("pars").children("par")) {
    const char* name = par.attribute("name").value();
    const char* type = par.attribute("type").value();
    absl::StatusOr<Variable> variable =
        parse_behaviac_variable(name, type, par.attribute("value").value());
    if (!variable.ok()) {
      document.error(par, std::string(variable.status().message()));
      variable = parse_behaviac_variable(name, type, nullptr);
    }
    if (!is_identifier(variable->name)) {
      document.error(par, fmt::format("{} cannot name a par; use letters, digits and underscores",
                                      quote(name)));
    }
    variable->at = document.where(par);
    pars.push_back(*std::move(variable));
  }
  return pars;
}

// Whatever a tree names and has no par for belongs to the agent.
void declare_attributes(std::span<const PlacedMention> mentions, const AgentProperties& properties,
                        const std::string& own_class, behaviour::Definition& tree) {
  std::set<std::string> declared;
  for (const Variable& par : tree.parameters) declared.insert(par.name);
  for (const auto& [mention, at] : mentions) {
    const bool is_owner = mention.type.empty();
    const Variable* known =
        properties.find(is_owner ? own_class : mention.agent_class, mention.name);
    if ((is_owner && known == nullptr) || !declared.insert(mention.name).second) continue;
    Variable attribute =
        known != nullptr ? *known : *parse_behaviac_variable(mention.name, mention.type, nullptr);
    attribute.at = at;
    tree.attributes.push_back(std::move(attribute));
  }
}

}  // namespace

fs::path find_export_root(const fs::path& file, std::string_view name) {
  fs::path folder = file.parent_path();
  std::error_code ignored;
  const std::string whole = fs::absolute(file, ignored).lexically_normal().parent_path().string();
  const fs::path named_folders = fs::path(name).parent_path();
  if (named_folders.empty() || !whole.ends_with("/" + named_folders.string())) return folder;
  fs::path root = folder;
  for (auto up = std::ranges::distance(named_folders); up > 0; --up) root /= "..";
  return root.lexically_normal();
}

behaviour::Definition read_behaviac_tree(std::string bytes, const fs::path& file,
                                         Diagnostics& found) {
  const XmlDocument document(std::move(bytes), file.string(), found);
  behaviour::Definition tree{.file = file.string(), .unread = !is_readable_export(document)};
  if (tree.unread) return tree;
  tree.name = document.top().attribute("name").value();
  if (!tree.name.empty() && !is_name(tree.name))
    document.error(document.top(), bad_name_message(tree.name));
  tree.parameters = read_pars(document);
  std::vector<PlacedMention> mentions;
  tree.root = read_behaviac_node(document, document.top().child("node"), mentions);
  declare_attributes(mentions, AgentProperties(find_export_root(file, tree.name), found),
                     document.top().attribute("agenttype").value(), tree);
  return tree;
}

}  // namespace townsfolk::world
