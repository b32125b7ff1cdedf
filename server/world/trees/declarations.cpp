#include "server/world/trees/declarations.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/check.h"
#include "cognition/life/words.h"
#include "server/world/trees/mind_words.h"
#include "server/world/trees/social_words.h"

namespace townsfolk::world {
namespace {

std::vector<proto::PropertyInfo>& property_table() {
  static std::vector<proto::PropertyInfo> properties;
  return properties;
}

std::vector<behaviour::WordInfo> place_words() {
  return {{.name = kGoIndoorsWord,
           .role = behaviour::WordInfo::Role::kLasting,
           .doc = "Walks to the nearest indoor place, and stays inside until the activity ends."}};
}

// Whoever lists the vocabulary sees the built-in words, even before a tree is loaded.
[[maybe_unused]] const bool kBuiltInWordsDeclared = (declare_built_in_words(), true);

}  // namespace

void declare_built_in_words() {
  // This order gives the words their numbers, on which the fingerprints in saves depend.
  static const bool declared =
      behaviour::register_words("creatures", life::creature_words()).ok() &&
      behaviour::register_words("minds", mind_words()).ok() &&
      behaviour::register_words(behaviour::kCalendarModule, behaviour::date_words()).ok() &&
      behaviour::register_words(kPlacesModule, place_words()).ok() &&
      behaviour::register_words(kPlacesModule, social_words()).ok();
  check(declared, "the built-in tree words are valid");
}

absl::Status declare_words(std::string_view module, std::vector<behaviour::WordInfo> words) {
  declare_built_in_words();
  return behaviour::register_words(module, std::move(words));
}

absl::Status declare_property(proto::PropertyInfo property) {
  std::vector<proto::PropertyInfo>& table = property_table();
  const auto refuse = [&](const std::string& problem) {
    return absl::InvalidArgumentError(fmt::format("the property '{}' {}", property.name, problem));
  };
  if (property.name.empty() || property.name.size() > proto::kPropertyNameBytesMax) {
    return refuse(
        fmt::format("has a bad name; give it 1 to {} bytes", proto::kPropertyNameBytesMax));
  }
  if (std::ranges::count(table, property.name, &proto::PropertyInfo::name) > 0) {
    return refuse("is taken; give it another name");
  }
  if (table.size() == proto::kPropertiesMax) {
    return refuse(
        fmt::format("is over the limit of {} properties; declare fewer", proto::kPropertiesMax));
  }
  table.push_back(std::move(property));
  return absl::OkStatus();
}

std::span<const proto::PropertyInfo> declared_properties() { return property_table(); }

proto::PropertyId property_id(std::string_view name) {
  const std::span<const proto::PropertyInfo> all = declared_properties();
  const auto found = std::ranges::find(all, name, &proto::PropertyInfo::name);
  check(found != all.end(), "a module uses only properties that are declared");
  return found - all.begin();
}

}  // namespace townsfolk::world
