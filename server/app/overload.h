#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "proto/commands.h"
#include "server/app/governor.h"
#include "server/stream/limits.h"

namespace townsfolk::app {

struct TickStrain {
  Strain strain;
  // What the town had as the tick ended.
  proto::SetDetail::Level detail = proto::SetDetail::Level::kUsual;
};

// The tick's thread gives up detail. It does so by a command, which a recording keeps.
class DetailShedder {
 public:
  // One that may not shed still measures, so that frames give way.
  explicit DetailShedder(bool may_shed) : may_shed_(may_shed) {}

  // `present` may be anything, as a town is restored with the detail that it was saved with.
  void add_command(proto::SetDetail::Level present, std::vector<proto::Command>& commands) const;
  TickStrain note_tick(std::int64_t busy_us, proto::SetDetail::Level present);

 private:
  bool may_shed_;
  Governor governor_;
};

struct OverloadReport {
  TickStrain tick;
  Strain stream;
  int ticks_per_frame = stream::kTicksPerFrame;
};

// The network's thread gives up frames: for its own sake, and to leave the tick more of the
// machine.
class FrameShedder {
 public:
  // `ticks` went by from the start of the last pass to the start of this one.
  const OverloadReport& note_pass(std::int64_t busy_us, std::size_t ticks, const TickStrain& tick);

 private:
  Governor governor_{Governor::kForStream};
  OverloadReport report_;
};

}  // namespace townsfolk::app
