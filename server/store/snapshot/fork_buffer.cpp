#include "server/store/snapshot/fork_buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <vector>

#include "base/huge_pages.h"

namespace townsfolk::store {
namespace {

// Copying more than this would make a tick late.
constexpr std::size_t kForkBufferBytesMax = std::size_t{128} << 20;

}  // namespace

ForkBuffer::~ForkBuffer() { release(); }

void ForkBuffer::release() {
  if (!room_.empty()) munmap(room_.data(), room_.size());
  room_ = {};
}

void ForkBuffer::fit() {
  std::size_t bytes = 0;
  for (const std::span<std::byte> array : base::hold_huge_arrays().arrays) {
    if (bytes + array.size() <= kForkBufferBytesMax) bytes += array.size();
  }
  if (bytes <= room_.size()) return;
  release();
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return;
  room_ = {static_cast<std::byte*>(memory), bytes};
  std::memset(memory, 0, bytes);
}

pid_t ForkBuffer::fork() {
  const base::HugeArrays held = base::hold_huge_arrays();
  std::vector<std::span<std::byte>> copied;
  copied.reserve(held.arrays.size());
  std::size_t used = 0;
  for (const std::span<std::byte> array : held.arrays) {
    if (used + array.size() > room_.size()) continue;
    if (madvise(array.data(), array.size(), MADV_WIPEONFORK) != 0) continue;
    std::memcpy(room_.data() + used, array.data(), array.size());
    used += array.size();
    copied.push_back(array);
  }

  const pid_t child = ::fork();
  const int error = errno;
  used = 0;
  for (const std::span<std::byte> array : copied) {
    madvise(array.data(), array.size(), MADV_KEEPONFORK);
    if (child == 0) std::memcpy(array.data(), room_.data() + used, array.size());
    used += array.size();
  }
  errno = error;
  return child;
}

}  // namespace townsfolk::store
