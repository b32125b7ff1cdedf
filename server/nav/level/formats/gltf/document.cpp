// tinygltf skips a value of the wrong type without an error, recurses as deep as the JSON goes, and
// refuses what compression extensions leave out. So it is given a checked copy of only the keys
// that a level needs.
#include "server/nav/level/formats/gltf/document.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <nlohmann/json.hpp>

#include "server/nav/level/formats/gltf/checks.h"
#include "server/nav/level/formats/text.h"

namespace townsfolk::nav {
namespace gltf {
namespace {

using Json = nlohmann::json;

// An example of each key that is read. 0 is a whole number, and 0.5 is any number. A list of one
// item may have any length, and a longer list has exactly its length. Null stands for extras.
constexpr std::string_view kKeysRead = R"({
  "asset": {"version": ""}, "extensionsRequired": [""], "scene": 0,
  "scenes": [{"name": "", "nodes": [0]}],
  "nodes": [{
    "name": "", "mesh": 0, "skin": 0, "children": [0], "weights": [0.5], "extras": null,
    "translation": [0.5, 0, 0], "rotation": [0.5, 0, 0, 0], "scale": [0.5, 0, 0],
    "matrix": [0.5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
    "extensions": {
      "EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0, "ROTATION": 0, "SCALE": 0}}}}],
  "meshes": [{"name": "", "weights": [0.5], "primitives": [{
    "attributes": {"POSITION": 0}, "indices": 0, "material": 0, "mode": 0,
    "extensions": {
      "KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}}]}],
  "materials": [{"name": "", "doubleSided": true}],
  "accessors": [{
    "bufferView": 0, "byteOffset": 0, "componentType": 0, "normalized": true, "count": 0,
    "type": "", "sparse": {
      "count": 0, "values": {"bufferView": 0, "byteOffset": 0},
      "indices": {"bufferView": 0, "byteOffset": 0, "componentType": 0}}}],
  "bufferViews": [{"buffer": 0, "byteOffset": 0, "byteLength": 0, "byteStride": 0, "extensions": {
    "EXT_meshopt_compression": {"buffer": 0, "byteOffset": 0, "byteLength": 0, "byteStride": 0,
                                "count": 0, "mode": "", "filter": ""},
    "KHR_meshopt_compression": {"buffer": 0, "byteOffset": 0, "byteLength": 0, "byteStride": 0,
                                "count": 0, "mode": "", "filter": ""}}}],
  "buffers": [{"uri": "", "byteLength": 0}]
})";

// The first five are read. The others change only how a level looks, sounds or moves.
constexpr std::array<std::string_view, 21> kAcceptedExtensionPrefixes{kDracoExtension,
                                                                      kInstancingExtension,
                                                                      kMeshoptExtension,
                                                                      kNewMeshoptExtension,
                                                                      "KHR_mesh_quantization",
                                                                      "KHR_materials_",
                                                                      "KHR_texture_",
                                                                      "EXT_texture_",
                                                                      "MSFT_texture_",
                                                                      "MSFT_packing_",
                                                                      "ADOBE_materials_",
                                                                      "KHR_techniques_",
                                                                      "KHR_lights_",
                                                                      "EXT_lights_",
                                                                      "KHR_animation_",
                                                                      "KHR_audio",
                                                                      "KHR_xmp",
                                                                      "KHR_node_visibility",
                                                                      "KHR_node_hoverability",
                                                                      "KHR_node_selectability",
                                                                      "GODOT_single_root"};

// Empty for a value that is nested. 2.0 gives "2", because Godot writes all numbers so.
std::string text_of_scalar(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return value.dump();
  return value.is_number() ? fmt::format("{}", value.get<double>()) : std::string();
}

// Keys are put in lower case, and a list becomes one text with commas.
Json extras_as_texts(const Json& extras) {
  Json texts = Json::object();
  if (!extras.is_object()) return texts;
  for (const auto& [key, value] : extras.items()) {
    if (value.is_object()) continue;
    std::string text;
    for (const Json& item : value)
      text.append(text.empty() ? "" : ",").append(text_of_scalar(item));
    texts[absl::AsciiStrToLower(key)] = std::move(text);
  }
  return texts;
}

Json checked_scalar(Json& value, const Json& example, const std::string& path) {
  if (example.is_number_unsigned()) {
    const double number = value.is_number() ? value.get<double>() : -1;
    if (number >= 0 && number <= INT_MAX && number == std::floor(number)) {
      return static_cast<unsigned>(number);
    }
    refuse_invalid("{} must be a whole number from 0 to {}", path, INT_MAX);
  }
  if (example.is_number() ? !value.is_number() : value.type() != example.type()) {
    refuse_invalid("{} must be a {}", path, example.type_name());
  }
  return std::move(value);
}

Json checked_copy(Json& value, const Json& example, const std::string& path) {
  if (example.is_null()) return extras_as_texts(value);
  if (example.is_primitive()) return checked_scalar(value, example, path);
  if (value.type() != example.type()) refuse_invalid("{} must be an {}", path, example.type_name());
  Json copy(example.type());
  if (example.is_array()) {
    if (example.size() > 1 && value.size() != example.size()) {
      refuse_invalid("{} must have {} numbers", path, example.size());
    }
    for (Json& item : value) {
      copy.push_back(checked_copy(item, example[0], fmt::format("{}[{}]", path, copy.size())));
    }
    return copy;
  }
  for (const auto& [key, inner] : example.items()) {
    const auto found = value.find(key);
    if (found == value.end() || found->is_null()) continue;
    copy[key] = checked_copy(*found, inner, path.empty() ? key : fmt::format("{}.{}", path, key));
  }
  return copy;
}

Json parse_json(std::string_view text, const GltfLimits& limits) {
  Allowance(limits.json_values, "values in its JSON").take(std::ranges::count_if(text, [](char c) {
    return c == ',' || c == '[' || c == '{';
  }));
  try {
    Json root = Json::parse(text);
    if (!root.is_object()) refuse_invalid("its JSON is not an object");
    return root;
  } catch (const Json::parse_error& failure) {
    if (failure.byte > text.size()) refuse("the glTF file is truncated. Export it again");
    refuse_invalid("line {} is not JSON in UTF-8",
                   std::ranges::count(text.substr(0, failure.byte), '\n') + 1);
  } catch (const Json::out_of_range&) {
    refuse_invalid("it holds a number that is too large");
  }
}

void check_version(const Json& root) {
  const auto asset = root.find("asset");
  if (asset == root.end() || !asset->contains("version")) refuse_invalid("it gives no version");
  const std::string version = text_of_scalar(asset->at("version"));
  if (version != "2" && !version.starts_with("2.")) {
    refuse("this is glTF {:.20}, and only glTF 2 is read. Export it as glTF 2.0", version);
  }
}

void check_required_extensions(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const auto covers = [&](std::string_view prefix) { return name.starts_with(prefix); };
    if (std::ranges::any_of(kAcceptedExtensionPrefixes, covers)) continue;
    refuse("the file requires the glTF extension {:.80}, which is not read. Export it without that",
           name);
  }
}

std::uint32_t word_at(std::string_view bytes, std::size_t offset) {
  std::uint32_t word = 0;
  if (offset + sizeof word > bytes.size()) refuse("the GLB file is truncated. Export it again");
  std::memcpy(&word, bytes.data() + offset, sizeof word);
  return word;
}

// Takes the next chunk off `rest`, if it is of that type.
std::optional<std::string_view> take_chunk(std::string_view& rest, std::string_view type) {
  constexpr std::size_t kHeaderBytes = 8;
  if (rest.size() < kHeaderBytes || !rest.substr(4).starts_with(type)) return std::nullopt;
  const std::string_view chunk = rest.substr(kHeaderBytes, word_at(rest, 0));
  if (chunk.size() < word_at(rest, 0)) refuse("the GLB file is truncated. Export it again");
  rest.remove_prefix(kHeaderBytes + chunk.size());
  return chunk;
}

// Returns the JSON.
std::string_view split_glb(std::string_view bytes, Document& document) {
  constexpr std::size_t kHeaderBytes = 12;
  if (const std::uint32_t version = word_at(bytes, 4); version != 2) {
    refuse("this is a GLB of version {}, and only 2 is read. Export it as glTF 2.0", version);
  }
  if (word_at(bytes, 8) > bytes.size()) refuse("the GLB file is truncated. Export it again");
  bytes.remove_prefix(kHeaderBytes);
  const std::optional<std::string_view> json = take_chunk(bytes, "JSON");
  if (!json) refuse_invalid("its first chunk is not JSON");
  document.binary_chunk = take_chunk(bytes, "BIN");
  return *json;
}

// tinygltf drops a primitive that has no attributes, and refuses indices that have no buffer view,
// as Draco's and sparse ones do not.
void move_indices_to_attributes(Json& meshes) {
  for (Json& mesh : meshes) {
    for (Json& primitive : mesh["primitives"]) {
      Json& attributes = primitive.emplace("attributes", Json::object()).first.value();
      if (primitive.contains("indices")) attributes[kIndicesAttribute] = primitive["indices"];
      primitive.erase("indices");
    }
  }
}

}  // namespace

Document read_document(std::string_view bytes, const GltfLimits& limits) {
  Document document;
  Json root = parse_json(bytes.starts_with("glTF") ? split_glb(bytes, document) : bytes, limits);
  check_version(root);
  root["asset"]["version"] = "2.0";
  root = checked_copy(root, Json::parse(kKeysRead), "");
  check_required_extensions(root.value("extensionsRequired", std::vector<std::string>()));
  for (const Json& buffer : root["buffers"]) {
    document.buffers.push_back({buffer.value("uri", ""), buffer.value("byteLength", 0U)});
  }
  root.erase("buffers");
  move_indices_to_attributes(root["meshes"]);

  const std::string text = root.dump();
  std::string error;
  std::string warning;
  if (!tinygltf::TinyGLTF().LoadASCIIFromString(&document.model, &error, &warning, text.data(),
                                                text.size(), "")) {
    std::string_view lines = error;
    const std::string_view first = take_line(lines);
    refuse_invalid("{:.200}", first.substr(0, first.find_last_not_of('.') + 1));
  }
  return document;
}

const tinygltf::Value* find_extension(const tinygltf::ExtensionMap& extensions, const char* name) {
  const auto found = extensions.find(name);
  return found == extensions.end() ? nullptr : &found->second;
}

int integer_in(const tinygltf::Value& object, const char* key, int absent) {
  return object.Has(key) ? object.Get(key).GetNumberAsInt() : absent;
}

std::string text_in(const tinygltf::Value& object, const char* key) {
  return object.Has(key) ? object.Get(key).Get<std::string>() : std::string();
}

const tinygltf::Value& attributes_in(const tinygltf::Value& extension) {
  static const tinygltf::Value absent;
  return extension.Has("attributes") ? extension.Get("attributes") : absent;
}

}  // namespace gltf

bool is_gltf(std::string_view bytes) {
  if (bytes.starts_with("glTF")) return true;
  const auto has_key = [&](std::string_view key, char opening) {
    for (std::size_t at = 0; (at = bytes.find(key, at)) != std::string_view::npos; ++at) {
      const std::string_view rest = trimmed(bytes.substr(at + key.size(), 100));
      if (rest.starts_with(':') && trimmed(rest.substr(1)).starts_with(opening)) return true;
    }
    return false;
  };
  // `asset` may be the last key of a truncated file, or a property in a Tiled map.
  return trimmed(bytes).starts_with('{') &&
         (has_key(R"("accessors")", '[') ||
          (has_key(R"("asset")", '{') && !has_key(R"("layers")", '[')));
}

}  // namespace townsfolk::nav
