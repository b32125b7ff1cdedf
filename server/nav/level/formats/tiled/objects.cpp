#include <glm/common.hpp>
#include <numbers>

#include "server/nav/level/formats/formats.h"
#include "server/nav/level/formats/text.h"
#include "server/nav/level/formats/tiled/tiled.h"

namespace townsfolk::nav::tiled {
namespace {

using Shape = LevelObject::Shape;

constexpr std::size_t kObjectsMax = 200'000;
constexpr std::size_t kObjectPointsMax = 10'000;
constexpr int kEllipsePoints = 32;

// An object and its template. The template supplies whatever the object does not set.
struct ObjectSource {
  pugi::xml_node own;
  pugi::xml_node inherited;

  pugi::xml_attribute attribute(const char* name) const {
    return own.attribute(name) ? own.attribute(name) : inherited.attribute(name);
  }
  pugi::xml_node child(const char* name) const {
    return own.child(name) ? own.child(name) : inherited.child(name);
  }
};

std::vector<std::pair<std::string, std::string>> properties_of(const ObjectSource& source) {
  std::map<std::string, std::string> by_name;
  for (const pugi::xml_node owner : {source.inherited, source.own}) {
    for (const pugi::xml_node property : owner.child("properties").children("property")) {
      by_name[property.attribute("name").value()] =
          property.attribute("value").as_string(property.text().get());
    }
  }
  return {by_name.begin(), by_name.end()};
}

// A number that cannot be read becomes NaN, which the range check refuses.
std::vector<glm::vec2> listed_points(std::string_view text) {
  std::vector<glm::vec2> points;
  const auto coordinate = [&] { return to_number<float>(take_word(text, ", ")).value_or(NAN); };
  while (!trimmed(text).empty()) {
    const float x = coordinate();
    points.emplace_back(x, coordinate());
  }
  return points;
}

// Reads the points in pixels from the object's position, before rotation.
Shape read_outline(const ObjectSource& source, bool is_isometric, std::vector<glm::vec2>& points) {
  for (const auto& [name, shape] :
       {std::pair("polygon", Shape::kPolygon), std::pair("polyline", Shape::kPolyline)}) {
    points = listed_points(source.child(name).attribute("points").value());
    if (!points.empty()) return shape;
  }
  const glm::vec2 size(source.attribute("width").as_float(), source.attribute("height").as_float());
  if (source.child("point") || size == glm::vec2(0)) return Shape::kPoint;
  if (source.child("ellipse")) {
    for (int step = 0; step < kEllipsePoints; ++step) {
      const double angle = 2 * std::numbers::pi * step / kEllipsePoints;
      points.push_back(size * (glm::vec2(std::cos(angle), std::sin(angle)) + 1.0F) / 2.0F);
    }
    return Shape::kEllipse;
  }
  // A tile object is positioned by its bottom edge, and any other by its top edge.
  glm::vec2 corner(0);
  if (source.attribute("gid")) corner = {is_isometric ? -size.x : 0, -size.y};
  points = {corner, corner + glm::vec2(size.x, 0), corner + size, corner + glm::vec2(0, size.y)};
  return Shape::kRectangle;
}

// Returns the x values where the outline crosses the line at `z`, ascending. Every second span
// between them is inside.
std::vector<float> crossings_at(std::span<const glm::vec2> outline, float z) {
  std::vector<float> crossings;
  glm::vec2 a = outline.back();
  for (const glm::vec2 b : outline) {
    if ((a.y <= z) != (b.y <= z)) crossings.push_back(a.x + (b.x - a.x) * (z - a.y) / (b.y - a.y));
    a = b;
  }
  std::ranges::sort(crossings);
  return crossings;
}

std::pair<glm::vec2, glm::vec2> box_of(std::span<const glm::vec2> points) {
  std::pair box(points.front(), points.front());
  for (const glm::vec2 point : points)
    box = {glm::min(box.first, point), glm::max(box.second, point)};
  return box;
}

// Sets the centre to the middle of the widest span at half height, which is inside even an L-shaped
// outline.
void find_centre(LevelObject& object) {
  const auto [low, high] = box_of(object.points);
  object.centre = (low + high) / 2.0F;
  if (object.shape == Shape::kPolyline) return;
  const std::vector<float> crossings = crossings_at(object.points, object.centre.y);
  float widest_m = 0;
  for (std::size_t at = 0; at + 1 < crossings.size(); at += 2) {
    if (crossings[at + 1] - crossings[at] <= widest_m) continue;
    widest_m = crossings[at + 1] - crossings[at];
    object.centre.x = crossings[at] + widest_m / 2;
  }
  object.radius_m = widest_m;
  glm::vec2 a = object.points.back();
  for (const glm::vec2 b : object.points) {
    object.radius_m = std::min(object.radius_m,
                               xz_length(nearest_on_segment(a, b, object.centre) - object.centre));
    a = b;
  }
}

}  // namespace

absl::StatusOr<pugi::xml_node> ObjectReader::template_of(pugi::xml_node object) {
  const std::string name = object.attribute("template").value();
  if (name.empty()) return pugi::xml_node();
  const auto [known, is_new] = templates_.try_emplace(name);
  if (is_new) {
    const absl::StatusOr<std::string> text = read_level_file(folder_ / name);
    const absl::Status status = text.ok() ? load_document(*text, known->second) : text.status();
    if (!status.ok())
      return bad_level("its template '{}': {}", name, std::string(status.message()));
  }
  return known->second.child("template").child("object");
}

absl::StatusOr<LevelObject> ObjectReader::read_object(pugi::xml_node node, const Layer& layer) {
  const absl::StatusOr<pugi::xml_node> inherited = template_of(node);
  if (!inherited.ok()) return inherited.status();
  const ObjectSource source{node, *inherited};
  LevelObject object{.id = node.attribute("id").as_uint(),
                     .name = source.attribute("name").value(),
                     .class_name = source.attribute("class").value(),
                     .layer = layer.full_name(),
                     .properties = properties_of(source)};
  if (object.class_name.empty()) object.class_name = source.attribute("type").value();
  object.shape = read_outline(source, is_isometric_, object.points);
  if (object.points.size() > kObjectPointsMax) {
    return bad_level("it has more than {} points. Simplify it", kObjectPointsMax);
  }

  const glm::vec2 position =
      glm::vec2(node.attribute("x").as_float(), node.attribute("y").as_float()) + layer.offset_px;
  const double angle = source.attribute("rotation").as_double() * std::numbers::pi / 180;
  const glm::vec2 across(std::cos(angle), std::sin(angle));
  const glm::vec2 down(-across.y, across.x);
  object.centre = position * metres_per_px_;
  for (glm::vec2& point : object.points) {
    point = (position + across * point.x + down * point.y) * metres_per_px_;
  }
  const auto is_near = [](glm::vec2 point) {
    return std::abs(point.x) <= kLevelExtentMaxM && std::abs(point.y) <= kLevelExtentMaxM;
  };
  if (!is_near(object.centre) || !std::ranges::all_of(object.points, is_near)) {
    return bad_level("it is not within {} m of the origin. Move it", kLevelExtentMaxM);
  }
  if (!object.points.empty()) find_centre(object);
  return object;
}

absl::Status ObjectReader::read(const Layer& layer, std::vector<LevelObject>& objects) {
  for (const pugi::xml_node node : layer.node.children("object")) {
    if (node.child("text")) continue;
    absl::StatusOr<LevelObject> object = read_object(node, layer);
    if (objects.size() == kObjectsMax) object = bad_level("a map may have {} objects", kObjectsMax);
    if (!object.ok()) {
      return bad_level("object {} of layer '{}': {}", node.attribute("id").as_uint(),
                       layer.full_name(), std::string(object.status().message()));
    }
    objects.push_back(*std::move(object));
  }
  return absl::OkStatus();
}

std::int64_t block_cells_under(const LevelObject& object, glm::vec2 cell_m, Grid& grid) {
  // Keeps an outline that runs along the border of a cell from blocking it.
  constexpr float kMargin = 0.01F;
  std::vector<glm::vec2> points = object.points;
  if (points.empty()) return 0;
  for (glm::vec2& point : points) point = point / cell_m - glm::vec2(grid.origin);
  std::int64_t work = 0;
  const auto block_between = [&](int row, float from, float to) {
    const int first = std::max(static_cast<int>(std::floor(from)), 0);
    const int end = std::min(static_cast<int>(std::ceil(to)), grid.columns);
    if (first >= end) return;
    std::fill_n(&grid.open[static_cast<std::size_t>(row) * grid.columns + first], end - first, 0);
    work += end - first;
  };

  const bool is_line = object.shape == Shape::kPolyline;
  // A line has no inside, so it is nudged into the cells on one side of any border that it follows.
  const float nudge = is_line ? 2 * kMargin : 0;
  const auto [low, high] = box_of(points);
  const int last_row = std::min(static_cast<int>(high.y + nudge), grid.rows - 1);
  for (int row = std::max(static_cast<int>(low.y), 0); row <= last_row; ++row) {
    work += 16 * std::ssize(points);
    const float top = static_cast<float>(row) + kMargin - nudge;
    const float bottom = top + 1 - 2 * kMargin;
    for (std::size_t at = is_line ? 1 : 0; at < points.size(); ++at) {
      const glm::vec2 a = points[(at + points.size() - 1) % points.size()];
      const glm::vec2 b = points[at];
      if (std::max(a.y, b.y) < top || std::min(a.y, b.y) > bottom) continue;
      const auto x_near = [&](glm::vec2 end) {
        if (a.y == b.y) return end.x + nudge;
        return a.x + (b.x - a.x) * (std::clamp(end.y, top, bottom) - a.y) / (b.y - a.y) + nudge;
      };
      block_between(row, std::min(x_near(a), x_near(b)) + kMargin,
                    std::max(x_near(a), x_near(b)) - kMargin);
    }
    if (is_line) continue;
    const std::vector<float> crossings = crossings_at(points, static_cast<float>(row) + 0.5F);
    for (std::size_t at = 0; at + 1 < crossings.size(); at += 2) {
      block_between(row, crossings[at] + kMargin, crossings[at + 1] - kMargin);
    }
  }
  return work;
}

}  // namespace townsfolk::nav::tiled
