#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "proto/motion_codec.h"
#include "proto/wire_writer.h"
#include "server/stream/frames/frame_plan.h"

namespace townsfolk::stream {

// Turns plans into frames. One writer serves many clients, so that its buffers stay in the cache.
class FrameWriter {
 public:
  struct Header {
    std::int64_t server_time_ms = 0;
    bool with_calendar = false;
  };

  void append(const Scene& scene, const View& view, const FramePlan& plan, Header header,
              Counters& counters, std::string& out);

 private:
  struct NpcRow {
    proto::Handle handle;
    DirtyFlags flags;
    const Replica* npc;
  };

  void sort_items(const Scene& scene, const FramePlan& plan);
  void write_frame(const Scene& scene, const View& view, const FramePlan& plan, Header header);
  void write_enters(const Scene& scene);
  void write_doings(proto::Tick tick);
  void write_feelings();

  proto::WireWriter wire_;
  // The plan's items, by the parts of the frame that they have rows in.
  aoi::Buffer<proto::Motion> motions_;
  std::vector<Pending> enters_;
  std::vector<NpcRow> doings_;
  std::vector<NpcRow> feelings_;
};

}  // namespace townsfolk::stream
