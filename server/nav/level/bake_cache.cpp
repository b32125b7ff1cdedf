#include "server/nav/level/bake_cache.h"

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>

#include "server/nav/level/formats/formats.h"
#include "server/nav/level/formats/text.h"

namespace townsfolk::nav {
namespace {

// Raise the number whenever the file's layout changes, or a bake would give a different mesh.
constexpr std::string_view kBakeSignature = "townsfolk bake 1\n";
constexpr std::string_view kBakeExtension = ".bake";
constexpr std::size_t kBakesKeptMax = 64;

std::uint64_t digest(std::uint64_t key, std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, std::min(sizeof word, bytes.size() - at));
    key = combine(key, word);
  }
  return combine(key, bytes.size());
}

// Ties the content to the file's name, so that a bake copied over another is refused too.
std::uint64_t checksum_of(const std::filesystem::path& file, std::string_view content) {
  return digest(digest(0, file.filename().string()), content);
}

template <typename Data, typename Visit>
void for_each_array(Data& data, Visit&& visit) {
  visit(data.first_edge);
  visit(data.edges);
  visit(data.first_triangle);
  visit(data.triangles);
  visit(data.links);
}

bool take_number(std::string_view& bytes, std::uint64_t& number) {
  if (bytes.size() < sizeof number) return false;
  std::memcpy(&number, bytes.data(), sizeof number);
  bytes.remove_prefix(sizeof number);
  return true;
}

void remove_oldest_bakes(const std::filesystem::path& folder) {
  std::error_code error;
  std::vector<std::pair<std::filesystem::file_time_type, std::filesystem::path>> bakes;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    if (entry->path().extension() != kBakeExtension) continue;
    bakes.emplace_back(entry->last_write_time(ignored), entry->path());
  }
  std::ranges::sort(bakes, std::greater{});
  for (std::size_t at = kBakesKeptMax; at < bakes.size(); ++at) remove(bakes[at].second, error);
}

}  // namespace

std::filesystem::path default_cache_folder() {
  if (const char* chosen = std::getenv("TOWNSFOLK_CACHE")) return chosen;
  for (const auto& [variable, below] :
       {std::pair("XDG_CACHE_HOME", "townsfolk"), std::pair("HOME", ".cache/townsfolk")}) {
    const char* base = std::getenv(variable);
    if (base != nullptr && base[0] == '/') return std::filesystem::path(base) / below;
  }
  return {};
}

CachedBake::CachedBake(const std::filesystem::path& folder,
                       std::initializer_list<std::string_view> inputs) {
  if (folder.empty()) return;
  std::uint64_t key = digest(0, kBakeSignature);
  for (const std::string_view input : inputs) key = digest(key, input);
  file_ = folder / fmt::format("{:016x}{}", key, kBakeExtension);
}

std::optional<MeshData> CachedBake::load() const {
  const absl::StatusOr<std::string> stored = read_level_file(file_);
  if (!stored.ok() || !stored->starts_with(kBakeSignature)) return std::nullopt;
  std::string_view rest = std::string_view(*stored).substr(kBakeSignature.size());
  std::uint64_t checksum = 0;
  if (!take_number(rest, checksum) || checksum != checksum_of(file_, rest)) return std::nullopt;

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
  if (file_.empty()) return;
  std::string content;
  for_each_array(data, [&](const auto& items) {
    const std::uint64_t count = items.size();
    content.append(bytes_of(&count)).append(bytes_of(items.data(), count));
  });
  const std::uint64_t checksum = checksum_of(file_, content);

  // Written under another name and then renamed, so that nobody sees half a file. The draft has
  // the same extension, so that one left by a crash is cleared out in time.
  std::error_code error;
  create_directories(file_.parent_path(), error);
  std::string draft = file_.parent_path() / fmt::format("draft-XXXXXX{}", kBakeExtension);
  const int descriptor = mkstemps(draft.data(), kBakeExtension.size());
  if (descriptor < 0) return;
  close(descriptor);
  std::ofstream out(draft, std::ios::binary);
  out << kBakeSignature << bytes_of(&checksum) << content;
  out.close();
  if (out) std::filesystem::rename(draft, file_, error);
  if (!out || error) std::filesystem::remove(draft, error);
  remove_oldest_bakes(file_.parent_path());
}

}  // namespace townsfolk::nav
