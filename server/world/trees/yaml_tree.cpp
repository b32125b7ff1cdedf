#include "server/world/trees/yaml_tree.h"

#include <fmt/core.h>

#include "server/world/trees/tree_keys.h"
#include "server/world/trees/yaml_nodes.h"
#include "server/world/trees/yaml_values.h"

namespace townsfolk::world {
namespace {

behaviour::Definition read_tree_keys(const YamlNode& top, Keys keys, const YamlReader& reader) {
  behaviour::Definition made{.file = reader.file_of(top.at)};
  made.unread = !reader.is_map_of(&top, "a tree file", keys);
  if (made.unread) return made;
  const auto format = reader.integer(top.find("format"), 1, INT32_MAX);
  if (format && *format != kTreeFormat) {
    reader.error(top.find("format")->at,
                 fmt::format("this tree has format {}, and this Townsfolk reads format {}; upgrade "
                             "Townsfolk",
                             *format, kTreeFormat));
    made.unread = true;
    return made;
  }
  const ValueReader values(reader);
  made.name = reader.name(top.find("name")).value_or("");
  made.parameters = values.declarations(top.find("parameters"));
  made.variables = values.declarations(top.find("variables"));
  made.attributes = values.declarations(top.find("attributes"));
  if (const YamlNode* root = reader.required(top, "tree", "[{play: sit}, rest]")) {
    made.root = read_yaml_node(*root, reader);
  }
  return made;
}

}  // namespace

behaviour::Definition read_yaml_tree_file(const YamlNode& top, const YamlReader& reader) {
  if (top.is_map()) reader.required(top, "format", "1");
  return read_tree_keys(top, kTreeFileKeys, reader);
}

behaviour::Definition read_inline_tree(const YamlNode& top, const YamlReader& reader) {
  if (has_any_key(top, kInlineTreeMarks)) return read_tree_keys(top, kInlineTreeKeys, reader);
  return {.file = reader.file_of(top.at), .root = read_yaml_node(top, reader)};
}

}  // namespace townsfolk::world
