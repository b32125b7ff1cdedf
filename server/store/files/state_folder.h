#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "server/store/files/file.h"

namespace townsfolk::store {

// The folder of `serve --state`, and the names of its files. Any thread may use it. It throws
// StoreError.
class StateFolder {
 public:
  // Creates the folder if needed, and locks it for the life of this object. `syncs` is false only
  // in tests.
  StateFolder(const std::filesystem::path& folder, bool syncs);

  const std::filesystem::path& path() const { return folder_; }
  std::filesystem::path save() const { return folder_ / "town.sqlite"; }
  std::filesystem::path previous_save() const { return folder_ / "previous.sqlite"; }
  std::filesystem::path draft() const { return folder_ / "draft.sqlite"; }
  std::filesystem::path segment(std::uint64_t first) const;
  // Returns the Segment::first of each journal file, in order.
  std::vector<std::uint64_t> segments() const;

  // The draft becomes the save, and the save becomes the previous save. A complete save exists at
  // every moment.
  void adopt_draft() const;

  // The newest copy of the town from before a change of its world.
  std::filesystem::path newest_change_copy() const { return folder_ / "before-change.sqlite"; }
  std::filesystem::path change_draft() const { return folder_ / "draft-before-change.sqlite"; }
  // Returns the copies from before changes of the world, newest first.
  std::vector<std::filesystem::path> change_copies() const;
  // Renames the newest copy, if there is one, to make room for the next. Returns its new path.
  std::filesystem::path number_newest_change_copy() const;
  void adopt_change_draft() const;

  // The journals and the earlier saves, which belong to the same town as save(). If they are moved
  // away in this order, what is left can be restored at any moment.
  std::vector<std::filesystem::path> files_beside_save() const;

  bool syncs() const { return syncs_; }
  // Makes new and changed file names survive a power cut.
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
