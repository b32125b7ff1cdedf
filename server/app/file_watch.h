#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>

namespace townsfolk::app {

// Tells when files have been saved. It looks rather than listens, which also works for an editor
// that saves by renaming, a link that is repointed, and a folder shared with a container.
class FileWatch {
 public:
  using Time = std::filesystem::file_time_type;

  // Watches these in place of any others. One that is new to the watch, and was written after
  // `read_at`, counts as saved.
  void watch(std::span<const std::filesystem::path> files, Time read_at);
  // True once a change has held from one call to the next, so that no file is read half written.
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
