#pragma once

#include <functional>
#include <memory>
#include <string>

#include "server/stream/avatars/avatars.h"
#include "server/stream/frames/frame_writer.h"
#include "server/stream/limits.h"
#include "server/stream/scene/scene.h"
#include "server/stream/session/callers.h"
#include "server/stream/stream.h"

namespace townsfolk::stream {

// What all sessions share. A reload replaces only the scene.
struct SharedState {
  Options options;
  Counters counters;
  std::unique_ptr<Scene> scene;
  Avatars avatars{options.give_command};
  Callers callers;
  // Closes a session other than the calling one. `out` must be empty.
  std::function<void(ClientId, const proto::Closing&)> close_client;
  FramePlan plan;
  FrameWriter writer;
  // Gathers one client's messages, for one write.
  std::string out;
  int ticks_per_frame = kTicksPerFrame;

  proto::Tick tick() const { return scene->tick(); }
};

}  // namespace townsfolk::stream
