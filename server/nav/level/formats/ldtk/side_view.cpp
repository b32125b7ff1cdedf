#include "server/nav/level/formats/ldtk/side_view.h"

#include <fmt/core.h>

#include "server/nav/level/formats/flat/names.h"

namespace townsfolk::nav::ldtk {
namespace {

constexpr std::string_view kSideViewNames =
    "ladder ladders platform platforms oneway onewayplatform onewayplatforms movingplatform "
    "jumpthrough";
constexpr int kStandingEntitiesMin = 3;

std::optional<std::string> side_view_name_in(const Json::array_t& definitions) {
  for (const Json& definition : definitions) {
    const std::string name = text_of(member(definition, "identifier"));
    if (flat::is_one_of(name, kSideViewNames)) return fmt::format("it has '{}'", name);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> sign_of_side_view(const Json& definitions,
                                             const std::vector<Entity>& entities,
                                             const flat::GridPainter& ground, double cell_m) {
  for (const char* key : {"layers", "entities"}) {
    if (auto sign = side_view_name_in(list_in(definitions, key))) return sign;
  }
  for (const Json& layer : list_in(definitions, "layers")) {
    if (auto sign = side_view_name_in(list_in(layer, "intGridValues"))) return sign;
  }
  const auto standing = std::ranges::count_if(entities, [&](const Entity& entity) {
    const double x = (entity.low.x + entity.high.x) / 2;
    return !ground.is_open({x, entity.high.y + cell_m / 4}) &&
           ground.is_open({x, entity.low.y - cell_m / 4});
  });
  if (standing < kStandingEntitiesMin || 3 * standing < 2 * std::ssize(entities)) {
    return std::nullopt;
  }
  return fmt::format("{} of its {} entities stand on top of a wall", standing, entities.size());
}

}  // namespace townsfolk::nav::ldtk
