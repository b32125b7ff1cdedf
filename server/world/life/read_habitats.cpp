#include <fmt/core.h>

#include "server/world/keys/life_keys.h"
#include "server/world/life/read_life.h"

namespace townsfolk::world {
namespace {

constexpr double kHeightMaxM = 1000;
constexpr std::size_t kFoodChangesMax = 100;

// Returns half of the habitat's extent along x and z.
std::optional<glm::vec2> read_half_size(const YamlReader& read, const YamlNode& node) {
  const YamlNode* size = node.find("size");
  const YamlNode* radius = node.find("radius");
  if ((size == nullptr) == (radius == nullptr)) {
    read.error(node.at, "a habitat is square or round; give it either 'size' or 'radius'");
  } else if (radius != nullptr) {
    if (const auto radius_m = read.number(radius, 0.25, nav::kLevelExtentMaxM)) {
      return glm::vec2(static_cast<float>(*radius_m));
    }
  } else if (size->is_list() && size->items.size() == 2) {
    const auto x_m = read.number(&size->items[0], 0.5, nav::kLevelExtentMaxM);
    const auto z_m = read.number(&size->items[1], 0.5, nav::kLevelExtentMaxM);
    if (x_m && z_m) return glm::vec2(*x_m, *z_m) * 0.5F;
  } else {
    read.error(size->at,
               "this is not a size; write [x, z], in metres, and give the floor and the "
               "top in 'heights'");
  }
  return std::nullopt;
}

// By default, the heights are just above or below the ground at the habitat's middle.
glm::vec2 read_heights(const Loading& loading, const YamlNode& node, Medium medium,
                       const WrittenPoint& middle) {
  const YamlReader& read = loading.read;
  const nav::Mesh& mesh = *loading.world.mesh;
  const YamlNode* heights = node.find("heights");
  if (medium == Medium::kGround) {
    if (heights != nullptr) read.error(heights->key_at, "ground has no 'heights'; remove them");
    return {mesh.bounds().low.y - 1, mesh.bounds().high.y + 1};
  }
  const auto ground = mesh.nearest(middle.xz, 4 * nav::kLevelExtentMaxM);
  const float surface_m = middle.height.value_or(ground ? ground->position.y : 0);
  glm::vec2 range = surface_m + (medium == Medium::kWater ? glm::vec2(-3, 0) : glm::vec2(0, 12));
  if (heights == nullptr) return range;
  if (heights->is_list() && heights->items.size() == 2) {
    read_into(range.x, read, &heights->items[0], -kHeightMaxM, kHeightMaxM);
    read_into(range.y, read, &heights->items[1], -kHeightMaxM, kHeightMaxM);
    if (std::abs(range.y - range.x) >= 0.1F) {
      return {std::min(range.x, range.y), std::max(range.x, range.y)};
    }
  }
  read.error(heights->at,
             "write 'heights' as the y of its floor and of its top, at least 0.1 m apart: [-3, 0]");
  return {0, 1};
}

// Returns false if the habitat has no valid shape, so that nothing can be placed in it.
bool read_volume(const Loading& loading, const YamlNode& node, Habitat& habitat) {
  const YamlReader& read = loading.read;
  const auto middle = loading.point(read.required(node, "at", "[40, 25]"));
  const auto half_m = read_half_size(read, node);
  if (!middle || !half_m || !loading.world.mesh) return false;
  const glm::vec2 heights = read_heights(loading, node, habitat.medium, *middle);
  const glm::vec2 low = middle->xz - *half_m;
  const glm::vec2 high = middle->xz + *half_m;
  const nav::Bounds& map = loading.world.mesh->bounds();
  // The mesh is the map less a body's radius.
  constexpr float kEdgeM = 0.5F;
  if (low.x < map.low.x - kEdgeM || low.y < map.low.z - kEdgeM || high.x > map.high.x + kEdgeM ||
      high.y > map.high.z + kEdgeM) {
    read.error(
        middle->written_at,
        fmt::format("{} reaches from [{:g}, {:g}] to [{:g}, {:g}], and the map only from "
                    "[{:.0f}, {:.0f}] to [{:.0f}, {:.0f}]; 'at' is its middle, so move it or "
                    "make it smaller",
                    quote(habitat.name), low.x, low.y, high.x, high.y, map.low.x, map.low.z,
                    map.high.x, map.high.z));
    return false;
  }
  habitat.volume = {
      {low.x, heights.x, low.y}, {high.x, heights.y, high.y}, node.find("radius") != nullptr};
  lay_tiles(habitat, *loading.world.mesh);
  if (habitat.fertile_tiles.empty()) {
    read.error(middle->written_at,
               quote(habitat.name) + " has no ground to walk on; move it out of the walls");
  }
  return !habitat.fertile_tiles.empty();
}

void read_food_change(const Loading& loading, const YamlNode& node, Food& food) {
  const YamlReader& read = loading.read;
  if (!read.is_map_of(&node, "a change of food", kFoodChangeKeys)) return;
  TimedFoodChange& timed = food.changes.emplace_back();
  const auto time = loading.time_of_day(read.required(node, "at", "\"12:00\""));
  timed.day = read.integer(node.find("day"), 1, 1'000'000);
  if (time) timed.time_s = time->seconds(loading.world.clock.sun);
  if (time && timed.day) *timed.day += time->days_later(loading.world.clock.sun);
  read_into(timed.change.add_kg, read, node.find("add"), -kFoodMaxKg, kFoodMaxKg);
  timed.change.set_share = read.number(node.find("set"), 0, 1);
  if ((node.find("add") == nullptr) == (node.find("set") == nullptr)) {
    read.error(node.at,
               "give this change either 'add', in kilograms, or 'set', a share of the capacity");
  }
}

void read_food(const Loading& loading, const YamlNode* node, Food& food) {
  const YamlReader& read = loading.read;
  if (node != nullptr && node->is_scalar()) {
    return read_into(food.capacity_kg, read, node, 0, kFoodMaxKg);
  }
  if (!read.is_map_of(node, "the food", kFoodKeys)) {
    return;
  }
  read_into(food.capacity_kg, read, read.required(*node, "capacity", "50"), 0, kFoodMaxKg);
  food.regrowth_s = read.duration_s(node->find("regrowth"), 1, 3650.0 * schedule::kSecondsPerDay)
                        .value_or(food.regrowth_s);
  read_into(food.first_share, read, node->find("start"), 0, 1);
  read_into(food.warning_share, read, node->find("warning"), 0, 1);
  for (const YamlNode& change : read.list(node->find("changes"))) {
    if (food.changes.size() == kFoodChangesMax) {
      return read.error(change.at, fmt::format("a habitat's food has at most {} changes; leave out "
                                               "'day' to repeat one daily",
                                               kFoodChangesMax));
    }
    read_food_change(loading, change, food);
  }
}

// Open water is halfway up, and every other kind lies on the floor.
glm::vec3 site_position(const Habitat& habitat, SiteKind kind, const WrittenPoint& point) {
  const float height =
      kind == SiteKind::kOpenWater ? habitat.volume.centre().y : habitat.volume.low.y;
  return {point.xz.x, point.height.value_or(height), point.xz.y};
}

void read_site(const Loading& loading, const YamlNode& node, bool shaped, Habitat& habitat) {
  const YamlReader& read = loading.read;
  if (!read.is_map_of(&node, "a spawning site", kSiteKeys)) return;
  Site& site = habitat.sites.emplace_back();
  site.kind = static_cast<SiteKind>(
      read_one_of(read, read.required(node, "kind", "plants"), "kind of site", kSiteKindNames)
          .value_or(0));
  read_into(site.radius_m, read, node.find("radius"), 0.2, 1000);
  site.room = read.integer(node.find("room"), 1, kCreaturesMax).value_or(site.room);
  const auto point = loading.point(node.find("at"));
  if (!shaped) return;
  const glm::vec3 written = site_position(
      habitat, site.kind, point.value_or(WrittenPoint{.xz = nav::xz(habitat.volume.centre())}));
  site.position = habitat.settle(*loading.world.mesh, written).position;
  if (point && !habitat.volume.contains(written)) {
    read.error(point->written_at,
               fmt::format("this site lies outside {}; move it in", quote(habitat.name)));
  }
}

void read_sites(const Loading& loading, const YamlNode* node, bool shaped, Habitat& habitat) {
  for (const YamlNode& site : loading.read.list(node)) {
    if (habitat.sites.size() == kSitesMax) {
      return loading.read.error(
          site.at, fmt::format("a habitat has at most {} sites; widen some instead", kSitesMax));
    }
    read_site(loading, site, shaped, habitat);
  }
  if (node != nullptr || !shaped) return;
  const Volume& volume = habitat.volume;
  habitat.sites.push_back(
      {habitat.medium == Medium::kGround ? SiteKind::kBottom : SiteKind::kOpenWater,
       habitat.settle(*loading.world.mesh, volume.centre()).position,
       nav::distance_between(volume.low, volume.high) / 2});
}

}  // namespace

void read_habitats(Loading& loading, LifeRules& rules) {
  const YamlReader& read = loading.read;
  for (const YamlNode& node : read.list(loading.root.find("habitats"))) {
    if (!read.is_map_of(&node, "a habitat", kHabitatKeys)) {
      continue;
    }
    if (rules.habitats.size() == kHabitatsMax) {
      return read.error(node.at,
                        fmt::format("a world has at most {} habitats; join some", kHabitatsMax));
    }
    Habitat habitat{node.at, read_own_name(read, node, rules.habitats, "pond")};
    if (habitat.name == "outside" || std::ranges::count(kMediumNames, habitat.name) > 0) {
      read.error(node.find("name")->at,
                 quote(habitat.name) + " has a meaning of its own; give the habitat another name");
    }
    habitat.medium = static_cast<Medium>(
        read_one_of(read, node.find("medium"), "medium", kMediumNames).value_or(0));
    const bool shaped = read_volume(loading, node, habitat);
    constexpr double kUsualFoodKgM2 = 0.1;
    habitat.food.capacity_kg = kUsualFoodKgM2 * habitat.volume.size().x * habitat.volume.size().z;
    read_food(loading, node.find("food"), habitat.food);
    read_sites(loading, node.find("sites"), shaped, habitat);
    rules.habitats.push_back(std::move(habitat));
  }
}

}  // namespace townsfolk::world
