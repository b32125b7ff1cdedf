#pragma once

#include "server/store/snapshot/fork_buffer.h"
#include "server/store/snapshot/snapshot.h"

namespace townsfolk::store {

// Call it between two ticks. It forks a child that runs `take` on its own copy of the memory while
// the town goes on, so `take` must use no lock. The child touches no file. It dies with the calling
// thread, or when the result is destroyed. Any thread may call the result, once.
//
// With no `buffer` there is no child, and the result is `take`: call it before the town changes.
// This function and its result throw StoreError.
Snapshot start_snapshot(Snapshot take, ForkBuffer* buffer);

// Lets the tick's and the network's threads run before the calling thread.
void lower_thread_priority();

}  // namespace townsfolk::store
