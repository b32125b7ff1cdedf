#include "server/app/file_watch.h"

#include <utility>

namespace townsfolk::app {

// A file that is missing has a stamp too.
FileWatch::Stamp FileWatch::stamp_of(const std::filesystem::path& file) {
  std::error_code ignored;
  return {last_write_time(file, ignored), file_size(file, ignored)};
}

void FileWatch::watch(std::span<const std::filesystem::path> files, Time read_at) {
  const auto before = std::exchange(stamps_, {});
  for (const std::filesystem::path& file : files) {
    const auto known = before.find(file);
    const Stamp stamp = stamps_[file] = known != before.end() ? known->second : stamp_of(file);
    changing_ |=
        known == before.end() && stamp.written > read_at && stamp.written <= Time::clock::now();
  }
}

bool FileWatch::saved() {
  bool changed = false;
  for (auto& [file, stamp] : stamps_) {
    const Stamp present = stamp_of(file);
    changed |= std::exchange(stamp, present) != present;
  }
  return std::exchange(changing_, changed) && !changed;
}

}  // namespace townsfolk::app
