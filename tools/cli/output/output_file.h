#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tools/cli/framework/command.h"

namespace townsfolk::cli {

// An option that names a file, which may be absent.
struct FileOption {
  std::string name;
  std::optional<std::string> path;
};

// Neither file need exist.
inline bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other) {
  std::error_code ignored;
  const auto whole = [&](const std::filesystem::path& path) {
    return weakly_canonical(absolute(path, ignored), ignored);
  };
  return equivalent(one, other, ignored) || (!whole(one).empty() && whole(one) == whole(other));
}

// Gives a usage error if an output would overwrite a file of the world, another input or another
// output. Every command calls it before it opens an output.
inline std::optional<std::string> overwrite_error(
    const std::vector<FileOption>& outputs, std::span<const std::filesystem::path> world_files,
    std::vector<FileOption> inputs = {}) {
  for (const FileOption& output : outputs) {
    if (!output.path) continue;
    const auto is_output = [&](const std::filesystem::path& file) {
      return is_same_file(*output.path, file);
    };
    const auto error = [&](const std::string& what) {
      return fmt::format("{}: {} is {}; name another file to write to", output.name, *output.path,
                         what);
    };
    if (std::ranges::any_of(world_files, is_output)) return error("part of the world");
    for (const FileOption& other : inputs) {
      if (other.path && is_output(*other.path)) return error("also the file of " + other.name);
    }
    inputs.push_back(output);
  }
  return std::nullopt;
}

// An optional output file. It is opened before the run, so that a bad path wastes no time.
class OutputFile {
 public:
  explicit OutputFile(const std::optional<std::string>& path) : path_(path.value_or("")) {
    if (path) stream_.open(path_);
  }

  std::ostream& stream() { return stream_; }
  // Prints the cause of a failure.
  bool flush() {
    if (stream_.is_open()) stream_.flush();
    if (stream_.fail()) fail(fmt::format("cannot write {}: {}", path_, std::strerror(errno)));
    return !stream_.fail();
  }

 private:
  std::string path_;
  std::ofstream stream_;
};

}  // namespace townsfolk::cli
