#include "server/store/files/file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <system_error>

namespace townsfolk::store {

void throw_errno(std::string_view doing, const std::filesystem::path& file) {
  const std::string cause = std::generic_category().message(errno);
  throw StoreError(fmt::format("cannot {} {}: {}", doing, file.string(), cause));
}

void rename_file(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) throw_errno("write", to);
}

std::vector<std::uint64_t> numbered_files(
    const std::filesystem::path& folder, std::string_view prefix,
    const std::function<std::filesystem::path(std::uint64_t)>& path_of) {
  std::vector<std::uint64_t> numbers;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(prefix)) continue;
    std::uint64_t number = 0;
    std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
    if (path_of(number).filename() == name) numbers.push_back(number);
  }
  if (error) throw StoreError(fmt::format("cannot list {}: {}", folder.string(), error.message()));
  std::ranges::sort(numbers);
  return numbers;
}

File::File(std::filesystem::path path, int open_flags)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), open_flags | O_CLOEXEC, 0640)) {
  if (descriptor_ < 0) throw_errno((open_flags & O_CREAT) != 0 ? "write" : "read", path_);
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void File::write(ByteView bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw_errno("write", path_);
    if (written > 0) bytes = bytes.subspan(written);
  }
}

bool File::read(std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::read(descriptor_, bytes.data(), bytes.size());
    if (count == 0) return false;
    if (count < 0 && errno != EINTR) throw_errno("read", path_);
    if (count > 0) bytes = bytes.subspan(count);
  }
  return true;
}

bool File::try_lock() const {
  struct flock whole_file{};
  whole_file.l_type = F_WRLCK;
  if (fcntl(descriptor_, F_OFD_SETLK, &whole_file) == 0) return true;
  if (errno != EAGAIN && errno != EACCES) throw_errno("lock", path_);
  return false;
}

void File::sync() const {
  if (::fdatasync(descriptor_) != 0) throw_errno("write", path_);
}

}  // namespace townsfolk::store
