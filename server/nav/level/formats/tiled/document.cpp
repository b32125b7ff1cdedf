#include "base/file_scope.h"
#include "server/nav/level/formats/flat/json.h"
#include "server/nav/level/formats/formats.h"
#include "server/nav/level/formats/text.h"
#include "server/nav/level/formats/tiled/tiled.h"

namespace townsfolk::nav::tiled {
namespace {

using flat::Json;
using flat::member;
using flat::text_of;

// Before Tiled 1.2, properties were an object and not a list.
void add_properties(pugi::xml_node owner, const Json& properties) {
  if (properties.empty()) return;
  pugi::xml_node list = owner.append_child("properties");
  for (auto entry = properties.begin(); entry != properties.end(); ++entry) {
    const bool is_old = properties.is_object();
    pugi::xml_node property = list.append_child("property");
    property.append_attribute("name") =
        (is_old ? entry.key() : text_of(member(*entry, "name"))).c_str();
    property.append_attribute("value") = text_of(is_old ? *entry : member(*entry, "value")).c_str();
    if (member(*entry, "type") == "class") property.append_attribute("type") = "class";
  }
}

pugi::xml_node add_element(pugi::xml_node parent, const char* name, const Json& object) {
  pugi::xml_node element = parent.append_child(name);
  for (auto entry = object.begin(); object.is_object() && entry != object.end(); ++entry) {
    if (entry->is_primitive() && entry.key() != "data") {
      element.append_attribute(entry.key().c_str()) = text_of(*entry).c_str();
    }
  }
  add_properties(element, member(object, "properties"));
  return element;
}

void set_tiles(pugi::xml_node element, const Json& data) {
  std::string text;
  for (const Json& part : data) text.append(text_of(part)).append(data.is_array() ? "," : "");
  element.text() = text.c_str();
}

void add_object(pugi::xml_node parent, const Json& object) {
  pugi::xml_node element = add_element(parent, "object", object);
  for (const char* shape : {"ellipse", "capsule", "point"}) {
    if (member(object, shape) == true) element.append_child(shape);
  }
  if (object.contains("text")) element.append_child("text");
  for (const char* shape : {"polygon", "polyline"}) {
    std::string points;
    for (const Json& point : member(object, shape)) {
      points += text_of(member(point, "x")) + "," + text_of(member(point, "y")) + " ";
    }
    if (!points.empty()) element.append_child(shape).append_attribute("points") = points.c_str();
  }
}

void add_objects(pugi::xml_node parent, const Json& layer) {
  const pugi::xml_node element = add_element(parent, "objectgroup", layer);
  for (const Json& object : member(layer, "objects")) add_object(element, object);
}

// Before Tiled 1.2, tiles were keyed by their ids, and their properties were kept apart.
void add_tileset(pugi::xml_node parent, const Json& tileset) {
  const pugi::xml_node element = add_element(parent, "tileset", tileset);
  for (const char* part : {"tileoffset", "grid"}) add_element(element, part, member(tileset, part));
  const Json& tiles = member(tileset, "tiles");
  const Json& old_properties = member(tileset, "tileproperties");
  for (auto entry = tiles.begin(); entry != tiles.end(); ++entry) {
    pugi::xml_node tile = add_element(element, "tile", *entry);
    add_objects(tile, member(*entry, "objectgroup"));
    if (!tiles.is_object()) continue;
    tile.append_attribute("id") = entry.key().c_str();
    add_properties(tile, member(old_properties, entry.key().c_str()));
  }
  for (auto entry = old_properties.begin();
       old_properties.is_object() && entry != old_properties.end(); ++entry) {
    if (tiles.contains(entry.key())) continue;
    pugi::xml_node tile = add_element(element, "tile", {});
    tile.append_attribute("id") = entry.key().c_str();
    add_properties(tile, *entry);
  }
}

// One level of groups beyond the limit is kept, so that the reader can report it.
void add_layers(pugi::xml_node parent, const Json& owner, int depth) {
  for (const Json& layer : member(owner, "layers")) {
    const std::string type = text_of(member(layer, "type"));
    if (type == "group" && depth <= kGroupDepthMax) {
      add_layers(add_element(parent, "group", layer), layer, depth + 1);
    } else if (type == "objectgroup") {
      add_objects(parent, layer);
    } else if (type == "tilelayer") {
      pugi::xml_node data = add_element(add_element(parent, "layer", layer), "data", layer);
      if (!data.attribute("encoding")) data.append_attribute("encoding") = "csv";
      set_tiles(data, member(layer, "data"));
      for (const Json& chunk : member(layer, "chunks")) {
        set_tiles(add_element(data, "chunk", chunk), member(chunk, "data"));
      }
    }
  }
}

absl::Status load_json(std::string_view text, pugi::xml_document& document) {
  const absl::StatusOr<Json> root = flat::parse_json(text, "Tiled");
  if (!root.ok()) return root.status();
  if (root->contains("layers")) {
    const pugi::xml_node map = add_element(document.root(), "map", *root);
    for (const Json& tileset : member(*root, "tilesets")) add_tileset(map, tileset);
    add_layers(map, *root, 0);
  } else if (root->contains("object")) {
    const pugi::xml_node element = document.append_child("template");
    if (root->contains("tileset")) add_tileset(element, member(*root, "tileset"));
    add_object(element, member(*root, "object"));
  } else if (root->contains("tilecount") || member(*root, "type") == "tileset") {
    add_tileset(document.root(), *root);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status load_document(std::string_view text, pugi::xml_document& document) {
  if (trimmed(text).starts_with('{')) return load_json(text, document);
  const pugi::xml_parse_result result = document.load_buffer(text.data(), text.size());
  if (result) return absl::OkStatus();
  const std::string end_tag = fmt::format("</{}>", document.document_element().name());
  const bool ran_out = text.find(end_tag) == std::string_view::npos;
  return flat::broken_at(text, result.offset, ran_out && trimmed(text).starts_with('<'), "XML",
                         "Tiled");
}

absl::StatusOr<pugi::xml_node> SideFiles::load(const std::filesystem::path& file,
                                               const char* element) {
  const auto [known, is_new] = entries_.try_emplace(base::FileScope::identity(file));
  Entry& entry = known->second;
  if (is_new) {
    const absl::StatusOr<std::string> text = read_level_file(file);
    entry.status = text.ok() ? load_document(*text, entry.document) : text.status();
  }
  if (!entry.status.ok()) return entry.status;
  if (const pugi::xml_node top = entry.document.child(element)) return top;
  return bad_level("it is not a Tiled {}. Check the path", element);
}

}  // namespace townsfolk::nav::tiled
