#include "server/nav/level/bake_cache.h"

namespace townsfolk::nav {
namespace {

// Raise the number whenever the file's layout changes, or a bake would give a different mesh.
constexpr CacheEntry::Kind kBake{"townsfolk bake 2\n", ".bake"};

template <typename Data, typename Visit>
void for_each_array(Data& data, Visit&& visit) {
  visit(data.first_edge);
  visit(data.edges);
  visit(data.first_triangle);
  visit(data.triangles);
  visit(data.links);
  visit(data.costs);
}

}  // namespace

CachedBake::CachedBake(const std::filesystem::path& folder,
                       std::initializer_list<std::string_view> inputs)
    : entry_(folder, kBake, inputs) {}

std::optional<MeshData> CachedBake::load() const {
  const std::optional<std::string> stored = entry_.load();
  if (!stored) return std::nullopt;
  std::string_view rest = *stored;

  MeshData data;
  bool whole = true;
  for_each_array(data, [&]<typename Item>(std::vector<Item>& items) {
    std::uint64_t count = 0;
    whole = whole && take_number(rest, count) && count <= rest.size() / sizeof(Item);
    items.resize(whole ? count : 0);
    rest.remove_prefix(
        rest.copy(reinterpret_cast<char*>(items.data()), items.size() * sizeof(Item)));
  });
  if (!whole || data.edges.empty()) return std::nullopt;
  return data;
}

void CachedBake::store(const MeshData& data) const {
  std::string content;
  for_each_array(data, [&](const auto& items) {
    const std::uint64_t count = items.size();
    content.append(bytes_of(&count)).append(bytes_of(items.data(), count));
  });
  entry_.store(content);
}

absl::StatusOr<Level> CachedBake::load_or_bake(
    const std::function<absl::StatusOr<Mesh>()>& bake) const {
  if (std::optional<MeshData> data = load()) {
    return Level{.mesh = Mesh(*std::move(data)), .from_cache = true};
  }
  absl::StatusOr<Mesh> mesh = bake();
  if (!mesh.ok()) return mesh.status();
  store(mesh->data());
  return Level{*std::move(mesh)};
}

}  // namespace townsfolk::nav
