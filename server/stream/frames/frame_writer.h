#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "proto/motion_codec.h"
#include "server/stream/frames/frame_plan.h"

namespace townsfolk::v1 {
class ServerMessage;
}

namespace townsfolk::stream {

// Turns plans into frames. One writer serves every client, so that its buffers stay in the cache.
class FrameWriter {
 public:
  struct Header {
    std::int64_t server_time_ms = 0;
    bool with_calendar = false;
  };

  FrameWriter();
  ~FrameWriter();

  void append(const Scene& scene, const View& view, const FramePlan& plan, Header header,
              Counters& counters, std::string& out);

 private:
  std::unique_ptr<v1::ServerMessage> message_;
  std::vector<proto::Motion> motions_;
};

}  // namespace townsfolk::stream
