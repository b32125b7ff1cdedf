#include <nlohmann/json.hpp>

#include "server/nav/level/formats/text.h"
#include "server/nav/level/formats/tiled/tiled.h"

namespace townsfolk::nav::tiled {
namespace {

using Json = nlohmann::json;

std::string text_of(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  return value.is_primitive() ? value.dump() : std::string();
}

const Json& member(const Json& object, const char* key) {
  static const Json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

pugi::xml_node add_element(pugi::xml_node parent, const char* name, const Json& object) {
  pugi::xml_node element = parent.append_child(name);
  for (auto entry = object.begin(); object.is_object() && entry != object.end(); ++entry) {
    if (entry->is_primitive() && entry.key() != "data") {
      element.append_attribute(entry.key().c_str()) = text_of(*entry).c_str();
    }
  }
  return element;
}

void set_tiles(pugi::xml_node element, const Json& data) {
  std::string text;
  for (const Json& part : data) text.append(text_of(part)).append(data.is_array() ? "," : "");
  element.text() = text.c_str();
}

void add_object(pugi::xml_node parent, const Json& object) {
  pugi::xml_node element = add_element(parent, "object", object);
  pugi::xml_node properties = element.append_child("properties");
  for (const Json& property : member(object, "properties")) {
    add_element(properties, "property", property);
  }
  for (const char* shape : {"ellipse", "point"}) {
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

// One level of groups beyond the limit is kept, so that the reader can report it.
void add_layers(pugi::xml_node parent, const Json& owner, int depth) {
  for (const Json& layer : member(owner, "layers")) {
    const std::string type = text_of(member(layer, "type"));
    if (type == "group" && depth <= kGroupDepthMax) {
      add_layers(add_element(parent, "group", layer), layer, depth + 1);
    } else if (type == "objectgroup") {
      const pugi::xml_node element = add_element(parent, "objectgroup", layer);
      for (const Json& object : member(layer, "objects")) add_object(element, object);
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

absl::Status broken_at(std::string_view text, std::size_t offset, bool ran_out,
                       std::string_view language) {
  const std::string_view before = text.substr(0, offset);
  const auto line = std::ranges::count(before, '\n') + 1;
  if (ran_out) return bad_level("line {}: the file is truncated. Save it again from Tiled", line);
  return bad_level("line {}: this is not valid {}. Save it again from Tiled", line, language);
}

absl::Status load_json(std::string_view text, pugi::xml_document& document) {
  Json root;
  try {
    root = Json::parse(text);
  } catch (const Json::parse_error& failure) {
    return broken_at(text, failure.byte, failure.byte > text.size(), "JSON");
  } catch (const Json::exception&) {
    return bad_level("the file holds a number that is too large. Save it again from Tiled");
  }
  if (root.contains("layers")) {
    add_layers(add_element(document.root(), "map", root), root, 0);
  } else if (root.contains("object")) {
    add_object(document.append_child("template"), member(root, "object"));
  } else if (root.contains("tilecount")) {
    document.append_child("tileset");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status load_document(std::string_view text, pugi::xml_document& document) {
  if (trimmed(text).starts_with('{')) return load_json(text, document);
  const pugi::xml_parse_result result = document.load_buffer(text.data(), text.size());
  if (result) return absl::OkStatus();
  const bool ran_out = text.find("</map>") == std::string_view::npos &&
                       text.find("</template>") == std::string_view::npos;
  return broken_at(text, result.offset, ran_out, "XML");
}

}  // namespace townsfolk::nav::tiled
