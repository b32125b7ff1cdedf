#pragma once

#include <string>

#include "server/stream/counters.h"
#include "server/stream/frames/frame_plan.h"
#include "server/stream/frames/frame_writer.h"

namespace townsfolk::stream {

// All that one thread needs to make frames, on cache lines of its own.
struct alignas(64) FrameMaker {
  FramePlan plan;
  FrameWriter writer;
  // What this thread has counted since its counts were last added to the stream's.
  Counters counters;
  // The messages of a batch of clients, one after another.
  std::string out;
};

}  // namespace townsfolk::stream
