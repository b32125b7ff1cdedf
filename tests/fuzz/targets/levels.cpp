// Levels in every format. On one that is accepted, routes are found and walls are met.
#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "server/host/answers/outline.h"
#include "server/nav/level/formats/formats.h"
#include "server/nav/route/router.h"
#include "tests/fuzz/targets/parts.h"

namespace townsfolk::fuzz {
namespace {

// Such a level is allowed, and only slow.
bool takes_long_to_bake(std::string_view bytes) {
  const absl::StatusOr<nav::Format> format = nav::recognise_format(bytes);
  if (!format.ok()) return false;
  // It has a target of its own.
  if (*format == nav::Format::kGltf) return true;
  if (*format == nav::Format::kTiled || *format == nav::Format::kLdtk) {
    const auto parse = *format == nav::Format::kTiled ? nav::parse_tiled : nav::parse_ldtk;
    const auto map = parse(bytes, scratch().path(), {});
    return map.ok() && map->grid.open.size() > 20'000;
  }
  if (*format != nav::Format::kObj) return false;
  const absl::StatusOr<nav::Scene> scene = nav::parse_obj(bytes);
  return scene.ok() && std::ranges::any_of(scene->vertices, [](glm::vec3 vertex) {
           const float far_m = std::max(std::abs(vertex.x), std::abs(vertex.z));
           return far_m > 30 && far_m <= nav::kLevelExtentMaxM;
         });
}

bool run_levels(std::string_view bytes) {
  if (takes_long_to_bake(bytes)) return false;
  const auto level = nav::load_level(scratch().write("level", bytes), {.cache_folder = {}});
  if (!level.ok()) return false;
  const nav::Mesh& mesh = level->mesh;
  host::trace_outline(mesh);

  Random random(1, 0, purpose("fuzzed routes"));
  const nav::Destination well{mesh.random_point(random), 1, 1000};
  const nav::Router router(mesh, {&well, 1});
  for (int trip = 0; trip < 4; ++trip) {
    const nav::GroundPoint from = mesh.random_point(random);
    const nav::GroundPoint to = trip == 0 ? well.centre : mesh.random_point(random);
    const nav::Route route = router.find(from, to);
    promise(std::isfinite(route.length_m), "a route has a length");
    mesh.slide(from, {to.position.x, to.position.z});
    mesh.nearest(to.position + 1.0F, 5);
  }
  return true;
}

std::vector<std::string> level_seeds() {
  std::vector<std::string> seeds = read_folder("tests/fuzz/seeds/levels");
  seeds.push_back(test::read_file("examples/village/lanes.map"));
  return seeds;
}

// The input is read as a project, and as the file of a level that the seeds name.
bool run_ldtk(std::string_view bytes) {
  static const std::string project = test::read_file("tests/fuzz/seeds/ldtk/worlds.ldtk");
  scratch().write("lane.ldtkl", bytes);
  if (run_levels(project)) return true;
  scratch().write("lane.ldtkl", R"({"layerInstances": []})");
  if (!run_levels(bytes)) return false;
  const auto part = nav::parse_ldtk(
      bytes, scratch().path(),
      {.layer = "Land", .part = {.level = "Square"}, .costs = {{"0", 2}, {"Land", 3}}});
  promise(!part.ok() || std::ranges::max(part->grid.open) < part->grid.area_costs.size(),
          "each cell has a cost");
  return true;
}

std::vector<std::string> ldtk_seeds() { return read_folder("tests/fuzz/seeds/ldtk"); }

}  // namespace

Target ldtk_target() { return {"ldtk", true, run_ldtk, ldtk_seeds}; }

Target levels_target() { return {"levels", true, run_levels, level_seeds}; }

}  // namespace townsfolk::fuzz
