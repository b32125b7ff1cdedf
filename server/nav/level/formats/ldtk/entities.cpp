#include "server/nav/level/formats/ldtk/entities.h"

#include "server/nav/level/formats/flat/names.h"

namespace townsfolk::nav::ldtk {
namespace {

// A list becomes its items with commas between them.
void append_text(const Json& value, std::string& text) {
  if (value.is_object()) return;
  for (const Json& item : value) {
    if (const std::string part = text_of(item); !part.empty()) {
      text.append(text.empty() ? "" : ",").append(part);
    }
  }
}

// The route starts at the entity, and goes through the middles of the cells that the field lists.
flat::Outline route_from(glm::dvec2 start, const Json& field, const LayerFrame& frame) {
  flat::Outline route{LevelObject::Shape::kPolyline, {start}};
  for (const Json& point : list_in(field, "__value")) {
    if (const auto cell = pair_in(point, "cx", "cy")) {
      route.points.push_back(frame.ground_of((*cell + 0.5) * frame.cell_px));
    }
  }
  return route;
}

}  // namespace

absl::StatusOr<Entity> read_entity(const Json& instance, const LayerFrame& frame) {
  const auto position = pair_in(instance, "px");
  const auto size = pair_in(instance, "width", "height");
  const auto pivot = pair_in(instance, "__pivot");
  if (!position) return damaged("px");
  if (!size) return damaged("width");
  if (!pivot) return damaged("__pivot");
  Entity entity{.place = {.class_name = text_of(member(instance, "__identifier"))},
                .low = frame.ground_of(*position - *pivot * *size),
                .high = frame.ground_of(*position + (1.0 - *pivot) * *size)};
  flat::Outline outline = flat::rectangle(entity.low, entity.high);
  flat::Properties& properties = entity.place.properties;
  std::string tags;
  append_text(member(instance, "__tags"), tags);
  for (const Json& field : list_in(instance, "fieldInstances")) {
    const std::string name = text_of(member(field, "__identifier"));
    if (flat::is_one_of(name, "route path patrol")) {
      flat::Outline route = route_from((entity.low + entity.high) / 2.0, field, frame);
      if (route.points.size() > 1) outline = std::move(route);
    }
    std::string value;
    append_text(member(field, "__value"), flat::is_one_of(name, "tags") ? tags : value);
    if (value.empty()) continue;
    if (flat::is_one_of(name, "name")) entity.place.name = value;
    properties.emplace_back(name, std::move(value));
  }
  if (!tags.empty()) properties.emplace_back("tags", tags);

  flat::Properties flags;
  for (const Json& tag : list_in(instance, "__tags")) flags.emplace_back(text_of(tag), "true");
  entity.is_solid =
      flat::solidity_of(properties).value_or(flat::solidity_of(flags).value_or(false));
  entity.place.is_solid = entity.is_solid;
  if (auto status = flat::set_outline(outline, entity.place); !status.ok()) return status;
  return entity;
}

}  // namespace townsfolk::nav::ldtk
