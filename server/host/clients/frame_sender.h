#pragma once

#include <cstdint>

#include "server/host/instance/host.h"
#include "server/stream/limits.h"
#include "server/stream/stream.h"

namespace townsfolk::host {

struct OverloadReport {
  // The load of the busiest instance.
  TickLoad tick;
  // The load of the network thread.
  Load stream;
  int ticks_per_frame = stream::kTicksPerFrame;
};

// Sends a stream's frames, in a single server and in a gateway. It lowers the frame rate when the
// network thread is overloaded, and also to leave an overloaded tick more of the machine. Only the
// network thread may use it.
class FrameSender {
 public:
  FrameSender(const Host& host, stream::Stream& stream) : host_(host), stream_(stream) {}

  // Call before the stream is given new changes. The thread's load is measured from here.
  void begin_pass();
  // Sends the frames for the last changes. `ticks` is the number of ticks since the last pass.
  void send(proto::Tick ticks, std::int64_t due_us, const proto::Truth* truth,
            const proto::TruthScope& scope = {});
  const OverloadReport& overload() const { return overload_; }

 private:
  void choose_frame_rate(proto::Tick ticks);
  void relay();

  const Host& host_;
  const Environment& environment_ = host_.environment();
  stream::Stream& stream_;
  LoadController load_controller_{LoadController::kForStream};
  OverloadReport overload_;
  bool relaying_ = false;
  std::int64_t pass_started_us_ = 0;
  // The busy time of the last pass, with the relayed frames that were sent so far.
  std::int64_t pass_us_ = 0;
};

}  // namespace townsfolk::host
