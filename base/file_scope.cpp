#include "base/file_scope.h"

#include <utility>

#include "base/file.h"

namespace townsfolk::base {
namespace {

thread_local FileScope* innermost_scope = nullptr;

}  // namespace

FileScope::FileScope(Mode mode, const std::filesystem::path& folder, FileCopies& copies)
    : mode_(mode),
      folder_(identity(folder / ".")),
      copies_(copies),
      outer_(std::exchange(innermost_scope, this)) {}

FileScope::~FileScope() { innermost_scope = outer_; }

std::filesystem::path FileScope::identity(const std::filesystem::path& file) {
  std::error_code ignored;
  return std::filesystem::absolute(file, ignored).lexically_normal();
}

std::string FileScope::key_of(const std::filesystem::path& file) const {
  return identity(file).lexically_relative(folder_).string();
}

bool FileScope::reads_copies() {
  return innermost_scope != nullptr && innermost_scope->mode_ == Mode::kReadCopies;
}

absl::StatusOr<std::string> FileScope::read(const std::filesystem::path& file,
                                            std::size_t bytes_max) {
  if (reads_copies()) {
    if (!is_file(file)) return absl::NotFoundError("it is not among the files that were saved");
    return innermost_scope->copies_.at(innermost_scope->key_of(file));
  }
  absl::StatusOr<std::string> bytes = read_file(file, bytes_max);
  if (innermost_scope == nullptr) return bytes;
  if (bytes.ok()) {
    innermost_scope->copies_[innermost_scope->key_of(file)] = *bytes;
  } else {
    innermost_scope->unread_.push_back(file);
  }
  return bytes;
}

std::vector<std::filesystem::path> FileScope::unread_files() {
  return innermost_scope != nullptr ? innermost_scope->unread_
                                    : std::vector<std::filesystem::path>();
}

bool FileScope::is_file(const std::filesystem::path& file) {
  if (reads_copies()) return innermost_scope->copies_.contains(innermost_scope->key_of(file));
  std::error_code ignored;
  return is_regular_file(file, ignored);
}

std::vector<std::filesystem::path> FileScope::files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  if (reads_copies()) {
    for (const auto& [key, bytes] : innermost_scope->copies_) {
      const std::filesystem::path file = folder / std::filesystem::path(key).filename();
      if (innermost_scope->key_of(file) == key) files.push_back(file);
    }
    return files;
  }
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    files.push_back(entry->path());
  }
  return files;
}

}  // namespace townsfolk::base
