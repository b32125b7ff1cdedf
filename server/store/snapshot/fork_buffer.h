#pragma once

#include <sys/types.h>

#include <cstddef>
#include <span>

namespace townsfolk::store {

// Copies the town's large arrays to a forked child through shared memory. With copy-on-write, each
// of their pages would cost the next tick a page fault, and split a huge page.
class ForkBuffer {
 public:
  ForkBuffer() = default;
  ForkBuffer(const ForkBuffer&) = delete;
  ForkBuffer& operator=(const ForkBuffer&) = delete;
  ~ForkBuffer();

  // Makes room for the arrays that exist now. It is slow, so do not call it on the tick's thread.
  void fit();
  // Works like fork(2). Arrays that do not fit are left to copy-on-write. The next call corrupts
  // the memory of a child that has not yet returned from this call.
  pid_t fork();

 private:
  void release();

  std::span<std::byte> room_;
};

}  // namespace townsfolk::store
