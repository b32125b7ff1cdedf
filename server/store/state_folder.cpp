#include "server/store/state_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <thread>

namespace townsfolk::store {
namespace {

constexpr std::string_view kSegmentPrefix = "journal-";
// A server that was killed takes a moment to let go.
constexpr int kLockTries = 50;
constexpr std::chrono::milliseconds kLockTryEvery{20};

// The lock is on the folder itself, so there is no file to go stale or to be removed by mistake.
File lock_folder(const std::filesystem::path& folder) {
  std::error_code error;
  // It holds directors' resume keys.
  if (create_directories(folder, error)) chmod(folder.c_str(), 0750);
  if (error) {
    throw StoreError(
        fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
  }
  if (access(folder.c_str(), R_OK | W_OK | X_OK) != 0) throw_errno("write in", folder);
  File lock(folder, O_RDONLY | O_DIRECTORY);
  for (int tries = 1; flock(lock.descriptor(), LOCK_EX | LOCK_NB) != 0; ++tries) {
    if (errno != EWOULDBLOCK) throw_errno("lock", folder);
    if (tries == kLockTries) {
      throw StoreError(fmt::format(
          "{} is in use by another server; stop that one, or give this one a folder of its own",
          folder.string()));
    }
    std::this_thread::sleep_for(kLockTryEvery);
  }
  return lock;
}

}  // namespace

StateFolder::StateFolder(const std::filesystem::path& folder, bool syncs)
    : folder_(folder), syncs_(syncs), lock_(lock_folder(folder)) {}

std::filesystem::path StateFolder::segment(std::uint64_t first) const {
  return folder_ / fmt::format("{}{:012}", kSegmentPrefix, first);
}

std::vector<std::uint64_t> StateFolder::segments() const {
  std::vector<std::uint64_t> firsts;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder_, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(kSegmentPrefix)) continue;
    std::uint64_t first = 0;
    std::from_chars(name.data() + kSegmentPrefix.size(), name.data() + name.size(), first);
    if (segment(first).filename() == name) firsts.push_back(first);
  }
  if (error) throw StoreError(fmt::format("cannot list {}: {}", folder_.string(), error.message()));
  std::ranges::sort(firsts);
  return firsts;
}

void StateFolder::copy_save_to(const std::filesystem::path& file) const {
  const std::filesystem::path copy = file.string() + ".new";
  unlink(copy.c_str());
  // A save is never written to, so a second name is as good as a copy.
  if (link(save().c_str(), copy.c_str()) != 0) {
    if (std::error_code error; !copy_file(save(), copy, error)) {
      unlink(copy.c_str());
      throw StoreError(fmt::format("cannot write {}: {}", copy.string(), error.message()));
    }
    if (syncs_) File(copy, O_RDONLY).sync();
  }
  if (std::rename(copy.c_str(), file.c_str()) != 0) throw_errno("write", file);
  // Renaming leaves it, if both were names of one file already.
  unlink(copy.c_str());
}

void StateFolder::adopt_draft() const {
  if (syncs_) File(draft(), O_RDONLY).sync();
  if (access(save().c_str(), F_OK) == 0) copy_save_to(previous_save());
  if (std::rename(draft().c_str(), save().c_str()) != 0) throw_errno("write", save());
  sync();
}

void StateFolder::sync() const {
  if (syncs_ && fsync(lock_.descriptor()) != 0) throw_errno("write in", folder_);
}

}  // namespace townsfolk::store
