#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>

namespace townsfolk::app {

// Detects that files have been saved. It polls, which also works for an editor that saves by
// renaming, for a link that gets a new target, and for a folder that is shared with a container.
class FileWatch {
 public:
  using Time = std::filesystem::file_time_type;

  // Replaces the list of watched files. A file that is new to the list, and was written after
  // `read_at`, counts as saved.
  void watch(std::span<const std::filesystem::path> files, Time read_at);
  // Returns true once changed files have stayed the same between two calls, so that no file is
  // read while it is half written.
  bool saved();

 private:
  struct Stamp {
    Time written;
    std::uintmax_t bytes = 0;
    bool operator==(const Stamp&) const = default;
  };

  static Stamp stamp_of(const std::filesystem::path& file);

  std::map<std::filesystem::path, Stamp> stamps_;
  bool changing_ = false;
};

}  // namespace townsfolk::app
