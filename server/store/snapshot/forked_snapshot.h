#pragma once

#include <sys/types.h>

#include <optional>

#include "server/store/files/file.h"
#include "server/store/snapshot/fork_buffer.h"
#include "server/store/snapshot/snapshot.h"

namespace townsfolk::store {

// A snapshot that a child process takes of its copy of the memory, while the town goes on. The
// child touches no file, and dies with the thread that made it.
class ForkedSnapshot {
 public:
  // It runs in the child, so it must take no lock.
  using Taker = std::function<void(const PieceSink&)>;

  // Between two ticks. Throws StoreError, as does receive().
  ForkedSnapshot(const Taker& take, ForkBuffer& buffer);
  ForkedSnapshot(const ForkedSnapshot&) = delete;
  ForkedSnapshot& operator=(const ForkedSnapshot&) = delete;
  // Ends the child, if it still runs.
  ~ForkedSnapshot();

  // Any thread may call it, once.
  void receive(const PieceSink& sink);

 private:
  std::optional<File> pipe_;
  pid_t child_ = -1;
};

// Lets the tick and the network go ahead of the calling thread.
void lower_thread_priority();

}  // namespace townsfolk::store
