#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "server/store/files/file.h"

namespace townsfolk::store {

// The folder of `serve --state`, and the names in it. Any thread may use it. It throws StoreError.
class StateFolder {
 public:
  // Makes it if need be, and locks it for as long as this lasts. `syncs` is false only in tests.
  StateFolder(const std::filesystem::path& folder, bool syncs);

  const std::filesystem::path& path() const { return folder_; }
  std::filesystem::path save() const { return folder_ / "town.sqlite"; }
  std::filesystem::path previous_save() const { return folder_ / "previous.sqlite"; }
  std::filesystem::path draft() const { return folder_ / "draft.sqlite"; }
  std::filesystem::path segment(std::uint64_t first) const;
  // The journal's files, by Segment::first, in order.
  std::vector<std::uint64_t> segments() const;

  // The draft becomes the save, and the save the previous one. There is a whole save throughout.
  void adopt_draft() const;

  // Copies of the town from before changes of its world.
  std::filesystem::path newest_change_copy() const { return folder_ / "before-change.sqlite"; }
  std::filesystem::path change_draft() const { return folder_ / "draft-before-change.sqlite"; }
  // The newest first.
  std::vector<std::filesystem::path> change_copies() const;
  // Renames the newest copy, if there is one, to make room for the next. Gives its new path.
  std::filesystem::path number_newest_change_copy() const;
  void adopt_change_draft() const;

  bool syncs() const { return syncs_; }
  // Makes the names that were made or changed outlast a power cut.
  void sync() const;

 private:
  bool try_lock() const;
  void copy_save_to(const std::filesystem::path& file) const;
  std::filesystem::path change_copy(std::uint64_t number) const;
  std::vector<std::uint64_t> change_copy_numbers() const;

  std::filesystem::path folder_;
  bool syncs_;
  File directory_;
  File lock_;
};

}  // namespace townsfolk::store
