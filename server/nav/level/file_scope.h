#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace townsfolk::nav {

// The contents of files, by their paths from one folder.
using FileCopies = std::map<std::string, std::string>;

// While one lasts, this thread's readers of levels, worlds and trees either keep a copy of each
// file, or read such copies and never the disk. So a save can hold its own world.
class FileScope {
 public:
  enum class Mode { kCopy, kReadCopies };

  FileScope(Mode mode, const std::filesystem::path& folder, FileCopies& copies);
  FileScope(const FileScope&) = delete;
  FileScope& operator=(const FileScope&) = delete;
  ~FileScope();

  // The rest are for the readers, and work with no scope too.
  static bool reads_copies();
  static std::optional<std::string> copy_of(const std::filesystem::path& file);
  static void keep_copy(const std::filesystem::path& file, std::string_view bytes);
  static bool is_file(const std::filesystem::path& file);
  static std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);
  // The same for two paths that lead to one file. It does not follow links, as copies have none.
  static std::filesystem::path identity(const std::filesystem::path& file);

 private:
  std::string key_of(const std::filesystem::path& file) const;

  Mode mode_;
  std::filesystem::path folder_;
  FileCopies& copies_;
  FileScope* outer_;
};

}  // namespace townsfolk::nav
