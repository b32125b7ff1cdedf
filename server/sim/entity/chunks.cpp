#include "server/sim/entity/chunks.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace townsfolk::sim {

void run_in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  if (count == 1) work(0);
  if (count > 1) tbb::parallel_for(std::size_t{0}, count, work);
}

int worker_index() { return std::max(0, tbb::this_task_arena::current_thread_index()); }

}  // namespace townsfolk::sim
