#include "server/nav/level/formats/tiled/object_source.h"

#include <glm/common.hpp>
#include <numbers>

#include "server/nav/level/formats/text.h"

namespace townsfolk::nav::tiled {
namespace {

using Shape = LevelObject::Shape;

constexpr int kArcSteps = 8;

std::vector<glm::dvec2> listed_points(std::string_view text) {
  std::vector<glm::dvec2> points;
  const auto coordinate = [&] { return to_number<double>(take_word(text, ", ")).value_or(NAN); };
  while (!trimmed(text).empty()) {
    const double x = coordinate();
    points.emplace_back(x, coordinate());
  }
  return points;
}

// A box from the origin, with corners that are quarters of an ellipse with these radii.
std::vector<glm::dvec2> rounded_box(glm::dvec2 size, glm::dvec2 radii) {
  const glm::dvec2 straight = glm::abs(size) / 2.0 - radii;
  const std::array<glm::dvec2, 4> quarters{{{1, 1}, {-1, 1}, {-1, -1}, {1, -1}}};
  std::vector<glm::dvec2> points;
  for (int quarter = 0; quarter < 4; ++quarter) {
    for (int step = 0; step <= kArcSteps; ++step) {
      const double angle = std::numbers::pi / 2 * (quarter + static_cast<double>(step) / kArcSteps);
      points.push_back(size / 2.0 + straight * quarters[quarter] +
                       radii * glm::dvec2(std::cos(angle), std::sin(angle)));
    }
  }
  return points;
}

// From the object's position, before rotation.
flat::Outline plain_outline(const ObjectSource& source) {
  for (const auto& [name, shape] :
       {std::pair("polygon", Shape::kPolygon), std::pair("polyline", Shape::kPolyline)}) {
    std::vector<glm::dvec2> points = listed_points(source.child(name).attribute("points").value());
    if (!points.empty()) return {shape, std::move(points)};
  }
  const glm::dvec2 size = source.size_px();
  const glm::dvec2 radii = glm::abs(size) / 2.0;
  if (source.child("point") || size == glm::dvec2(0)) return {Shape::kPoint, {glm::dvec2(0)}};
  if (source.child("ellipse")) return {Shape::kEllipse, rounded_box(size, radii)};
  if (source.child("capsule")) {
    return {Shape::kPolygon, rounded_box(size, glm::dvec2(std::min(radii.x, radii.y)))};
  }
  return flat::rectangle({0, 0}, size);
}

}  // namespace

glm::dvec2 pair_of(pugi::xml_node node, const char* x, const char* y) {
  return {node.attribute(x).as_double(), node.attribute(y).as_double()};
}

flat::Properties properties_of(std::initializer_list<pugi::xml_node> owners) {
  std::map<std::string, std::string> by_name;
  for (const pugi::xml_node owner : owners) {
    for (const pugi::xml_node property : owner.child("properties").children("property")) {
      // Such a property has members, and no value of its own.
      if (std::string_view(property.attribute("type").value()) == "class") continue;
      by_name[property.attribute("name").value()] =
          property.attribute("value").as_string(property.text().get());
    }
  }
  return {by_name.begin(), by_name.end()};
}

std::string class_of(pugi::xml_node node) {
  const std::string name = node.attribute("class").value();
  return name.empty() ? node.attribute("type").value() : name;
}

absl::StatusOr<ObjectSource> ObjectSource::of(pugi::xml_node object,
                                              const std::filesystem::path& folder,
                                              SideFiles& files) {
  const std::string name = object.attribute("template").value();
  if (name.empty()) return ObjectSource{object};
  const absl::StatusOr<pugi::xml_node> top = files.load(folder / name, "template");
  if (top.ok()) return ObjectSource{object, top->child("object"), (folder / name).parent_path()};
  return bad_level("its template '{}': {}", name, std::string(top.status().message()));
}

Affine ObjectSource::placement(const Affine& screen_of_object) const {
  return moved_by(screen_of_object(pair_of(own, "x", "y"))) *
         turned_by(attribute("rotation").as_double());
}

flat::Outline ObjectSource::outline_px(const Affine& screen_of_object) const {
  return (placement(screen_of_object) * Affine{screen_of_object.linear})(plain_outline(*this));
}

}  // namespace townsfolk::nav::tiled
