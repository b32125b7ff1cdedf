#include "server/nav/level/cache_entry.h"

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>

#include "base/file.h"
#include "server/nav/level/formats/text.h"
#include "server/nav/level/level.h"

namespace townsfolk::nav {
namespace {

constexpr std::size_t kEntriesKeptMax = 64;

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

void remove_oldest(const std::filesystem::path& folder, std::string_view extension) {
  std::error_code error;
  std::vector<std::pair<std::filesystem::file_time_type, std::filesystem::path>> files;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    if (entry->path().extension() != extension) continue;
    files.emplace_back(entry->last_write_time(ignored), entry->path());
  }
  std::ranges::sort(files, std::greater{});
  for (std::size_t at = kEntriesKeptMax; at < files.size(); ++at) remove(files[at].second, error);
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

bool take_number(std::string_view& bytes, std::uint64_t& number) {
  if (bytes.size() < sizeof number) return false;
  std::memcpy(&number, bytes.data(), sizeof number);
  bytes.remove_prefix(sizeof number);
  return true;
}

CacheEntry::CacheEntry(const std::filesystem::path& folder, Kind kind,
                       std::initializer_list<std::string_view> inputs)
    : kind_(kind) {
  if (folder.empty()) return;
  std::uint64_t key = digest(0, kind.signature);
  for (const std::string_view input : inputs) key = digest(key, input);
  file_ = folder / fmt::format("{:016x}{}", key, kind.extension);
}

std::optional<std::string> CacheEntry::load() const {
  const absl::StatusOr<std::string> stored = base::read_file(file_, kLevelFileBytesMax);
  if (!stored.ok() || !stored->starts_with(kind_.signature)) return std::nullopt;
  std::string_view rest = std::string_view(*stored).substr(kind_.signature.size());
  std::uint64_t checksum = 0;
  if (!take_number(rest, checksum) || checksum != checksum_of(file_, rest)) return std::nullopt;
  return std::string(rest);
}

void CacheEntry::store(std::string_view content) const {
  if (file_.empty()) return;
  const std::uint64_t checksum = checksum_of(file_, content);

  // The file is written under a temporary name and then renamed, so that no reader sees half of it.
  // The temporary file has the same extension, so one left by a crash is deleted in time.
  std::error_code error;
  create_directories(file_.parent_path(), error);
  std::string draft = file_.parent_path() / fmt::format("draft-XXXXXX{}", kind_.extension);
  const int descriptor = mkstemps(draft.data(), static_cast<int>(kind_.extension.size()));
  if (descriptor < 0) return;
  close(descriptor);
  std::ofstream out(draft, std::ios::binary);
  out << kind_.signature << bytes_of(&checksum) << content;
  out.close();
  if (out) std::filesystem::rename(draft, file_, error);
  if (!out || error) std::filesystem::remove(draft, error);
  remove_oldest(file_.parent_path(), kind_.extension);
}

}  // namespace townsfolk::nav
