#pragma once

#include <filesystem>
#include <string_view>
#include <utility>

#include "server/store/bytes.h"

namespace townsfolk::store {

// Throws "cannot DO FILE: the cause that errno gives".
[[noreturn]] void throw_errno(std::string_view doing, const std::filesystem::path& file);

// An open file, folder or pipe. Every failure throws.
class File {
 public:
  File(std::filesystem::path path, int open_flags);
  File(int descriptor, std::filesystem::path name)
      : path_(std::move(name)), descriptor_(descriptor) {}
  File(File&& other) noexcept
      : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&&) = delete;
  ~File();

  void write(ByteView bytes) const;
  // False if the file ends first.
  bool read(std::span<std::byte> bytes) const;
  // Returns once what was written would outlast a power cut.
  void sync() const;

  int descriptor() const { return descriptor_; }
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace townsfolk::store
