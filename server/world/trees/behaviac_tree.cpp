#include "server/world/trees/behaviac_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "base/file_scope.h"
#include "server/world/trees/behaviac_nodes.h"
#include "server/world/trees/expression_text.h"
#include "server/world/yaml/yaml.h"
#include "server/world/yaml/yaml_reader.h"

namespace townsfolk::world {
namespace {

namespace fs = std::filesystem;
using behaviour::Variable;

constexpr int kOldestExport = 3;
constexpr int kNewestExport = 5;

std::set<fs::path> meta_files(const fs::path& root) {
  std::set<fs::path> files;
  if (base::FileScope::is_file(root / "behaviac.bb.xml")) files.insert(root / "behaviac.bb.xml");
  for (const fs::path& file : base::FileScope::files_in(root / "meta")) {
    if (file.string().ends_with(".meta.xml")) files.insert(file);
  }
  return files;
}

// "Purse" for `Purse*` and `vector<Purse*>`, and nothing for a type that is no pointer.
std::string pointee_of(std::string_view type) {
  const std::size_t star = type.find('*');
  if (star == std::string_view::npos) return "";
  type = type.substr(0, star);
  return std::string(type.substr(type.rfind('<') + 1));
}

// What a tree and the meta files of its export say of variables: the properties of each class of
// agent, and which pointers are to structs.
class Declarations {
 public:
  Declarations(const XmlDocument& tree, const fs::path& root, Diagnostics& found) {
    for (const pugi::xml_node par : tree.top().child("pars").children("par")) {
      note_struct_type(par, "value");
    }
    for (const fs::path& file : meta_files(root)) {
      if (auto bytes = read_text_file(file, found)) {
        read_meta(metas_.emplace_back(std::move(*bytes), file.string(), found));
      }
    }
  }

  // Makes a variable with no initial value.
  Variable variable(std::string_view name, std::string_view type) const {
    return widened(*parse_behaviac_variable(name, type, nullptr), type);
  }

  // Reads a <par> or a <property>. An initial value that cannot be read is reported, and left out.
  Variable variable(const XmlDocument& document, pugi::xml_node element,
                    const char* value_key) const {
    const char* name = element.attribute("name").value();
    const char* type = element.attribute("type").value();
    absl::StatusOr<Variable> read =
        parse_behaviac_variable(name, type, element.attribute(value_key).value());
    if (read.ok()) return widened(*std::move(read), type);
    document.error(element, std::string(read.status().message()));
    return variable(name, type);
  }

  // A property is read only when a tree uses it, so a broken unused property stops no tree.
  std::optional<Variable> property(std::string agent_class, const std::string& name) const {
    // The loop is bounded, in case the classes derive from each other in a cycle.
    for (std::size_t hops = 0; hops <= bases_.size(); ++hops) {
      if (const auto found = properties_.find({agent_class, name}); found != properties_.end()) {
        return variable(*found->second.meta, found->second.element, "defaultvalue");
      }
      const auto base = bases_.find(agent_class);
      if (base == bases_.end()) break;
      agent_class = base->second;
    }
    return std::nullopt;
  }

 private:
  struct Property {
    const XmlDocument* meta = nullptr;
    pugi::xml_node element;
  };

  void read_meta(const XmlDocument& meta) {
    for (const pugi::xml_node agent : meta.top().children("agent")) {
      const std::string type = agent.attribute("type").value();
      bases_[type] = agent.attribute("base").value();
      for (const pugi::xml_node element : agent.child("properties").children("property")) {
        properties_[{type, variable(element.attribute("name").value(), "").name}] = {&meta,
                                                                                     element};
        note_struct_type(element, "defaultvalue");
      }
    }
  }

  void note_struct_type(pugi::xml_node element, const char* value_key) {
    const std::string pointee = pointee_of(element.attribute("type").value());
    const std::string_view value = element.attribute(value_key).value();
    if (!pointee.empty() && value.find('{') != std::string_view::npos) {
      struct_types_.insert(pointee);
    }
  }

  // A pointer to a struct holds the struct or null, so it has no single type.
  Variable widened(Variable read, std::string_view type) const {
    using enum behaviour::Type::Base;
    if (read.type.base == kObject && struct_types_.contains(pointee_of(type))) {
      read.type.base = kAny;
    }
    return read;
  }

  std::list<XmlDocument> metas_;
  std::map<std::string, std::string> bases_;
  std::map<std::pair<std::string, std::string>, Property> properties_;
  std::set<std::string> struct_types_;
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
std::vector<Variable> read_pars(const XmlDocument& document, const Declarations& declarations) {
  std::vector<Variable> pars;
  for (const pugi::xml_node par : document.top().child("pars").children("par")) {
    Variable& variable = pars.emplace_back(declarations.variable(document, par, "value"));
    if (!is_identifier(variable.name)) {
      document.error(par, fmt::format("{} cannot name a par; use letters, digits and underscores",
                                      quote(par.attribute("name").value())));
    }
    variable.at = document.where(par);
  }
  return pars;
}

// A variable that the tree uses without a par is an attribute of the agent.
void declare_attributes(std::span<const PlacedMention> mentions, const Declarations& declarations,
                        const std::string& own_class, behaviour::Definition& tree) {
  std::set<std::string> declared;
  for (const Variable& par : tree.parameters) declared.insert(par.name);
  for (const auto& [mention, at] : mentions) {
    if (declared.contains(mention.name)) continue;
    const bool is_owner = mention.type.empty();
    std::optional<Variable> attribute =
        declarations.property(is_owner ? own_class : mention.agent_class, mention.name);
    if (!attribute && is_owner) continue;
    if (!attribute) attribute = declarations.variable(mention.name, mention.type);
    declared.insert(mention.name);
    attribute->at = at;
    tree.attributes.push_back(*std::move(attribute));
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
  const Declarations declarations(document, find_export_root(file, tree.name), found);
  tree.parameters = read_pars(document, declarations);
  std::vector<PlacedMention> mentions;
  tree.root = read_behaviac_node(document, document.top().child("node"), mentions);
  declare_attributes(mentions, declarations, document.top().attribute("agenttype").value(), tree);
  return tree;
}

}  // namespace townsfolk::world
