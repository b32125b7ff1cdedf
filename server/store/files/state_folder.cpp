#include "server/store/files/state_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <thread>

namespace townsfolk::store {
namespace {

constexpr std::string_view kSegmentPrefix = "journal-";
constexpr std::string_view kChangeCopyPrefix = "before-change-";
// A server that was killed takes a moment to release its lock.
constexpr int kLockTries = 50;
constexpr std::chrono::milliseconds kLockTryEvery{20};

File open_folder(const std::filesystem::path& folder) {
  std::error_code error;
  // The folder holds directors' resume keys, so other users may not read it.
  if (create_directories(folder, error)) chmod(folder.c_str(), 0750);
  if (error) {
    throw StoreError(
        fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
  }
  if (access(folder.c_str(), R_OK | W_OK | X_OK) != 0) throw_errno("write in", folder);
  return {folder, O_RDONLY | O_DIRECTORY};
}

}  // namespace

StateFolder::StateFolder(const std::filesystem::path& folder, bool syncs)
    : folder_(folder),
      syncs_(syncs),
      directory_(open_folder(folder)),
      lock_(folder / "lock", O_WRONLY | O_CREAT) {
  for (int tries = 1; !try_lock(); ++tries) {
    if (tries == kLockTries) {
      throw StoreError(fmt::format(
          "{} is in use by another server; stop that one, or give this one a folder of its own",
          folder.string()));
    }
    std::this_thread::sleep_for(kLockTryEvery);
  }
}

// The lock on the folder works only on this host, but it still works if someone deletes the lock
// file.
bool StateFolder::try_lock() const {
  if (flock(directory_.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return false;
  return lock_.try_lock();
}

std::filesystem::path StateFolder::segment(std::uint64_t first) const {
  return folder_ / fmt::format("{}{:012}", kSegmentPrefix, first);
}

std::vector<std::uint64_t> StateFolder::segments() const {
  return numbered_files(folder_, kSegmentPrefix, [this](auto first) { return segment(first); });
}

std::filesystem::path StateFolder::change_copy(std::uint64_t number) const {
  return folder_ / fmt::format("{}{}.sqlite", kChangeCopyPrefix, number);
}

std::vector<std::uint64_t> StateFolder::change_copy_numbers() const {
  return numbered_files(folder_, kChangeCopyPrefix,
                        [this](auto number) { return change_copy(number); });
}

std::vector<std::filesystem::path> StateFolder::change_copies() const {
  std::vector<std::filesystem::path> files;
  for (const std::uint64_t number : change_copy_numbers()) files.push_back(change_copy(number));
  if (access(newest_change_copy().c_str(), F_OK) == 0) files.push_back(newest_change_copy());
  std::ranges::reverse(files);
  return files;
}

std::filesystem::path StateFolder::number_newest_change_copy() const {
  const std::vector<std::uint64_t> numbers = change_copy_numbers();
  std::filesystem::path numbered = change_copy(numbers.empty() ? 1 : numbers.back() + 1);
  if (access(newest_change_copy().c_str(), F_OK) == 0) rename_file(newest_change_copy(), numbered);
  return numbered;
}

void StateFolder::adopt_change_draft() const {
  if (syncs_) File(change_draft(), O_RDONLY).sync();
  rename_file(change_draft(), newest_change_copy());
  sync();
}

void StateFolder::copy_save_to(const std::filesystem::path& file) const {
  const std::filesystem::path copy = file.string() + ".new";
  unlink(copy.c_str());
  // A save is never changed, so a hard link is as good as a copy.
  if (link(save().c_str(), copy.c_str()) != 0) {
    if (std::error_code error; !copy_file(save(), copy, error)) {
      unlink(copy.c_str());
      throw StoreError(fmt::format("cannot write {}: {}", copy.string(), error.message()));
    }
    if (syncs_) File(copy, O_RDONLY).sync();
  }
  rename_file(copy, file);
  // rename() leaves the source if both names were already links to one file.
  unlink(copy.c_str());
}

void StateFolder::adopt_draft() const {
  if (syncs_) File(draft(), O_RDONLY).sync();
  if (access(save().c_str(), F_OK) == 0) copy_save_to(previous_save());
  rename_file(draft(), save());
  sync();
}

std::vector<std::filesystem::path> StateFolder::files_beside_save() const {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(kSegmentPrefix) || name.starts_with("unused-journal-") ||
        name.starts_with(previous_save().filename().native()) ||
        name.starts_with(newest_change_copy().stem().native())) {
      files.push_back(entry.path());
    }
  }
  // This puts the newest journal first.
  std::ranges::sort(files, std::greater{});
  return files;
}

void StateFolder::sync() const {
  if (syncs_ && fsync(directory_.descriptor()) != 0) throw_errno("write in", folder_);
}

}  // namespace townsfolk::store
