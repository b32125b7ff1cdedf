#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <functional>

namespace townsfolk::stream {

// Threads of the caller's that help the stream's own thread to make and send frames.
struct Helpers {
  std::size_t count = 0;
  // Runs the work soon, on one of those threads.
  std::function<void(std::function<void()>)> post;

  // Calls `task(thread, index)` for each index below `task_count`, and returns when all calls have
  // ended. `thread` is below `threads`, and is 0 for the calling thread. No two calls run at once
  // with the same one. A helper that starts late finds no task left, so nothing waits for it.
  void share(std::size_t threads, std::size_t task_count,
             absl::FunctionRef<void(std::size_t, std::size_t)> task) const;
};

}  // namespace townsfolk::stream
