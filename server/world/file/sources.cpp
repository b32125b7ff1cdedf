#include "server/world/file/sources.h"

#include <algorithm>

#include "base/file.h"
#include "server/world/file/includes.h"

namespace townsfolk::world {
namespace {

bool file_holds(const std::filesystem::path& file, const std::string& bytes) {
  const absl::StatusOr<std::string> found = base::read_file(file, bytes.size());
  return found.ok() && *found == bytes;
}

}  // namespace

bool are_current(const Sources& sources, const std::filesystem::path& file,
                 const LoadOptions& options) {
  if (sources.npcs != options.npcs || sources.seed != options.seed) return false;
  if (file.filename() != std::filesystem::path(sources.file).filename()) return false;
  const bool policy_counts = !options.policy.file.empty() && !sources.policy.empty();
  if (policy_counts && !file_holds(options.policy.file, sources.policy)) return false;
  for (const std::filesystem::path& folder : sources.folders) {
    for (const auto& listed : includable_files_in(file.parent_path() / folder / ".")) {
      if (!sources.files.contains((folder / listed.filename()).lexically_normal())) return false;
    }
  }
  return std::ranges::all_of(sources.files, [&](const auto& copy) {
    return file_holds(file.parent_path() / copy.first, copy.second);
  });
}

}  // namespace townsfolk::world
