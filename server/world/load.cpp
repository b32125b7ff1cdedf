#include "server/world/load.h"

#include <fmt/core.h>

#include <set>

#include "server/world/file/loading.h"
#include "server/world/file/read_director.h"
#include "server/world/file/sources.h"
#include "server/world/goals/goal_loader.h"
#include "server/world/life/read_life.h"
#include "server/world/minds/read_minds.h"
#include "server/world/trees/declarations.h"

namespace townsfolk::world {
namespace {

// A newer format may mean anything, so nothing else in such a file is checked.
bool is_known_format(const YamlNode& root, const YamlReader& read) {
  const YamlNode* node = root.find("format");
  const auto format = read.integer(node, 1, INT32_MAX);
  if (format.value_or(kWorldFormat) <= kWorldFormat) return true;
  read.error(node->at, fmt::format("this file is in format {}, and this Townsfolk reads up to {}; "
                                   "use a newer Townsfolk",
                                   *format, kWorldFormat));
  return false;
}

bool is_world(const YamlNode& root, const YamlReader& read) {
  if (!root.is_map()) {
    read.error(root.at,
               "this is not a world, which has keys such as 'map', 'places' and 'people'; "
               "`townsfolk new DIR` writes one to start from");
    return false;
  }
  return is_known_format(root, read) &&
         read.is_map_of(&root, "a world",
                        {"format", "name", "seed", "clock", "map", "places", "schedules", "people",
                         "templates", "methods", "attributes", "activities", "planning", "greeting",
                         "minds", "habitats", "species", "players", "director"});
}

void list_tree_files(World& world) {
  std::set<std::string> files;
  for (const behaviour::NodeInfo& node : world.program.nodes()) files.insert(node.file);
  files.erase(world.files.front());
  for (const std::string& file : files) {
    if (base::FileScope::is_file(file)) world.files.emplace_back(file);
  }
}

LoadResult read_world(const std::filesystem::path& file, const LoadOptions& options,
                      base::FileScope::Mode mode, Sources given) {
  const auto sources = std::make_shared<Sources>(std::move(given));
  const base::FileScope scope(mode, file.parent_path(), sources->files);
  LoadResult result;
  const YamlReader read(file.string(), result.diagnostics);
  std::optional<std::string> text = read_text_file(file, result.diagnostics);
  if (!text) return result;
  auto root = parse_yaml(*std::move(text), read.file(), result.diagnostics);
  if (!root || !is_world(*root, read)) return result;

  auto world = std::make_shared<World>();
  GoalLoader goals(*root, read);
  TemplateLibrary templates(*root, file.parent_path(), read);
  Loading loading{*root, read, file.parent_path(), options, templates, *world, *sources};
  world->sources = sources;
  world->files.push_back(file);
  world->properties.assign(declared_properties().begin(), declared_properties().end());
  read_settings(loading);
  read_map(loading);
  read_places(loading);
  name_destinations(loading);
  read_schedules(loading);
  read_people(loading);
  goals.read_rules(loading);
  read_director(loading);
  read_minds(loading);
  read_life(loading);
  world->templates.assign(templates.names().begin(), templates.names().end());
  world->program = templates.finish(loading.destination_names());
  lay_out_places(loading);
  if (!loading.ok()) return result;

  list_tree_files(*world);
  assign_homes(loading);
  prepare_routes(*world);
  review(*world, read);
  goals.finish(loading);
  if (loading.ok()) result.world = std::move(world);
  return result;
}

}  // namespace

LoadResult load_world(const std::filesystem::path& file, const LoadOptions& options) {
  return read_world(file, options, base::FileScope::Mode::kCopy,
                    {.file = base::FileScope::identity(file).string(),
                     .npcs = options.npcs,
                     .start = options.start,
                     .seed = options.seed});
}

LoadResult load_world(Sources sources, const nav::BakeProgress& progress) {
  const std::filesystem::path file = sources.file;
  const LoadOptions options{sources.npcs, sources.start, sources.seed, progress};
  return read_world(file, options, base::FileScope::Mode::kReadCopies, std::move(sources));
}

}  // namespace townsfolk::world
