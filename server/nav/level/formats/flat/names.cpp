#include "server/nav/level/formats/flat/names.h"

#include <absl/strings/ascii.h>
#include <fmt/ranges.h>

#include <numbers>

#include "server/nav/level/formats/text.h"

namespace townsfolk::nav::flat {
namespace {

constexpr std::string_view kSolidProperties =
    "collides collide collision collisions collider collidable collideable cancollide "
    "hascollision solid issolid blocked isblocked blocking blocks obstacle impassable";
constexpr std::string_view kOpenProperties = "walkable iswalkable passable ispassable";

std::optional<double> degrees_of(std::string_view value) {
  constexpr std::array<std::string_view, 8> kDirections{
      "east e right", "southeast se", "south s down", "southwest sw",
      "west w left",  "northwest nw", "north n up",   "northeast ne"};
  for (int at = 0; at < std::ssize(kDirections); ++at) {
    if (is_one_of(value, kDirections[at])) return 45.0 * at;
  }
  const std::optional<double> degrees = to_number<double>(trimmed(value));
  return degrees && std::isfinite(*degrees) ? degrees : std::nullopt;
}

}  // namespace

std::string folded(std::string_view name) {
  return absl::AsciiStrToLower(std::string(trimmed(name)));
}

bool is_one_of(std::string_view name, std::string_view words) {
  std::string letters = folded(name);
  std::erase_if(letters,
                [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
  while (!words.empty()) {
    if (take_word(words) == letters) return true;
  }
  return false;
}

std::string listed(std::span<const std::string> names) {
  constexpr std::size_t kListedMax = 30;
  if (names.empty()) return "none";
  return fmt::format("'{}'{}", fmt::join(names.first(std::min(names.size(), kListedMax)), "', '"),
                     names.size() > kListedMax ? ", and more" : "");
}

std::optional<bool> solidity_of(const Properties& properties) {
  std::optional<bool> solidity;
  for (const auto& [name, value] : properties) {
    const bool means_solid = is_one_of(name, kSolidProperties);
    if (!means_solid && !is_one_of(name, kOpenProperties)) continue;
    // Some engines ask only whether the property is there, so it is left empty.
    const bool is_set = value.empty() || is_one_of(value, "true yes 1");
    if (!is_set && !is_one_of(value, "false no 0")) continue;
    if (is_set == means_solid) return true;
    solidity = false;
  }
  return solidity;
}

void FacingReader::read(LevelObject& object) {
  for (const auto& [name, value] : object.properties) {
    if (folded(name) != "facing" || value.empty()) continue;
    if (const std::optional<double> degrees = degrees_of(value)) {
      object.facing_rad =
          static_cast<float>(std::remainder(*degrees, 360) * std::numbers::pi / 180);
    } else if (!std::exchange(has_warned_, true)) {
      warnings_.push_back(fmt::format(
          "object {} of layer '{}' has the `facing` '{}', which is ignored. Give degrees, or a "
          "direction such as north",
          object.id, object.layer, value));
    }
  }
}

std::optional<AreaId> first_area_of(std::span<const std::string> names, Areas& areas) {
  std::optional<AreaId> first;
  for (const std::string& name : names) {
    if (name.empty()) continue;
    const std::optional<AreaId> area = areas.find(trimmed(name));
    if (area && !first) first = area;
  }
  return first;
}

}  // namespace townsfolk::nav::flat
