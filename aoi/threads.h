#pragma once

#include <cstddef>

#include "absl/functional/function_ref.h"

namespace townsfolk::aoi {

// Returns how many of the current TBB arena's threads are worth waking for `work` node visits.
std::size_t threads_for(std::size_t work);

// Calls `task(thread, index)` for each index below `count`. `thread` is below `threads`, and no
// two calls run at once with the same one.
void parallel_for_each(std::size_t threads, std::size_t count,
                       absl::FunctionRef<void(std::size_t, std::size_t)> task);

}  // namespace townsfolk::aoi
