#include <algorithm>
#include <set>

#include "base/file_scope.h"
#include "server/world/file/loading.h"
#include "server/world/keys/place_keys.h"

namespace townsfolk::world {
namespace {

void read_open_ground(Loading& loading, const YamlNode& map, const YamlNode& size) {
  const YamlReader& read = loading.read;
  for (const char* key : {"scale", "up", "baked", "slope", "step", "headroom", "scene", "ignore",
                          "cell", "costs", "layer", "world", "level", "depth", "main"}) {
    if (const YamlNode* node = map.find(key)) {
      read.error(node->key_at, quote(key) + " belongs to a map with a 'file'; remove it");
    }
  }
  if (!size.is_list() || size.items.size() != 2) {
    read.error(size.at, "this is not a size; write [x, z], in metres");
    return;
  }
  const auto x_m = read.number(&size.items[0], 1, nav::kLevelExtentMaxM);
  const auto z_m = read.number(&size.items[1], 1, nav::kLevelExtentMaxM);
  if (!x_m || !z_m) return;
  loading.bake_for_radius = std::bind_front(nav::open_ground, glm::vec2(*x_m, *z_m));
  absl::StatusOr<nav::Mesh> mesh = loading.bake_for_radius(nav::kBodyRadiusM);
  if (mesh.ok()) {
    loading.world.mesh = *std::move(mesh);
  } else {
    read.error(size.at, std::string(mesh.status().message()));
  }
}

nav::SceneOptions read_scene_options(const YamlReader& read, const YamlNode& map) {
  const auto number = [&](const char* key, nav::OptionRange range) -> std::optional<float> {
    return read.number(map.find(key), range.low, range.high);
  };
  nav::SceneOptions options{.scale = number("scale", nav::kScaleRange),
                            .baked = read.flag(map.find("baked")),
                            .slope_degrees = number("slope", nav::kSlopeRangeDegrees),
                            .step_m = number("step", nav::kStepRangeM),
                            .headroom_m = number("headroom", nav::kHeadroomRangeM)};
  if (const std::optional<std::string> axis = read.text(map.find("up"))) {
    options.up = nav::up_axis_named(*axis);
    if (!options.up)
      read.error(map.find("up")->at, quote(*axis) + " is not an up axis; write y or z");
  }
  return options;
}

void read_gltf_options(const YamlReader& read, const YamlNode& map, nav::LevelOptions& options) {
  options.scene_name = read.name(map.find("scene")).value_or("");
  for (const YamlNode& name : YamlReader::one_or_more(map.find("ignore"))) {
    options.ignore.push_back(read.name(&name).value_or(""));
  }
}

// Lists the files that the level's reader has asked for besides the level, so that they are
// watched.
void list_side_files(Loading& loading) {
  std::vector<std::filesystem::path>& files = loading.world.files;
  std::set<std::filesystem::path> listed;
  for (const std::filesystem::path& file : files) listed.insert(base::FileScope::identity(file));
  for (const auto& [name, bytes] : loading.sources.files) {
    std::filesystem::path file = files.front().parent_path() / name;
    if (!listed.contains(base::FileScope::identity(file))) files.push_back(std::move(file));
  }
  std::ranges::copy(base::FileScope::unread_files(), std::back_inserter(files));
}

absl::StatusOr<nav::Mesh> load_for_radius(const std::filesystem::path& file,
                                          nav::LevelOptions options, float radius_m) {
  options.radius_m = radius_m;
  absl::StatusOr<nav::Level> level = nav::load_level(file, options);
  if (!level.ok()) return level.status();
  return std::move(level->mesh);
}

std::vector<nav::CostRule> read_costs(const YamlReader& read, const YamlNode* costs) {
  std::vector<nav::CostRule> rules;
  if (costs == nullptr || costs->is_null()) return rules;
  if (!costs->is_map()) {
    read.error(costs->at, "these are not costs; write them as in {G: 1.5, W: blocked}");
    return rules;
  }
  for (const YamlNode& entry : costs->items) {
    const absl::StatusOr<float> cost = nav::parse_cost(entry.text);
    if (cost.ok()) {
      rules.push_back({entry.key, *cost});
    } else {
      read.error(entry.at, std::string(cost.status().message()));
    }
  }
  return rules;
}

void read_level(Loading& loading, const YamlNode& map, const YamlNode& file) {
  const YamlReader& read = loading.read;
  const std::size_t errors_before = read.diagnostics().error_count();
  nav::LevelOptions options;
  options.cell_m = static_cast<float>(read.number(map.find("cell"), 0.05, 100).value_or(1));
  options.layer = read.name(map.find("layer")).value_or("");
  options.scene = read_scene_options(read, map);
  read_gltf_options(read, map, options);
  options.part = {read.name(map.find("world")).value_or(""),
                  read.name(map.find("level")).value_or(""),
                  read.integer(map.find("depth"), -nav::kProjectDepthMax, nav::kProjectDepthMax)};
  options.costs = read_costs(read, map.find("costs"));
  options.progress = loading.options.progress;
  const std::optional<std::filesystem::path> path = read.path(&file);
  if (read.diagnostics().error_count() > errors_before) return;
  loading.world.files.push_back(*path);
  absl::StatusOr<nav::Level> level = nav::load_level(*path, options);
  if (!level.ok()) {
    read.error(file.at, std::string(level.status().message()));
    return;
  }
  for (std::string& warning : level->warnings) read.warning(file.at, std::move(warning));
  if (!base::FileScope::reads_copies()) list_side_files(loading);
  loading.world.mesh = std::move(level->mesh);
  loading.level_objects = std::move(level->objects);
  loading.bake_for_radius = std::bind_front(load_for_radius, *path, options);
}

}  // namespace

void read_map(Loading& loading) {
  const YamlReader& read = loading.read;
  const YamlNode* map = read.required(loading.root, "map", "{size: [100, 100]}");
  if (!read.is_map_of(map, "the map", kMapKeys)) return;
  const YamlNode* size = map->find("size");
  const YamlNode* file = map->find("file");
  if ((size == nullptr) == (file == nullptr)) {
    read.error(map->at, "a map is open ground or a level; give it either 'size' or 'file'");
  } else if (size != nullptr) {
    read_open_ground(loading, *map, *size);
  } else {
    read_level(loading, *map, *file);
  }
}

}  // namespace townsfolk::world
