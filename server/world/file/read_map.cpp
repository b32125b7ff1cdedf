#include <algorithm>

#include "server/world/file/loading.h"
#include "server/world/keys/place_keys.h"

namespace townsfolk::world {
namespace {

void read_open_ground(Loading& loading, const YamlNode& map, const YamlNode& size) {
  const YamlReader& read = loading.read;
  for (const char* key : {"cell", "costs", "layer"}) {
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
  absl::StatusOr<nav::Mesh> mesh = nav::open_ground(glm::vec2(*x_m, *z_m));
  if (mesh.ok()) {
    loading.world.mesh = *std::move(mesh);
  } else {
    read.error(size.at, std::string(mesh.status().message()));
  }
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
  loading.world.mesh = std::move(level->mesh);
  loading.level_objects = std::move(level->objects);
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
