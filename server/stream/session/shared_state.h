#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "server/stream/avatars/avatars.h"
#include "server/stream/frames/frame_maker.h"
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
  // By thread. The first is for the stream's own thread.
  std::vector<FrameMaker> makers{options.helpers.count + 1};
  // Gathers one client's messages, for one write.
  std::string out;
  int ticks_per_frame = kTicksPerFrame;

  proto::Tick tick() const { return scene->tick(); }
};

}  // namespace townsfolk::stream
