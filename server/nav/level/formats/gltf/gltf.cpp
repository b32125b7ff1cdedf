#include "server/nav/level/formats/gltf/gltf.h"

#include <fmt/ranges.h>

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <ranges>

#include "server/nav/level/formats/faces.h"
#include "server/nav/level/formats/gltf/inside_out.h"
#include "server/nav/level/formats/gltf/meshes.h"
#include "server/nav/level/formats/gltf/node_names.h"
#include "server/nav/level/formats/text.h"

namespace townsfolk::nav {
namespace gltf {
namespace {

// Each pointer is null for the default. A rotation is x, y, z and w.
template <typename Number>
glm::dmat4 compose(const Number* translation, const Number* rotation, const Number* scale) {
  const auto vector_at = [](const Number* xyz) { return glm::dvec3(xyz[0], xyz[1], xyz[2]); };
  glm::dmat4 matrix(1);
  if (translation) matrix = glm::translate(matrix, vector_at(translation));
  if (rotation) {
    matrix *= glm::mat4_cast(glm::normalize(glm::dquat(double{rotation[3]}, vector_at(rotation))));
  }
  return scale ? glm::scale(matrix, vector_at(scale)) : matrix;
}

glm::dmat4 transform_of(const tinygltf::Node& node) {
  if (!node.matrix.empty()) return glm::make_mat4(node.matrix.data());
  const auto given = [](const std::vector<double>& all) {
    return all.empty() ? nullptr : all.data();
  };
  return compose(given(node.translation), given(node.rotation), given(node.scale));
}

glm::vec3 transformed(const glm::dmat4& matrix, glm::vec3 point) {
  constexpr double kCoordinateMax = 1e30;
  const glm::dvec3 moved(matrix * glm::dvec4(point, 1));
  if (!glm::all(glm::lessThan(glm::abs(moved), glm::dvec3(kCoordinateMax)))) {
    refuse_invalid("a vertex or a node is not at a finite position");
  }
  return moved;
}

std::vector<AreaId> areas_of_materials(const tinygltf::Model& model, Areas& areas) {
  std::vector<AreaId> found;
  found.reserve(model.materials.size());
  for (const tinygltf::Material& material : model.materials) {
    found.push_back(area_of_material(material.name, areas));
  }
  return found;
}

std::vector<int> nodes_without_parent(const tinygltf::Model& model) {
  std::vector<bool> is_child(model.nodes.size());
  for (const tinygltf::Node& node : model.nodes) {
    for (const int child : node.children) {
      item_at(model.nodes, child, "node");
      is_child[child] = true;
    }
  }
  std::vector<int> roots;
  for (std::size_t node = 0; node < is_child.size(); ++node) {
    if (!is_child[node]) roots.push_back(static_cast<int>(node));
  }
  return roots;
}

std::string list_scenes(const tinygltf::Model& model) {
  constexpr std::size_t kListedMax = 20;
  std::vector<std::string> names;
  for (std::size_t at = 0; at < std::min(model.scenes.size(), kListedMax); ++at) {
    names.push_back(fmt::format("{} '{:.80}'", at, model.scenes[at].name));
  }
  return names.empty() ? "It has none" : fmt::format("It has {}", fmt::join(names, ", "));
}

// `wanted` is a scene's name or number, or empty for the file's own choice.
std::vector<int> roots_of_scene(const tinygltf::Model& model, const std::string& wanted,
                                std::vector<std::string>& warnings) {
  if (!wanted.empty()) {
    const auto named = std::ranges::find(model.scenes, wanted, &tinygltf::Scene::name);
    if (named != model.scenes.end()) return named->nodes;
    const std::size_t number = to_number<std::size_t>(wanted).value_or(SIZE_MAX);
    if (number < model.scenes.size()) return model.scenes[number].nodes;
    refuse("`scene` names '{}', and the file has no such scene. {}", wanted, list_scenes(model));
  }
  if (model.scenes.empty()) return nodes_without_parent(model);
  const int chosen = std::max(model.defaultScene, 0);
  const tinygltf::Scene& scene = item_at(model.scenes, chosen, "scene");
  if (model.scenes.size() > 1) {
    warnings.push_back(fmt::format("only scene {} of the file is read. {}. Choose with `scene`",
                                   chosen, list_scenes(model)));
  }
  return scene.nodes;
}

// Walks the nodes of one scene, and gathers their triangles and places.
class SceneReader {
 public:
  SceneReader(const Document& document, const std::filesystem::path& folder,
              const LevelOptions& options, const GltfLimits& limits)
      : model_(document.model),
        options_(options),
        unpacked_(limits.unpacked_bytes, "bytes of geometry"),
        triangles_(limits.triangles, "triangles"),
        places_(limits.places, "places"),
        areas_(options.costs),
        ignored_(options.ignore),
        buffers_(document, folder, unpacked_),
        accessors_(model_, buffers_, unpacked_),
        meshes_(model_, buffers_, accessors_, areas_of_materials(model_, areas_), unpacked_) {}

  absl::StatusOr<GltfLevel> read() && {
    if (absl::Status status = areas_.check_all_used("material"); !status.ok()) return status;
    walk(roots_of_scene(model_, options_.scene_name, level_.warnings));
    ignored_.check_all_used();
    if (level_.scene.triangles.empty()) {
      refuse("the scene has no triangles, apart from any decoration. Export it with its meshes");
    }
    level_.scene.area_costs = areas_.costs();
    if (options_.costs.empty() && std::ranges::count(level_.scene.areas, kBlockedArea) == 0)
      level_.scene.areas.clear();
    warn_of(skinned_, "have a skin, as characters do, and are left out");
    warn_of(morphed_, "are read without their morph targets. Apply their shape keys");
    warn_of(inside_out_,
            "are double-sided and inside out, so both sides may be walked on. Recalculate their "
            "normals");
    return std::move(level_);
  }

 private:
  struct Visit {
    int node = 0;
    glm::dmat4 transform{1};
    bool is_decoration = false;
    bool is_blocked = false;
  };

  // It does not recurse, so nodes may nest to any depth.
  void walk(const std::vector<int>& roots) {
    std::vector<Visit> pending;
    const auto add = [&](const std::vector<int>& nodes, Visit parent) {
      for (const int node : std::views::reverse(nodes)) {
        parent.node = node;
        pending.push_back(parent);
      }
    };
    std::vector<bool> is_visited(model_.nodes.size());
    for (add(roots, {}); !pending.empty();) {
      Visit visit = pending.back();
      pending.pop_back();
      const tinygltf::Node& node = item_at(model_.nodes, visit.node, "node");
      if (is_visited[visit.node]) {
        refuse_invalid("node {} has two parents, or is its own ancestor", visit.node);
      }
      is_visited[visit.node] = true;
      visit.transform *= transform_of(node);
      visit.is_decoration |= ignored_.has(node.name) || is_marked_as_decoration(node);
      visit.is_blocked |= is_marked_as_blocked(node);
      add_node(node, visit);
      add(node.children, visit);
    }
  }

  void add_node(const tinygltf::Node& node, const Visit& visit) {
    const bool is_solid = node.mesh >= 0 && has_solid_mesh(node, visit);
    std::optional<LevelObject> place = place_of_node(node);
    if (!is_solid && !place) return;
    if (place) place->is_solid = is_solid;
    const Scene* mesh = node.mesh >= 0 ? &meshes_.triangles(node.mesh) : nullptr;
    const bool may_be_inside_out = is_solid && meshes_.is_double_sided(node.mesh);
    bool is_inside_out = false;
    for_each_instance(node, [&](const glm::dmat4& instance) {
      const glm::dmat4 transform = visit.transform * instance;
      const std::size_t first = level_.scene.triangles.size();
      if (is_solid) add_mesh(*mesh, transform);
      if (may_be_inside_out) is_inside_out |= mend_if_inside_out(level_.scene, first, up_axis());
      if (visit.is_blocked)
        std::ranges::fill(std::span(level_.scene.areas).subspan(first), kBlockedArea);
      if (place) add_place(*place, visit.node, mesh, transform);
    });
    if (is_inside_out) inside_out_.push_back(&node);
  }

  bool has_solid_mesh(const tinygltf::Node& node, const Visit& visit) {
    const tinygltf::Mesh& mesh = item_at(model_.meshes, node.mesh, "mesh");
    if (ignored_.has(mesh.name) || visit.is_decoration) return false;
    if (node.skin >= 0) {
      skinned_.push_back(&node);
      return false;
    }
    const std::vector<double>& weights = node.weights.empty() ? mesh.weights : node.weights;
    if (std::ranges::any_of(weights, [](double weight) { return weight != 0; })) {
      morphed_.push_back(&node);
    }
    return true;
  }

  template <typename Use>
  void for_each_instance(const tinygltf::Node& node, Use use) {
    const tinygltf::Value* instancing = find_extension(node.extensions, kInstancingExtension);
    std::optional<std::size_t> count;
    const auto numbers_of = [&](const char* name, int width) -> const float* {
      const int index = instancing ? integer_in(attributes_in(*instancing), name) : -1;
      if (index < 0) return nullptr;
      const std::vector<float>& numbers = accessors_.vectors(index, width);
      if (count && *count != numbers.size() / width) {
        refuse_invalid("the instances of node '{:.80}' have lists of different lengths", node.name);
      }
      count = numbers.size() / width;
      return numbers.data();
    };
    const float* translations = numbers_of("TRANSLATION", 3);
    const float* rotations = numbers_of("ROTATION", 4);
    const float* scales = numbers_of("SCALE", 3);
    for (std::size_t at = 0; at < count.value_or(1); ++at) {
      use(compose(translations ? translations + 3 * at : nullptr,
                  rotations ? rotations + 4 * at : nullptr, scales ? scales + 3 * at : nullptr));
    }
  }

  void add_mesh(const Scene& mesh, const glm::dmat4& transform) {
    // Instances of an empty mesh take time too.
    triangles_.take(std::max<std::size_t>(mesh.triangles.size(), 1));
    Scene& scene = level_.scene;
    const int first = static_cast<int>(scene.vertices.size());
    for (const glm::vec3 vertex : mesh.vertices) {
      scene.vertices.push_back(transformed(transform, vertex));
    }
    const bool is_mirrored = glm::determinant(glm::dmat3(transform)) < 0;
    for (const auto& [a, b, c] : mesh.triangles) {
      scene.triangles.push_back(
          {first + a, first + (is_mirrored ? c : b), first + (is_mirrored ? b : c)});
    }
    scene.areas.insert(scene.areas.end(), mesh.areas.begin(), mesh.areas.end());
  }

  // Gives the middle of the mesh's underside. A node's origin is often elsewhere, because editors
  // and compressors move it.
  glm::vec3 base_of(const Scene& mesh, const glm::dmat4& transform) {
    unpacked_.take(mesh.vertices.size() * sizeof(glm::vec3));
    glm::vec3 low = transformed(transform, mesh.vertices.front());
    glm::vec3 high = low;
    for (const glm::vec3 vertex : mesh.vertices) {
      const glm::vec3 point = transformed(transform, vertex);
      low = glm::min(low, point);
      high = glm::max(high, point);
    }
    glm::vec3 base = (low + high) / 2.0F;
    base[up_axis()] = low[up_axis()];
    return base;
  }

  // A glTF node's front is +z. In Blender's own axes, which have z up, that is -y.
  std::optional<float> facing_of(const glm::dmat4& transform) const {
    constexpr float kLevelShareMin = 0.1F;
    const glm::vec3 front = with_y_up(
        transformed(glm::dmat3(transform), is_z_up() ? glm::vec3(0, -1, 0) : glm::vec3(0, 0, 1)),
        options_.scene);
    if (!(xz_length(xz(front)) > kLevelShareMin * std::abs(front.y))) return std::nullopt;
    return std::atan2(front.z, front.x);
  }

  void add_place(LevelObject place, int node, const Scene* mesh, const glm::dmat4& transform) {
    places_.take(1);
    for (const auto& [key, value] : place.properties) {
      unpacked_.take(sizeof(place.properties[0]) + key.size() + value.size());
    }
    unpacked_.take(place.name.size() + place.class_name.size());
    const glm::vec3 at = mesh != nullptr && !mesh->vertices.empty() ? base_of(*mesh, transform)
                                                                    : transformed(transform, {});
    place.id = node;
    place.centre = xz(at);
    place.height_m = at.y;
    place.facing_rad = facing_of(transform);
    // The extra is in metres, and level_of_scene() scales every length.
    place.radius_m /= options_.scene.scale.value_or(1);
    level_.objects.push_back(std::move(place));
  }

  void warn_of(const std::vector<const tinygltf::Node*>& nodes, std::string_view problem) {
    if (nodes.empty()) return;
    const tinygltf::Node& first = *nodes.front();
    level_.warnings.push_back(
        first.name.empty()
            ? fmt::format("{} meshes, such as that of node {}, {}", nodes.size(),
                          &first - model_.nodes.data(), problem)
            : fmt::format(
                  "{} meshes, such as '{:.80}', {}. List them in `ignore` if they are decoration",
                  nodes.size(), first.name, problem));
  }

  bool is_z_up() const { return options_.scene.up == UpAxis::kZ; }
  int up_axis() const { return is_z_up() ? 2 : 1; }

  const tinygltf::Model& model_;
  const LevelOptions& options_;
  Allowance unpacked_;
  Allowance triangles_;
  Allowance places_;
  Areas areas_;
  IgnoredNames ignored_;
  Buffers buffers_;
  Accessors accessors_;
  Meshes meshes_;
  GltfLevel level_;
  std::vector<const tinygltf::Node*> skinned_;
  std::vector<const tinygltf::Node*> morphed_;
  std::vector<const tinygltf::Node*> inside_out_;
};

}  // namespace
}  // namespace gltf

absl::StatusOr<GltfLevel> parse_gltf(std::string_view bytes, const std::filesystem::path& folder,
                                     const LevelOptions& options, const GltfLimits& limits) {
  if (options.ignore.size() > kIgnoredNamesMax) {
    return bad_level("`ignore` may have {} names at most. Use `*` to match several",
                     kIgnoredNamesMax);
  }
  try {
    const gltf::Document document = gltf::read_document(bytes, limits);
    return gltf::SceneReader(document, folder, options, limits).read();
  } catch (const gltf::Refusal& refusal) {
    return bad_level("{}", refusal.what());
  }
}

}  // namespace townsfolk::nav
