#include "server/nav/level/formats/gltf/node_names.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fnmatch.h>

#include <algorithm>

#include "server/nav/level/formats/flat/names.h"
#include "server/nav/level/formats/gltf/checks.h"
#include "server/nav/level/formats/text.h"

namespace townsfolk::nav::gltf {
namespace {

constexpr std::string_view kNameSeparators = "_-. :";
constexpr std::string_view kPlacePrefix = "place";
constexpr float kPlaceRadiusMaxM = 2000;

std::string in_lower_case(std::string_view text) {
  return absl::AsciiStrToLower(std::string(text));
}

// Removes what editors add to the name of a copy: `.001` in Blender, `2` or `_001` in Godot, and
// ` (1)` in Unity.
std::string_view without_copy_number(std::string_view name) {
  std::string_view stem = name;
  const bool in_brackets = stem.ends_with(')');
  if (in_brackets) stem.remove_suffix(1);
  const std::size_t before_digits = stem.find_last_not_of("0123456789");
  if (before_digits == std::string_view::npos || before_digits + 1 == stem.size() ||
      (in_brackets && stem[before_digits] != '(')) {
    return name;
  }
  stem = stem.substr(0, before_digits + (in_brackets ? 0 : 1));
  stem = stem.substr(0, stem.find_last_not_of(kNameSeparators) + 1);
  return stem.empty() ? name : stem;
}

// Some editors write truth values as 0 and 1.
std::optional<bool> truth_of(std::string_view text) {
  const std::string lower = in_lower_case(text);
  if (lower == "true" || lower == "1") return true;
  if (lower == "false" || lower == "0") return false;
  return std::nullopt;
}

constexpr std::string_view kDecorationSuffixes = "decor noimp";
// With these, Godot gives a node a collision shape or a body.
constexpr std::string_view kOtherSuffixes = "col convcol colonly convcolonly rigid";

// Removes a copy number and one of the suffixes. Gives nothing if the name has none of them.
std::optional<std::string_view> without_suffix(std::string_view name, std::string_view suffixes) {
  const std::string_view stem = without_copy_number(name);
  const std::size_t separator = stem.find_last_of(kNameSeparators);
  if (separator == std::string_view::npos || !flat::is_one_of(stem.substr(separator + 1), suffixes))
    return std::nullopt;
  return stem.substr(0, separator);
}

bool has_place_prefix(std::string_view name) {
  return without_copy_number(name).size() > kPlacePrefix.size() + 1 &&
         in_lower_case(name.substr(0, kPlacePrefix.size())) == kPlacePrefix &&
         kNameSeparators.find(name[kPlacePrefix.size()]) != std::string_view::npos;
}

float radius_of(const tinygltf::Node& node) {
  if (!node.extras.Has("radius")) return 0;
  const std::optional<float> radius = to_number<float>(text_in(node.extras, "radius"));
  if (!radius || !(*radius >= 0 && *radius <= kPlaceRadiusMaxM)) {
    refuse("the `radius` of node '{:.80}' must be a number of metres from 0 to {}", node.name,
           kPlaceRadiusMaxM);
  }
  return *radius;
}

}  // namespace

bool is_marked_as_decoration(const tinygltf::Node& node) {
  return truth_of(text_in(node.extras, "decor"))
      .value_or(without_suffix(node.name, kDecorationSuffixes).has_value());
}

bool is_marked_as_blocked(const tinygltf::Node& node) {
  return truth_of(text_in(node.extras, "walkable")) == false;
}

std::optional<LevelObject> place_of_node(const tinygltf::Node& node) {
  const std::string mark = text_in(node.extras, "place");
  const bool is_prefixed = has_place_prefix(node.name);
  if (!truth_of(mark).value_or(is_prefixed || !mark.empty())) return std::nullopt;

  std::string_view own =
      std::string_view(node.name).substr(is_prefixed ? kPlacePrefix.size() + 1 : 0);
  own = without_suffix(own, kDecorationSuffixes).value_or(own);
  own = without_suffix(own, kOtherSuffixes).value_or(own);
  LevelObject place{.name = mark, .class_name = text_in(node.extras, "class")};
  if (mark.empty() || truth_of(mark)) {
    place.name = without_copy_number(own);
    // A row can then name one copy.
    if (own != place.name) place.properties.emplace_back("tags", own);
  }
  if (place.name.empty() && place.class_name.empty()) {
    refuse("a node is marked as a place, and has no name. Give it one");
  }
  if (place.class_name.empty()) place.class_name = place.name;
  place.radius_m = radius_of(node);
  for (const std::string& key : node.extras.Keys()) {
    place.properties.emplace_back(key, text_in(node.extras, key.c_str()));
  }
  return place;
}

bool IgnoredNames::has(const std::string& name) {
  if (name.empty() || patterns_.empty()) return false;
  const std::string stem(without_copy_number(name));
  bool found = false;
  for (std::size_t at = 0; at < patterns_.size(); ++at) {
    // Only `*` is special.
    const std::string pattern =
        absl::StrReplaceAll(patterns_[at], {{"\\", "\\\\"}, {"[", "\\["}, {"?", "\\?"}});
    if (fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0 ||
        fnmatch(pattern.c_str(), stem.c_str(), FNM_CASEFOLD) == 0) {
      found = is_used_[at] = true;
    }
  }
  return found;
}

void IgnoredNames::check_all_used() const {
  for (std::size_t at = 0; at < patterns_.size(); ++at) {
    if (is_used_[at]) continue;
    refuse("`ignore` names '{}', and the scene has no such node or mesh. Correct it or remove it",
           patterns_[at]);
  }
}

}  // namespace townsfolk::nav::gltf
