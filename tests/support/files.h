#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace townsfolk::test {

// The folder of public maps, worlds and trees: $TOWNSFOLK_SHARED, or ../shared.
std::filesystem::path shared_folder();

std::string read_file(const std::filesystem::path& path);

// A fresh folder that is removed with this object.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  // Makes any folders on the way, and returns the file's full path.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

}  // namespace townsfolk::test

#define SKIP_WITHOUT_SHARED_DATA()                                           \
  if (!std::filesystem::exists(::townsfolk::test::shared_folder() / "data")) \
  GTEST_SKIP() << "no shared data: set TOWNSFOLK_SHARED to its folder"
