#include "aoi/threads.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>

namespace townsfolk::aoi {

std::size_t threads_for(std::size_t work) {
  constexpr std::size_t kWorkPerThread = 16'384;
  if (work < 2 * kWorkPerThread) return 1;
  return std::min<std::size_t>(work / kWorkPerThread, tbb::this_task_arena::max_concurrency());
}

void parallel_for_each(std::size_t threads, std::size_t count,
                       absl::FunctionRef<void(std::size_t, std::size_t)> task) {
  if (threads == 1) {
    for (std::size_t index = 0; index < count; ++index) task(0, index);
    return;
  }
  std::atomic<std::size_t> next = 0;
  tbb::parallel_for(std::size_t{0}, threads, [&](std::size_t thread) {
    for (std::size_t index = next++; index < count; index = next++) task(thread, index);
  });
}

}  // namespace townsfolk::aoi
