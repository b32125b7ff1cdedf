#include "server/world/file/loading.h"

#include <fmt/core.h>

namespace townsfolk::world {

std::vector<std::string_view> Loading::destination_names() const {
  std::vector<std::string_view> names;
  names.reserve(world.destinations.size());
  for (const Destination& destination : world.destinations) names.emplace_back(destination.name);
  return names;
}

std::optional<schedule::TimeOfDay> Loading::time_of_day(const YamlNode* node) const {
  if (node == nullptr) return std::nullopt;
  const auto time = schedule::parse_time_of_day(node->text);
  if (!time) {
    read.error(node->at, fmt::format("{} is not a time of day; write it like {}",
                                     quote(node->is_scalar() ? node->text : node->key),
                                     schedule::kTimeOfDayExamples));
  }
  return time;
}

std::optional<WrittenPoint> Loading::point(const YamlNode* node) const {
  if (node == nullptr) return std::nullopt;
  if (!node->is_list() || node->items.size() < 2 || node->items.size() > 3) {
    read.error(node->at, "this is not a point; write [x, z] or [x, y, z], in metres");
    return std::nullopt;
  }
  std::vector<float> metres;
  for (const YamlNode& item : node->items) {
    const auto value = read.number(&item, -nav::kLevelExtentMaxM, nav::kLevelExtentMaxM);
    if (value) metres.push_back(static_cast<float>(*value));
  }
  if (metres.size() != node->items.size()) return std::nullopt;
  return WrittenPoint{node->at,
                      {metres.front(), metres.back()},
                      metres.size() == 3 ? std::optional(metres[1]) : std::nullopt};
}

std::optional<behaviour::TreeId> Loading::template_named(const YamlNode* node) const {
  const std::optional<std::string> name = read.name(node);
  if (!name) return std::nullopt;
  const std::optional<behaviour::TreeId> tree = templates.find(*name);
  if (!tree) {
    const std::vector<std::string_view> known(templates.names().begin(), templates.names().end());
    read.error(node->at,
               fmt::format("there is no template {}; {}", quote(*name), suggest(*name, known)));
  }
  return tree;
}

std::optional<DestinationId> Loading::destination_named(const YamlNode* node, bool or_home) const {
  const std::optional<std::string> name = read.name(node);
  if (!name) return std::nullopt;
  if (or_home && *name == "home") return kHome;
  if (const auto found = destination_ids.find(*name); found != destination_ids.end()) {
    return found->second;
  }
  // A suggestion reads every name, so none is made for errors that will not be listed.
  std::vector<std::string_view> known;
  if (read.diagnostics().error_count() < Diagnostics::kListedMax) known = destination_names();
  if (or_home) known.emplace_back("home");
  read.error(node->at, fmt::format("no place has the name or tag {}; {}", quote(*name),
                                   suggest(*name, known)));
  return std::nullopt;
}

}  // namespace townsfolk::world
