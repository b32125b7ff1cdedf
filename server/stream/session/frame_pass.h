#pragma once

#include <cstdint>
#include <vector>

#include "server/stream/session/session.h"

namespace townsfolk::stream {

// A client that gets a frame in this pass.
struct Turn {
  Session* session = nullptr;
  ClientId client = 0;
  // Set by the pass if the client must be closed.
  Session::MaybeClosing closing;
};

// Makes these clients' frames and sends them, on all of the stream's threads. Nothing changes the
// scene meanwhile. `sampler` is null unless this tick has a true state.
void run_frame_pass(SharedState& shared, std::vector<Turn>& turns, std::int64_t tick_due_us,
                    const Sampler* sampler);

}  // namespace townsfolk::stream
