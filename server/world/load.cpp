#include "server/world/load.h"

#include <fmt/core.h>

#include <set>

#include "cognition/behaviour/code.h"
#include "server/world/file/includes.h"
#include "server/world/file/loading.h"
#include "server/world/file/read_calendar.h"
#include "server/world/file/read_director.h"
#include "server/world/file/sources.h"
#include "server/world/goals/goal_loader.h"
#include "server/world/keys/world_keys.h"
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
  if (root.is_map()) return is_known_format(root, read);
  read.error(root.at,
             "this is not a world, which has keys such as 'map', 'places' and 'people'; "
             "`townsfolk new DIR` writes one to start from");
  return false;
}

void list_included(const Included& included, World& world, Sources& sources) {
  std::ranges::copy(included.files, std::back_inserter(world.files));
  const auto world_folder = base::FileScope::identity(world.files.front()).parent_path();
  sources.folders.clear();
  for (const std::filesystem::path& folder : included.folders) {
    // A watch on the folder sees a new file in it.
    world.files.push_back(folder / ".");
    sources.folders.push_back(base::FileScope::identity(folder).lexically_relative(world_folder));
  }
}

void add_outside_conditions(Loading& loading) {
  std::map<std::string, int> sources;
  for (const auto& [text, file, at] : loading.options.conditions) {
    int& source = sources[file];
    if (source == 0) source = loading.read.diagnostics().add_source(file);
    const YamlNode node{
        .kind = YamlNode::Kind::kScalar, .at = {at.line, at.column, source}, .text = text};
    loading.world.outside_conditions.push_back(
        loading.condition(&node, behaviour::ConditionUse::kAtOneMoment));
  }
}

// A value keeps its text after an edit has removed the last mention of it. If the texts no longer
// fit, the oldest are dropped.
void keep_earlier_texts(const Loading& loading) {
  constexpr std::size_t kTextsMax = 64'000;
  const behaviour::Code& code = loading.templates.code();
  const auto may_hold_text = [](const auto& variable) {
    const behaviour::Type type = variable.second.type;
    return !type.is_number() && type.base != behaviour::Type::Base::kBool;
  };
  if (std::ranges::none_of(code.town_values, may_hold_text) &&
      std::ranges::none_of(code.attributes, may_hold_text)) {
    return;
  }
  std::vector<std::string>& kept = loading.sources.lineage.texts;
  const World* previous = loading.options.previous.get();
  const std::vector<std::string> stored = std::exchange(kept, {});
  for (const std::string& text : previous ? previous->program.texts() : std::span(stored)) {
    const std::size_t known = code.texts.size();
    if (known >= kTextsMax) break;
    loading.templates.add_text(text);
    if (code.texts.size() > known) kept.push_back(text);
  }
}

void list_tree_files(World& world) {
  std::set<std::string> files;
  for (const behaviour::NodeInfo& node : world.program.nodes()) files.insert(node.file);
  for (const std::filesystem::path& listed : world.files) files.erase(listed);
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
  world->sources = sources;
  world->files.push_back(file);
  world->properties.assign(declared_properties().begin(), declared_properties().end());
  const std::size_t errors_before = result.diagnostics.error_count();
  list_included(merge_includes(*root, read), *world, *sources);
  // With a file missing, each name that it defines would be another error.
  if (result.diagnostics.error_count() > errors_before) return result;
  read.is_map_of(&*root, "a world", kWorldKeys);
  read_seed_and_clock(*root, read, options, *world);
  read_calendar(root->find("calendar"), read, *world);

  GoalLoader goals(*root, read);
  TemplateLibrary templates(*root, world->calendar, read);
  Loading loading{*root, read, options, templates, *world, *sources};
  loading.ranged_attributes = goals.ranged_attributes();
  read_settings(loading);
  declare_shown_values(loading);
  read_map(loading);
  world->scenes.assign(templates.scenes().begin(), templates.scenes().end());
  read_places(loading);
  choose_main_ground(loading);
  name_destinations(loading);
  list_people(loading);
  list_party_members(loading);
  read_schedules(loading);
  read_people(loading);
  form_parties(loading);
  read_overrides(loading);
  read_gates(loading);
  add_outside_conditions(loading);
  goals.read_rules(loading);
  read_director(loading);
  read_minds(loading);
  read_life(loading);
  review_social_words(loading);
  keep_earlier_texts(loading);
  world->templates.assign(templates.names().begin(), templates.names().end());
  world->program = templates.finish(loading.destination_names(), [&](const std::string& name) {
    const bool is_person = names_person(loading, name);
    world->is_social |= is_person;
    return is_person;
  });
  give_rows_reasons(*world);
  list_tree_files(*world);
  lay_out_places(loading);
  if (world->mesh && options.on_laid_out) options.on_laid_out(*world);
  if (loading.ok()) find_numbered_places(loading);
  if (!loading.ok()) return result;

  sort_into_body_kinds(loading);
  if (!loading.ok()) return result;

  assign_own_places(loading);
  prepare_routes(*world);
  review(*world, read);
  review_ground(*world, read);
  review_services(*world, read);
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
