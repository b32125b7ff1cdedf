#include "server/sim/format_1/names.h"

#include <algorithm>
#include <filesystem>
#include <span>

#include "server/world/file/sources.h"
#include "server/world/yaml/yaml.h"

namespace townsfolk::sim::format_1 {
namespace {

using world::YamlNode;

// Gives an empty node for a key that the map lacks.
const YamlNode& child(const YamlNode& map, std::string_view key) {
  static const YamlNode absent;
  const YamlNode* found = map.find(key);
  return found != nullptr ? *found : absent;
}

void add_name(const std::string& name, std::vector<std::string>& names) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
}

void add_keys(const YamlNode& map, std::vector<std::string>& names) {
  for (const YamlNode& entry : map.items) add_name(entry.key, names);
}

// The loaded rules mix the world's own names with today's built-in ones, so the file is read again.
YamlNode parse_world_file(const world::Sources& sources) {
  const std::string name = std::filesystem::path(sources.file).filename().string();
  world::Diagnostics ignored;
  return world::parse_yaml(sources.files.at(name), name, ignored).value();
}

}  // namespace

MindNames::MindNames(const world::World& world) {
  if (!world.minds) return;
  stimuli = {"greeting", "talk", "gift", "panic", "foe", "bang", "fight", "blow"};
  errands = {"take_fright", "keep_away"};
  expressions = {"",           "startled", "afraid",   "terrified", "frowning", "scowling",
                 "furious",    "smiling",  "grateful", "ashamed",   "beaming",  "aghast",
                 "relieved",   "glum",     "eager",    "concerned", "smirking", "upset",
                 "weeping",    "content",  "proud",    "impressed", "wary",     "disgusted",
                 "interested", "charmed"};

  const YamlNode file = parse_world_file(*world.sources);
  const YamlNode& minds = child(file, "minds");
  add_keys(child(minds, "stimuli"), stimuli);
  add_keys(child(minds, "errands"), errands);
  add_keys(child(minds, "lessons"), lessons);
  for (const std::string_view emotion : kEmotions) {
    const YamlNode& faces = child(child(child(minds, "emotions"), emotion), "expressions");
    if (faces.is_scalar()) add_name(faces.text, expressions);
    for (const YamlNode& face : faces.items) add_name(face.text, expressions);
  }
  // The last expressions are those that only a tree names.
  for (const std::string& face : world.expressions) {
    if (world.program.find_text(face)) add_name(face, expressions);
  }
}

}  // namespace townsfolk::sim::format_1
