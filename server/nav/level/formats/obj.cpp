#include <absl/strings/str_replace.h>
#include <tiny_obj_loader.h>

#include <sstream>

#include "server/nav/level/formats/faces.h"
#include "server/nav/level/formats/formats.h"
#include "server/nav/level/formats/text.h"

namespace townsfolk::nav {
namespace {

constexpr int kFaceCornersMax = 255;

struct ObjGeometry {
  std::string text;
  std::vector<AreaId> areas;  // One for each face.
};

absl::Status check_obj_vertex(std::string_view rest) {
  for (int axis = 0; axis < 3; ++axis) {
    const std::optional<double> value = to_number<double>(take_word(rest));
    if (!value) return bad_level("a vertex needs three numbers, such as `v 1.5 0 -2`");
    if (!(std::abs(*value) <= kLevelExtentMaxM / kScaleRange.low)) {
      return bad_level("a vertex is at {}, which is too far from the origin. Export the mesh again",
                       *value);
    }
  }
  return absl::OkStatus();
}

absl::Status check_obj_face(std::string_view rest, int vertices_so_far, int& highest) {
  int corners = 0;
  for (std::string_view word; !(word = take_word(rest)).empty(); ++corners) {
    const int index = to_number<int>(word.substr(0, word.find('/'))).value_or(0);
    if (index == 0 || index < -vertices_so_far) {
      return bad_level("corner {} of this face names no vertex. Export the mesh again",
                       corners + 1);
    }
    highest = std::max(highest, index);
  }
  if (corners >= 3 && corners <= kFaceCornersMax) return absl::OkStatus();
  return bad_level(
      "this face has {} corners, and needs 3 to {}. Export the mesh again, as triangles", corners,
      kFaceCornersMax);
}

// tinyobjloader reads a bad number as zero and skips a bad face, so this checks for both first. It
// returns only the vertices and faces, so that no other line can confuse the loader.
absl::StatusOr<ObjGeometry> checked_geometry(std::string_view text, Areas& areas) {
  ObjGeometry geometry;
  AreaId area = kPlainArea;
  int vertices = 0;
  int highest = 0;
  for (int number = 1; !text.empty(); ++number) {
    std::string line(take_line(text));
    const int first_number = number;
    for (; line.ends_with('\\'); ++number) {
      line.back() = ' ';
      line.append(take_line(text));
    }
    absl::StrReplaceAll({{"\u00a0", " "}}, &line);
    // 3ds Max gives materials names such as "Material #25", so this line has no comment.
    if (std::string_view name = line; take_word(name) == "usemtl") {
      area = area_of_material(trimmed(name), areas);
    }
    line.erase(std::min(line.find('#'), line.size()));
    std::string_view rest = line;
    const std::string_view keyword = take_word(rest);
    if (keyword != "v" && keyword != "f") continue;
    const absl::Status status =
        keyword == "v" ? check_obj_vertex(rest) : check_obj_face(rest, vertices, highest);
    if (!status.ok()) {
      return bad_level("line {}: {}{}", first_number,
                       text.empty() ? "the file seems truncated: " : "",
                       std::string(status.message()));
    }
    vertices += keyword == "v" ? 1 : 0;
    if (keyword == "f") geometry.areas.push_back(area);
    geometry.text.append(line).push_back('\n');
  }
  if (highest > vertices) {
    return bad_level("a face names vertex {}, but there are only {}. Export the mesh again",
                     highest, vertices);
  }
  return geometry;
}

}  // namespace

absl::StatusOr<Scene> parse_obj(std::string_view text, const std::vector<CostRule>& costs) {
  Areas areas(costs);
  absl::StatusOr<ObjGeometry> geometry = checked_geometry(text, areas);
  if (!geometry.ok()) return geometry.status();
  if (absl::Status status = areas.check_all_used("material"); !status.ok()) return status;
  std::istringstream stream(std::move(geometry->text));
  tinyobj::attrib_t attributes;
  std::vector<tinyobj::shape_t> shapes;
  std::vector<tinyobj::material_t> materials;
  std::string warnings;
  std::string error;
  if (!tinyobj::LoadObj(&attributes, &shapes, &materials, &warnings, &error, &stream, nullptr,
                        false, false)) {
    return bad_level("this is not a valid OBJ file: {}", trimmed(error));
  }
  Scene scene;
  const std::vector<float>& numbers = attributes.vertices;
  for (std::size_t at = 0; at + 2 < numbers.size(); at += 3) {
    scene.vertices.emplace_back(numbers[at], numbers[at + 1], numbers[at + 2]);
  }
  std::size_t face = 0;
  for (const tinyobj::shape_t& shape : shapes) {
    auto corner = shape.mesh.indices.begin();
    for (const std::size_t count : shape.mesh.num_face_vertices) {
      std::vector<int> corners(count);
      for (int& vertex : corners) vertex = (corner++)->vertex_index;
      add_face(scene, std::move(corners));
      if (!costs.empty()) scene.areas.resize(scene.triangles.size(), geometry->areas[face++]);
    }
  }
  scene.area_costs = areas.costs();
  if (scene.triangles.empty()) {
    return bad_level("the mesh has vertices but no faces: it may be truncated. Export it again");
  }
  return scene;
}

}  // namespace townsfolk::nav
