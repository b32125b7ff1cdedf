#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

namespace townsfolk::bench {

// It is in $TMPDIR, which should be on a real disk, and is removed with this object.
struct BenchFolder {
  BenchFolder() { create_directories(path); }
  BenchFolder(const BenchFolder&) = delete;
  BenchFolder& operator=(const BenchFolder&) = delete;
  ~BenchFolder() {
    std::error_code ignored;
    remove_all(path, ignored);
  }

  std::filesystem::path path =
      std::filesystem::temp_directory_path() / fmt::format("townsfolk-store-{}", getpid());
};

}  // namespace townsfolk::bench
