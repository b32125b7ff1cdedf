// Declares a property for each attribute and town value that clients are to see.

#include <fmt/format.h>

#include <algorithm>

#include "cognition/behaviour/code.h"
#include "server/world/file/loading.h"
#include "server/world/trees/yaml_values.h"

namespace townsfolk::world {
namespace {

std::optional<proto::PropertyType> property_type_of(behaviour::Type type) {
  using enum proto::PropertyType;
  if (type.is_number()) return type.is_integer() ? kInteger : kNumber;
  if (type == behaviour::Type{behaviour::Type::Base::kBool}) return kBool;
  if (type == behaviour::Type{behaviour::Type::Base::kText}) return kText;
  return std::nullopt;
}

std::vector<ShownValue> show(const Loading& loading, std::span<const behaviour::Variable> declared,
                             const behaviour::Layouts& layouts, proto::PropertyScope scope) {
  std::vector<ShownValue> shown;
  for (const behaviour::Variable& variable : declared) {
    if (!variable.is_shown) continue;
    const Position at = to_position(variable.at);
    const std::optional<proto::PropertyType> type = property_type_of(variable.type);
    if (!type) {
      loading.read.error(at, fmt::format("clients can be shown only a number, a text, or true or "
                                         "false; remove 'shown' from {}",
                                         quote(variable.name)));
      continue;
    }
    shown.push_back({static_cast<proto::PropertyId>(loading.world.properties.size()),
                     layouts.at(variable.name)});
    add_property(loading.read, at, {variable.name, *type, scope}, loading.world);
  }
  return shown;
}

}  // namespace

void add_property(const YamlReader& read, Position at, proto::PropertyInfo property, World& world) {
  const std::string name = quote(property.name);
  if (std::ranges::count(world.properties, property.name, &proto::PropertyInfo::name) > 0) {
    read.error(at, fmt::format("clients already get a value named {}; rename one", name));
  } else if (property.name.size() > proto::kPropertyNameBytesMax) {
    read.error(at, fmt::format("a name that clients get has at most {} bytes; shorten {}",
                               proto::kPropertyNameBytesMax, name));
  } else if (world.properties.size() >= proto::kPropertiesMax) {
    read.error(at, fmt::format("clients get at most {} values, with the calendar's and the "
                               "modules'; show fewer",
                               proto::kPropertiesMax));
  } else {
    world.properties.push_back(std::move(property));
  }
}

void declare_shown_values(Loading& loading) {
  const behaviour::Sources& declared = loading.templates.sources();
  const behaviour::Code& code = loading.templates.code();
  loading.world.shown_attributes =
      show(loading, declared.attributes, code.attributes, proto::PropertyScope::kBody);
  loading.world.shown_town_values =
      show(loading, declared.town_values, code.town_values, proto::PropertyScope::kWorld);
}

}  // namespace townsfolk::world
