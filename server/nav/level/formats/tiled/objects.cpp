#include "server/nav/level/formats/tiled/objects.h"

#include <glm/matrix.hpp>

#include "base/file_scope.h"
#include "server/nav/level/formats/text.h"

namespace townsfolk::nav::tiled {
namespace {

constexpr std::size_t kPropertyBytesMax = std::size_t{256} << 20;

// An object that is not turned faces +x. It is turned on the screen, and not on the ground.
float facing_after(double rotation_degrees, const Projection& view) {
  const glm::dmat2 ground = view.ground_of_screen().linear;
  const glm::dvec2 front = (ground * turned_by(rotation_degrees).linear * glm::inverse(ground))[0];
  return static_cast<float>(std::atan2(front.y, front.x));
}

}  // namespace

// A template numbers the tiles of its own tileset.
TileUse ObjectReader::tile_of(const ObjectSource& source) {
  const Tilesets::Numbering& numbering =
      source.own.attribute("gid") ? tilesets_.of(source.own.root().child("map"), folder_)
                                  : tilesets_.of(source.inherited.parent(), source.template_folder);
  return Tilesets::find(numbering, source.attribute("gid").as_uint());
}

void ObjectReader::place_tile(const ObjectSource& source, const Affine& ground_of_layer,
                              MapObject& object) {
  const TileUse use = tile_of(source);
  glm::dvec2 size = source.size_px();
  glm::dvec2 anchor(view_.kind() == Projection::Kind::kIsometric ? 0.5 : 0, 1);
  glm::dvec2 offset(0);
  const Affine placement = ground_of_layer * source.placement(view_.screen_of_object());
  if (use.tile != nullptr) {
    if (size == glm::dvec2(0)) size = use.tile->size_px;
    anchor = use.set->anchor.value_or(anchor);
    offset = use.set->offset_px * size / use.tile->size_px;
    object.tile = use.tile;
    object.ground_of_picture =
        placement * moved_by(-anchor * size) * use.screen_of_picture(size, view_);
  }
  object.outline = placement(view_.footprint_px(offset - anchor * size, size));
  if (size == glm::dvec2(0)) object.outline = {LevelObject::Shape::kPoint, {placement.shift}};
}

absl::StatusOr<MapObject> ObjectReader::read_object(pugi::xml_node node, const Layer& layer) {
  if (++count_ > flat::kObjectsMax)
    return bad_level("a map may have {} objects", flat::kObjectsMax);
  const absl::StatusOr<ObjectSource> source = ObjectSource::of(node, folder_, files_);
  if (!source.ok()) return source.status();
  for (const char* name : {"x", "y", "width", "height", "rotation"}) {
    const pugi::xml_attribute number = source->attribute(name);
    if (number && !to_number<double>(trimmed(number.value())) && !base::FileScope::reads_copies()) {
      return bad_level("its `{}` is not a number. Save the map again from Tiled", name);
    }
  }
  MapObject object;
  const Affine ground_of_layer = view_.ground_of_screen() * moved_by(layer.offset_px);
  if (source->attribute("gid").as_uint() != 0) {
    place_tile(*source, ground_of_layer, object);
  } else {
    object.outline = ground_of_layer(source->outline_px(view_.screen_of_object()));
  }

  const pugi::xml_node tile = object.tile != nullptr ? object.tile->node : pugi::xml_node();
  LevelObject& place = object.place;
  place = {.id = node.attribute("id").as_uint(),
           .name = source->attribute("name").value(),
           .layer = layer.full_name(),
           .properties = properties_of({tile, source->inherited, node})};
  for (const auto& [name, value] : place.properties) {
    property_bytes_ += sizeof(place.properties[0]) + name.size() + value.size();
  }
  for (const pugi::xml_node owner : {node, source->inherited, tile}) {
    if (place.class_name.empty()) place.class_name = class_of(owner);
  }
  property_bytes_ += place.name.size() + place.class_name.size();
  if (property_bytes_ > kPropertyBytesMax) {
    return bad_level(
        "the objects' names and properties, with those that they inherit, take more than {} MiB. "
        "Remove some",
        kPropertyBytesMax >> 20);
  }
  if (absl::Status status = flat::set_outline(object.outline, place); !status.ok()) return status;
  if (const double degrees = source->attribute("rotation").as_double(); degrees != 0) {
    place.facing_rad = facing_after(degrees, view_);
  }
  facings_.read(place);
  return object;
}

absl::StatusOr<std::vector<MapObject>> ObjectReader::read(const Layer& layer) {
  std::vector<MapObject> objects;
  for (const pugi::xml_node node : layer.node.children("object")) {
    if (node.child("text")) continue;
    absl::StatusOr<MapObject> object = read_object(node, layer);
    if (!object.ok()) {
      return bad_level("object {} of layer '{}': {}", node.attribute("id").as_uint(),
                       layer.full_name(), std::string(object.status().message()));
    }
    objects.push_back(*std::move(object));
  }
  return objects;
}

}  // namespace townsfolk::nav::tiled
