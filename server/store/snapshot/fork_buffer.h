#pragma once

#include <sys/types.h>

#include <cstddef>
#include <span>

namespace townsfolk::store {

// Hands the town's large arrays to a forked child by copying them through shared memory. Left to
// copy on write, each of their pages would cost the next tick a fault, and split its huge page.
class ForkBuffer {
 public:
  ForkBuffer() = default;
  ForkBuffer(const ForkBuffer&) = delete;
  ForkBuffer& operator=(const ForkBuffer&) = delete;
  ~ForkBuffer();

  // Makes room for the arrays that exist now. It is slow, so keep it off the tick.
  void fit();
  // As fork(2). Arrays that find no room are left to copy on write. The next call spoils the
  // memory of a child that has not yet returned from this one.
  pid_t fork();

 private:
  void release();

  std::span<std::byte> room_;
};

}  // namespace townsfolk::store
