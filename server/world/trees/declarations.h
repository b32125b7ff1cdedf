#pragma once

#include <absl/status/status.h>

#include <span>
#include <string_view>
#include <vector>

#include "cognition/behaviour/vocabulary.h"
#include "proto/properties.h"

// The tree words and the properties that the program's modules declare. Every world has all of
// them. Declare them at program start, before any world is loaded and before any other thread runs.
namespace townsfolk::world {

inline constexpr std::string_view kPlacesModule = "places";
inline constexpr std::string_view kGoIndoorsWord = "go_indoors";

// Declares the words of the built-in modules, if that has not been done yet.
void declare_built_in_words();
// The words get their numbers after the built-in ones, whichever file's statics are made first.
absl::Status declare_words(std::string_view module, std::vector<behaviour::WordInfo> words);

absl::Status declare_property(proto::PropertyInfo property);
std::span<const proto::PropertyInfo> declared_properties();
// Gives the index into World::properties. The property must be declared.
proto::PropertyId property_id(std::string_view name);

}  // namespace townsfolk::world
