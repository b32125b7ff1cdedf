#include "server/world/file/loading.h"

#include <fmt/core.h>

#include <algorithm>

namespace townsfolk::world {
namespace {

// Finds a place's name or tag. `others` are the other names that may stand there.
std::optional<DestinationId> destination_or_error(const Loading& loading, const YamlNode* node,
                                                  const std::vector<std::string>& others) {
  const YamlReader& read = loading.read;
  const std::optional<std::string> name = read.name(node);
  if (!name) return std::nullopt;
  const auto found = loading.destination_ids.find(*name);
  if (found != loading.destination_ids.end()) return found->second;
  const bool is_own_place = loading.world.find_own(*name).has_value();
  if (is_own_place || loading.find_place_set(*name)) {
    read.error(node->at,
               fmt::format("{} is {}, which cannot stand here; name a tag, or a place "
                           "that has a name of its own",
                           quote(*name), is_own_place ? "an own place" : "a numbered place"));
    return std::nullopt;
  }
  // A suggestion reads every name, so none is made for errors that will not be listed.
  std::vector<std::string_view> known;
  if (read.diagnostics().error_count() < Diagnostics::kListedMax) {
    for (const Destination& each : loading.world.destinations) known.emplace_back(each.name);
  }
  known.insert(known.end(), others.begin(), others.end());
  read.error(node->at, fmt::format("no place has the name or tag {}; {}", quote(*name),
                                   suggest(*name, known)));
  return std::nullopt;
}

}  // namespace

std::vector<std::string_view> Loading::destination_names() const {
  std::vector<std::string_view> names;
  names.reserve(world.destinations.size());
  for (const Destination& destination : world.destinations) names.emplace_back(destination.name);
  for (const OwnPlaces& own : world.own_places) names.emplace_back(own.name);
  return names;
}

std::optional<PlaceSet> Loading::find_place_set(std::string_view name) const {
  if (const auto found = destination_ids.find(name); found != destination_ids.end()) {
    return PlaceSet{found->second};
  }
  const std::size_t dash = name.find_last_not_of("0123456789");
  const bool is_numbered = dash != std::string_view::npos && dash + 1 < name.size() &&
                           name[dash] == '-' && numbered_labels.contains(name.substr(0, dash));
  return is_numbered ? std::optional(PlaceSet{.place = 0}) : std::nullopt;
}

std::optional<schedule::TimeOfDay> Loading::time_of_day(const YamlNode* node) const {
  return read_time_of_day(read, node);
}

std::optional<schedule::TimeOfDay> read_time_of_day(const YamlReader& read, const YamlNode* node) {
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
  if (!or_home) return destination_or_error(*this, node, {});
  if (node != nullptr && node->text == "home") return kHome;
  return destination_or_error(*this, node, {"home"});
}

std::optional<PlaceSet> Loading::place_set_named(const YamlNode* node) const {
  if (node == nullptr) return std::nullopt;
  if (const std::optional<PlaceSet> among = find_place_set(node->text)) return among;
  std::vector<std::string> numbered;
  const std::string number = node->text.substr(node->text.find_last_not_of("0123456789") + 1);
  if (!number.empty() && read.diagnostics().error_count() < Diagnostics::kListedMax) {
    for (const std::string& label : numbered_labels) {
      numbered.push_back(fmt::format("{}-{}", label, number));
    }
  }
  destination_or_error(*this, node, numbered);
  return std::nullopt;
}

std::optional<DestinationId> Loading::row_destination(const YamlNode* node) const {
  if (node == nullptr) return std::nullopt;
  if (node->text == "home") return kHome;
  if (const std::optional<DestinationId> own = world.find_own(node->text)) return own;
  std::vector<std::string> others;
  others.reserve(world.own_places.size() + 1);
  for (const OwnPlaces& own : world.own_places) others.push_back(own.name);
  others.emplace_back("home");
  return destination_or_error(*this, node, others);
}

std::vector<bool> Loading::roles_named(const YamlNode* node) const {
  const std::vector<std::string>& roles = world.roles;
  std::vector<bool> named(roles.size());
  for (const YamlNode& item : YamlReader::one_or_more(node)) {
    const std::optional<std::string> role = read.name(&item);
    if (const auto found = std::ranges::find(roles, role); found != roles.end()) {
      named[found - roles.begin()] = true;
    } else if (role) {
      const std::vector<std::string_view> known(roles.begin(), roles.end());
      read.error(item.at,
                 fmt::format("there is no role {}; {}", quote(*role), suggest(*role, known)));
    }
  }
  return named;
}

}  // namespace townsfolk::world
