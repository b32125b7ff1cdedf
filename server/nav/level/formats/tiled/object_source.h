#pragma once

#include <initializer_list>

#include "server/nav/level/formats/flat/names.h"
#include "server/nav/level/formats/tiled/projection.h"
#include "server/nav/level/formats/tiled/tiled.h"

// Objects as a file states them. Both maps and tiles have them.
namespace townsfolk::nav::tiled {

inline constexpr double kPixelsMax = 1e7;

glm::dvec2 pair_of(pugi::xml_node node, const char* x, const char* y);
// The owners' properties, sorted by name. A later owner's value replaces an earlier one's.
flat::Properties properties_of(std::initializer_list<pugi::xml_node> owners);
// Tiled 1.9 wrote `class`, and the versions before and after it write `type`.
std::string class_of(pugi::xml_node node);

// An object and its template. The template supplies whatever the object does not set.
struct ObjectSource {
  pugi::xml_node own;
  pugi::xml_node inherited;
  // The folder that the template's own paths start from.
  std::filesystem::path template_folder;

  static absl::StatusOr<ObjectSource> of(pugi::xml_node object, const std::filesystem::path& folder,
                                         SideFiles& files);

  pugi::xml_attribute attribute(const char* name) const {
    return own.attribute(name) ? own.attribute(name) : inherited.attribute(name);
  }
  pugi::xml_node child(const char* name) const {
    return own.child(name) ? own.child(name) : inherited.child(name);
  }
  glm::dvec2 size_px() const {
    return {attribute("width").as_double(), attribute("height").as_double()};
  }
  // Turns what is drawn at the screen's origin, and moves it to the object's position.
  Affine placement(const Affine& screen_of_object) const;
  // The outline on the screen, for an object that is not a tile. A number that cannot be read
  // becomes NaN.
  flat::Outline outline_px(const Affine& screen_of_object) const;
};

}  // namespace townsfolk::nav::tiled
