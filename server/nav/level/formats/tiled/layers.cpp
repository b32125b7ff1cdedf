#include <absl/strings/str_join.h>

#include "server/nav/level/formats/text.h"
#include "server/nav/level/formats/tiled/object_source.h"

namespace townsfolk::nav::tiled {
namespace {

absl::Status list_layers(const Layer& group, Areas& areas, std::vector<Layer>& layers) {
  if (group.path.size() > kGroupDepthMax) {
    return bad_level("groups are nested more than {} deep. Flatten them", kGroupDepthMax);
  }
  for (const pugi::xml_node node : group.node.children()) {
    const std::string_view kind = node.name();
    if (kind != "group" && kind != "layer" && kind != "objectgroup") continue;
    Layer layer = group;
    layer.node = node;
    layer.path.emplace_back(node.attribute("name").value());
    layer.offset_px += pair_of(node, "offsetx", "offsety");
    if (!(std::abs(layer.offset_px.x) + std::abs(layer.offset_px.y) < kPixelsMax)) {
      return bad_level("layer '{}' has an offset far off the map. Reset it", layer.full_name());
    }
    if (const auto is_solid = flat::solidity_of(properties_of({node}))) layer.is_solid = is_solid;
    const std::array<std::string, 3> names{layer.full_name(), layer.path.back(),
                                           node.attribute("class").value()};
    if (const auto area = flat::first_area_of(names, areas)) layer.area = area;
    if (kind != "group") {
      layers.push_back(std::move(layer));
    } else if (absl::Status status = list_layers(layer, areas, layers); !status.ok()) {
      return status;
    }
  }
  return absl::OkStatus();
}

// Whether `name` is the layer's name or one of its groups', alone or as a path from the top.
bool matches_name(const Layer& layer, std::string_view name) {
  std::string from_top;
  for (const std::string& part : layer.path) {
    from_top += (from_top.empty() ? "" : "/") + flat::folded(part);
    if (flat::folded(part) == name || from_top == name) return true;
  }
  return false;
}

// Returns whether any layer has one of the names.
bool mark_usual(std::string_view names, std::vector<Layer>& layers) {
  bool any = false;
  for (Layer& layer : layers) {
    if (std::ranges::any_of(layer.path, [&](auto& part) { return flat::is_one_of(part, names); })) {
      layer.is_walls = layer.is_solid.value_or(true);
      any = true;
    }
  }
  return any;
}

}  // namespace

std::string Layer::full_name() const { return absl::StrJoin(path, "/"); }

std::string layer_names(const std::vector<Layer>& layers) {
  std::vector<std::string> names;
  names.reserve(layers.size());
  for (const Layer& layer : layers) names.push_back(layer.full_name());
  return flat::listed(names);
}

absl::StatusOr<std::vector<Layer>> read_layers(pugi::xml_node map, const std::string& blocking,
                                               Areas& areas) {
  std::vector<Layer> layers;
  if (absl::Status status = list_layers({map}, areas, layers); !status.ok()) return status;
  if (blocking.empty()) {
    for (const std::string_view usual : flat::kUsualBlockingNames) {
      if (mark_usual(usual, layers)) break;
    }
  } else {
    for (Layer& layer : layers) layer.is_walls = matches_name(layer, flat::folded(blocking));
    if (std::ranges::none_of(layers, &Layer::is_walls)) {
      return bad_level("there is no layer '{}'. Its layers are: {}", blocking, layer_names(layers));
    }
  }
  for (Layer& layer : layers) {
    layer.blocks = (layer.is_walls || layer.is_solid.value_or(false)) &&
                   layer.area.value_or(kBlockedArea) == kBlockedArea;
  }
  std::ranges::stable_partition(layers, [](const Layer& layer) { return !layer.blocks; });
  return layers;
}

}  // namespace townsfolk::nav::tiled
