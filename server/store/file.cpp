#include "server/store/file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace townsfolk::store {

void throw_errno(std::string_view doing, const std::filesystem::path& file) {
  const std::string cause = std::generic_category().message(errno);
  throw StoreError(fmt::format("cannot {} {}: {}", doing, file.string(), cause));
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

void File::sync() const {
  if (::fdatasync(descriptor_) != 0) throw_errno("write", path_);
}

}  // namespace townsfolk::store
