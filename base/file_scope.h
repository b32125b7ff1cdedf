#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace townsfolk::base {

// The contents of files, by their paths from one folder.
using FileCopies = std::map<std::string, std::string>;

// While a FileScope exists, this thread's readers of levels, worlds and trees either keep a copy of
// each file, or read such copies instead of the disk. This lets a save hold its own world files.
class FileScope {
 public:
  enum class Mode { kCopy, kReadCopies };

  FileScope(Mode mode, const std::filesystem::path& folder, FileCopies& copies);
  FileScope(const FileScope&) = delete;
  FileScope& operator=(const FileScope&) = delete;
  ~FileScope();

  // Whether files come from copies. Like all the static methods, it also works with no scope.
  static bool reads_copies();
  // Like base::read_file, but keeps a copy or reads one, as the mode says.
  static absl::StatusOr<std::string> read(const std::filesystem::path& file, std::size_t bytes_max);
  // The files that read() has found missing or unreadable in this scope.
  static std::vector<std::filesystem::path> unread_files();
  static bool is_file(const std::filesystem::path& file);
  static std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);
  // Returns a path that is equal for two spellings of one file. It does not follow links, because
  // copies have none.
  static std::filesystem::path identity(const std::filesystem::path& file);

 private:
  std::string key_of(const std::filesystem::path& file) const;

  Mode mode_;
  std::filesystem::path folder_;
  FileCopies& copies_;
  std::vector<std::filesystem::path> unread_;
  FileScope* outer_;
};

}  // namespace townsfolk::base
