#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "server/store/files/bytes.h"

namespace townsfolk::store {

// Throws "cannot DO FILE: the cause that errno gives".
[[noreturn]] void throw_errno(std::string_view doing, const std::filesystem::path& file);

void rename_file(const std::filesystem::path& from, const std::filesystem::path& to);

// Returns each number that follows `prefix` in a file name in the folder, in rising order.
// `path_of` gives the file for a number, and a name that differs from that file's is skipped.
std::vector<std::uint64_t> numbered_files(
    const std::filesystem::path& folder, std::string_view prefix,
    const std::function<std::filesystem::path(std::uint64_t)>& path_of);

// An open file or folder. Every failure throws.
class File {
 public:
  File(std::filesystem::path path, int open_flags);
  File(File&& other) noexcept
      : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&&) = delete;
  ~File();

  void write(ByteView bytes) const;
  // Returns false if the file ends first.
  bool read(std::span<std::byte> bytes) const;
  // Returns when all that was written would survive a power cut.
  void sync() const;

  // Locks the file until it is closed. On NFS the lock also excludes other hosts. The file must be
  // open for writing. Returns false if another has the lock.
  bool try_lock() const;

  int descriptor() const { return descriptor_; }
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace townsfolk::store
